"""What the columns of drill-hole tables are called, in the packages and languages we have met."""

from __future__ import annotations

import re

from ..names import Role, bare

_UNIT = "(m|metres|meters|ft|feet)?"
_ANGLE = "(deg|degrees)?"
_HOLE = (
    "(dh|ddh|bh|(drill|bore|dh)?hole|well|collar|furo|sondaje|sondage|sondagem"
    "|pozo|taladro|barreno|forage|trou|скважина)"
)
_ID = "(id|name|no|nr|num|number|code|nom|nome|nombre|numero|cod|codigo)"
_OF_INTERVAL = "(depth|samp|sample|assay|geol|lith|int|interval|prof|m|ft)?"
_NORTH = "(grid|true|utm|mga|amg|gda|nat|local|mine|mag|magnetic|orig|collar|survey)\\d*"
_WHERE = "(collar|survey|hole|dh)?"
_DATUM = r"(collar|mid|coord|c|(utm|mga|amg|gda|nat|local|mine|orig|grid|ahd|dem|gps)\d*)?"
_AZIMUTH = "(az|azi|azm|azim|azimut[he]?|acimut|bearing|brg|азимут)"
_HEIGHT = "(z|rl|elev|[eé]l[eé]va(tion|ci[oó]n|[cç][aã]o)|altitude?|height|cota)"

HOLE = Role("hole id", "HOLE_FIELD", (f"{_HOLE}{_ID}|{_ID}(de|do|du)?{_HOLE}", _HOLE))
# Only where the ids are checked against the collars': a column "ID" may number the samples.
JOINING_HOLE = HOLE._replace(patterns=(*HOLE.patterns, "(site)?id|name"))
FROM = Role(
    "depth from",
    "FROM_FIELD",
    (f"{_OF_INTERVAL}(from|de|desde|от)(depth)?{_UNIT}", f"(depth)?(start|top)(depth)?{_UNIT}"),
)
TO = Role(
    "depth to",
    "TO_FIELD",
    (
        f"{_OF_INTERVAL}(to|at[eé]|hasta|[aà]|до)(depth)?{_UNIT}",
        f"(depth)?(end|base|bottom)(depth)?{_UNIT}",
    ),
)
DEPTH = Role(
    "station depth",
    "DEPTH_FIELD",
    (
        f"(survey|measured|dh)?(at|depth|md|prof|profundidade?|profondeur|глубина){_UNIT}",
        f"dist(ance)?{_UNIT}",
        FROM.patterns[0],
    ),
)
AZIMUTH = Role(
    "azimuth",
    "AZIMUTH_FIELD",
    (f"(collar)?{_AZIMUTH}{_ANGLE}", f"({_NORTH}{_AZIMUTH}|{_AZIMUTH}{_NORTH}){_ANGLE}"),
    is_ranked=False,
)
DIP = Role(
    "dip",
    "DIP_FIELD",
    (
        f"{_WHERE}(dip|plunge|mergulho|pendage|buzamiento|manteo){_WHERE}{_ANGLE}",
        f"inc(l|lination|linaci[oó]n|lina[cç][aã]o|linaison)?{_WHERE}{_ANGLE}",
    ),
)
ELEVATION = Role(
    "elevation",
    "Z_FIELD",
    (
        f"(collar|mid|coord)?{_HEIGHT}(collar|c|coord)?{_UNIT}",
        f"{_DATUM}{_HEIGHT}{_DATUM}{_UNIT}",
    ),
)
HOLE_DEPTH = Role("hole depth", "", (f"((max|total|final|eoh|hole)?(depth|length)|eoh|td){_UNIT}",))
LENGTH = Role("length", "", (f"{_OF_INTERVAL}(length|len|thickness){_UNIT}",))

# Columns that keep the books, and are neither grades nor domains.
_CLERICAL = re.compile(
    "f?id|(samp|sample|lab|batch|job|cert|certificate)(id|no|nr|num|number|name|type|code)?"
    "|.*(comment|remark|descr|note|date|logged|logger|geologist).*"
)
_GEOLOGICAL = re.compile(".*(lith(?!ium)|lito|rock|alter|domain|zone|weather|oxidation).*")


def is_clerical(name: str) -> bool:
    return bool(_CLERICAL.fullmatch(bare(name))) or LENGTH.fits(name)


def places_a_hole(name: str) -> bool:
    """Some exports repeat a hole's collar and direction on each row of assays."""
    is_place = re.fullmatch("(collar)?[xyz]collar|collar[xyz]|(east|north)(ing)?", bare(name))
    return bool(is_place) or any(role.fits(name) for role in (AZIMUTH, DIP, HOLE_DEPTH))


def is_geological(name: str) -> bool:
    return bool(_GEOLOGICAL.fullmatch(bare(name)))


def stated_metres(name: str) -> float | None:
    """The metres in a unit of the column, if its name says so, as "From (ft)" does."""
    text = bare(name)
    if re.search("^ft|(ft|feet)$", text):
        return 0.3048
    return (
        1.0
        if re.search("^m(from|to)|((from|to|depth|rl|elev|elevation)m|metres|meters)$", text)
        else None
    )
