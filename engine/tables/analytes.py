"""Tells from a column's name whether it is a metal, another assay, or no assay at all."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from .names import bare, words_of

_MEASURED_WORDS = re.compile(
    "sg|bd|dbd|bdens|rho|rec|recov|tcr|scr|rqd|ucs|ph|cps|sus|rl|elev|az|azi|dip|year"
    "|run|box|tray|phase|code|flag|priority|seq|row|index|campaign"
)
_MEASURED = re.compile(
    ".*(dens|gravity|recov|recup|moist|humid|poros|magsus|suscep|weight(?!ed)|mass|hardness|tonnagefactor"
    "|easting|northing|elevation|collar|azimuth|depth|length|width|thick|interval|плотн).*"
    "|(wt|peso)(kg|g)?|(mid|coord)?[xyz]|.*rec(pct)?"
)
_UNIT = re.compile("(pct|perc|percent|pc|ppm|ppb|gpt|gt|tot|total|xrf|icp)+$")
_ELEMENT = re.compile(
    "(a[glsu]|b[aeir]?|c[adelorsu]?|dy|e[ru]|fe?|g[ade]|h[fgo]|i[nr]?|k|l[aiu]|m[gno]|n[abdi]|os"
    r"|p[bdrt]?|r[behu]|s[bceimnr]?|t[abehilm]|u|v|w|yb?|z[nr])(\d?o\d?)?"
)
_SPELLED_OUT = re.compile(
    "antimony|arsenic|barium|bismuth|cadmium|chromium|cobalt|copper|gold|iron|lead|lithium|loi"
    "|manganese|mercury|molybdenum|nickel|palladium|platinum|silver|sul(f|ph)ur|tin|tungsten"
    "|uranium|vanadium|zinc"
)
_ASSAY_WORD = re.compile(
    rf"{_UNIT.pattern}|g|mg|mgkg|[uμ]gkg|og\d*|ol|ore|over\w*|grav?\d*|(fa|aa|aas|ar|me|ms|icp\w*|inaa)\d*"
)
_ABOUT_AN_ASSAY = {
    "flag",
    "flg",
    "q",
    "t",
    "qual",
    "qualifier",
    "unit",
    "units",
    "method",
    "dl",
    "lod",
}
_SIGNED = re.compile(
    r"log\d*|ln|clr|ilr|alr|resid\w*|z?scores?|anom\w*|diff\w*|delta|pc\d+|factor\d*|tmi|rtp"
    r"|magnetics?|gravity|bouguer|sp|elev\w*|rl|temp\w*|eh|orp"
)
# Barren rock is full of these, or they only cost money. Each is some mine's product all the same.
_OFTEN_MINED = re.compile(
    "t?fe(t|2o3t?)?|iron|p2o5(ap)?|phosphate|al2o3|alumina|mn(o2?)?|manganese|tio2|k2o|cr2o3|sb"
    "|antimony|caf2|baso4"
)
_SELDOM_MINED = re.compile(
    "si(o2)?|silica|al|ca(o|co3)?|mgo?|na(2o)?|k|ti|feo|bao?|sro?|loi\\d*|pf|ppc|h2o|co2|so[34]|ash"
    "|t?s|sul(f|ph)ur|p|phos|phosphorus|t?c|corg|toc|as|arsenic|bi|hg|mercury|cd|f|cl|se|te|tl"
    "|insol|total"
)


def element_of(name: str) -> str:
    """The element or oxide whose concentration the name seems to stand for, or "".

    >>> [element_of(name) for name in ("Cu_OG_pct", "CuPpm", "Fe2O3 (%)", "log_Cu", "In_situ")]
    ['cu', 'cu', 'fe2o3', '', '']
    """
    first, *rest = words_of(name) or [""]
    symbol = first if _ELEMENT.fullmatch(first) else _UNIT.sub("", first)
    is_remark = _ABOUT_AN_ASSAY & set(rest[-1:]) and rest[-2:] != ["g", "t"]
    if not _ELEMENT.fullmatch(symbol) or is_signed(name) or is_remark:
        return ""
    return symbol if not rest or any(map(_ASSAY_WORD.fullmatch, rest)) else ""


def names_an_element(name: str) -> bool:
    """By its symbol, or in English."""
    return bool(element_of(name) or _is(_SPELLED_OUT, name))


def equivalent_of(name: str) -> str:
    """The element that a name such as CuEq or Au_eq_gpt is an equivalent grade of, or ""."""
    match = re.fullmatch("(.+?)(eq|eqv|equiv|equivalent)", _UNIT.sub("", bare(name)))
    return element_of(match[1]) if match else ""


def is_signed(name: str) -> bool:
    """Logarithms, residuals, geophysics and the like have real negative values."""
    return any(map(_SIGNED.fullmatch, words_of(name)))


def is_measurement(name: str) -> bool:
    """Density, recovery and the like are read on core that nobody assayed."""
    return bool(_MEASURED.fullmatch(bare(name))) or _is(_MEASURED_WORDS, name)


def is_calculated(name: str) -> bool:
    """Formulas such as CuEq give 0 where there is no assay."""
    return bool(re.fullmatch(".*(eq|eqv|equiv|equivalent)|nsr.*", _UNIT.sub("", bare(name))))


def sought_metals(names: Sequence[str]) -> list[str]:
    """The grades that are zero in barren rock, of `names` in their table's order.

    A major or penalty element is one only where it is plainly the product.

    >>> sought_metals(["Cu_pct", "Fe_pct", "As_ppm", "Au", "SG"])
    ['Cu_pct', 'Au']
    >>> sought_metals(["P2O5", "CaO", "Fe2O3", "Nb2O5"])
    ['P2O5', 'Nb2O5']
    """
    assays = [name for name in names if not is_measurement(name)]
    mined = [name for name in assays if _is(_OFTEN_MINED, name)]
    metals = [name for name in assays if name not in mined and not _is(_SELDOM_MINED, name)]
    # People put their product first, but laboratories sort by name.
    is_sorted = len(assays) > 2 and assays == sorted(assays, key=str.casefold)
    if is_sorted:
        mined.sort(key=lambda name: bare(name).startswith("al"))
    if not metals:
        return (mined or assays)[:1]
    return [assays[0], *metals] if assays[0] in mined and not is_sorted else metals


def _is(pattern: re.Pattern[str], name: str) -> bool:
    """Whether the name starts with such a word, as in "Fe (%)", "Fe_XRF" and "FePct"."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold()) or [""]
    if len(words) > 1 and _UNIT.fullmatch(words[0]):
        del words[0]
    return any(pattern.fullmatch(word) for word in (words[0], _UNIT.sub("", words[0])))
