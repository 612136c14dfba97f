"""What the columns of drill-hole tables are called, in the packages and languages we have met."""

from __future__ import annotations

import re

from .names import Role, bare

_UNIT = "(m|metres|meters|ft|feet)?"
_ANGLE = "(deg|degrees)?"
_HOLE = "(dh|ddh|bh|(drill|bore|dh)?hole|well|collar|furo|sondaje|sondage|trou|скважина)"
_OF_INTERVAL = "(depth|samp|sample|geol|lith|int|interval|m|ft)?"
_NORTH = "(grid|true|utm|mga|nat|local|mag|magnetic|orig)"
_AZIMUTH = "(az|azi|azm|azim|azimut[he]?|bearing|brg|азимут)"

HOLE = Role("hole id", "HOLE_FIELD", (f"{_HOLE}(id|name|no|nr|num|number|code)", _HOLE))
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
        f"{_OF_INTERVAL}(to|at[eé]|hasta|à|до)(depth)?{_UNIT}",
        f"(depth)?(end|base|bottom)(depth)?{_UNIT}",
    ),
)
DEPTH = Role(
    "station depth",
    "DEPTH_FIELD",
    (f"(survey|measured|dh)?(at|depth|md|prof|profundidad|глубина){_UNIT}", f"dist(ance)?{_UNIT}"),
)
AZIMUTH = Role(
    "azimuth",
    "AZIMUTH_FIELD",
    (f"(collar)?{_AZIMUTH}{_ANGLE}", f"({_NORTH}{_AZIMUTH}|{_AZIMUTH}{_NORTH}){_ANGLE}"),
)
DIP = Role(
    "dip",
    "DIP_FIELD",
    (f"(collar)?(dip|plunge|mergulho|pendage){_ANGLE}", f"inc(l|lination|linaci[oó]n)?{_ANGLE}"),
)
ELEVATION = Role(
    "elevation",
    "Z_FIELD",
    (f"(collar|mid|coord)?(z|rl|elev|elevation|altitude|height|cota)(collar|c|coord)?{_UNIT}",),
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


def is_geological(name: str) -> bool:
    return bool(_GEOLOGICAL.fullmatch(bare(name)))


def stated_metres(name: str) -> float | None:
    """The metres in a unit of the column, if its name says so, as "From (ft)" does."""
    text = bare(name)
    if re.search("^ft|(ft|feet)$", text):
        return 0.3048
    return 1.0 if re.search("^m(from|to)|((from|to|depth)m|metres|meters)$", text) else None
