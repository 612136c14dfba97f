"""Finds columns by name, as loosely as is safe. Whatever is ambiguous is refused."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError

_PLANAR_WORDS = [
    *(("x", "y"), ("easting", "northing"), ("eastings", "northings"), ("east", "north")),
    *(
        ("utme", "utmn"),
        ("eutm", "nutm"),
        ("mgae", "mgan"),
        ("amge", "amgn"),
        ("coordsx1", "coordsx2"),
    ),
    *(("este", "norte"), ("leste", "norte"), ("est", "nord"), ("rechtswert", "hochwert")),
]
_DEGREE_WORDS = [
    ("longitude", "latitude"),
    ("long", "lat"),
    ("lon", "lat"),
    ("lng", "lat"),
    ("longitud", "latitud"),
]
_LITHOLOGY_WORDS = ("lithology", "rockname", "rocktype", "litho", "lito", "rock", "unit", "geol")


class CoordinateFields(NamedTuple):
    x: str
    y: str


class Role(NamedTuple):
    """What a column is for, the parameter that names it, and its usual names, likeliest first."""

    title: str
    parameter: str
    patterns: tuple[str, ...]
    is_ranked: bool = True  # and otherwise any two fields that fit are too many

    def fits(self, name: str) -> bool:
        return any(re.fullmatch(pattern, bare(name)) for pattern in self.patterns)

    def find(self, table: str, fields: Sequence[str]) -> str:
        """The one field that plays this role, or "" if none does."""
        for pattern in self.patterns if self.is_ranked else ["|".join(self.patterns)]:
            found = [name for name in fields if re.fullmatch(pattern, bare(name))]
            if len(found) > 1:
                raise InputError(
                    f"In '{table}', the {self.title} may be any of {listed(found)}. Choose one "
                    f"({self.parameter})."
                )
            if found:
                return found[0]
        return ""


def folded(text: str) -> str:
    """The form in which names and labels that differ only in case and spaces are equal."""
    spaceless = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return "".join(filter(str.isprintable, spaceless))


def bare(text: str) -> str:
    """`folded`, without punctuation too."""
    return re.sub(r"[\W_]", "", folded(text))


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name).casefold())


def named_field(fields: Sequence[str], wanted: str) -> str:
    """The field as its table spells it, or "" if there is none."""
    return next((fields[index] for index in _matches(fields, wanted)), "")


def distinct_names(names: Sequence[str]) -> list[str]:
    """A name that repeats an earlier one, in any case, gets a number."""
    taken: dict[str, str] = {}
    for name in names:
        spellings = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
        free = next(spelling for spelling in spellings if spelling.lower() not in taken)
        taken[free.lower()] = free
    return list(taken.values())


def find_field(table: str, fields: Sequence[str], wanted: str) -> int:
    found = _matches(fields, wanted)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"'{table}' has {len(found)} fields called '{wanted}'. Rename all but one."
        )
    raise InputError(f"'{table}' has no field '{wanted}'. Its fields are: {listed(fields)}.")


def coordinate_pairs(
    fields: Sequence[str], in_degrees: bool | None = None
) -> list[CoordinateFields]:
    """Columns are matched in pairs, so yttrium's Y beside Easting and Northing is no coordinate.

    `in_degrees` is what the CRS says, if there is one. It picks between two sets of coordinates.
    """
    planar, degrees = _pairs(fields, _PLANAR_WORDS), _pairs(fields, _DEGREE_WORDS)
    if planar and degrees and in_degrees is not None:
        return degrees if in_degrees else planar
    letters = [name for name in fields if len(bare(name)) == 1]
    letters += [name for name in fields if {"e", "n"} & set(words_of(name)) and name not in letters]
    pairs = planar + degrees or _pairs(letters, [("e", "n")])
    # Beside x and y, a capital Y is yttrium.
    return [
        pair
        for pair in pairs
        if pair.x.islower() == pair.y.islower() or not _has_twin(pair.y, fields)
    ]


def find_coordinates(
    table: str, fields: Sequence[str], in_degrees: bool | None = None
) -> CoordinateFields:
    pairs = coordinate_pairs(fields, in_degrees)
    if len(pairs) == 1:
        return pairs[0]
    found = (
        f"several sets of coordinates: {listed([' and '.join(pair) for pair in pairs])}"
        if pairs
        else f"no geometry, and no coordinates among its fields: {listed(fields)}"
    )
    raise InputError(f"'{table}' has {found}. Choose the X and Y fields (X_FIELD, Y_FIELD).")


def third_coordinate(fields: Sequence[str], pair: CoordinateFields) -> str:
    """The field that is named as the pair is, such as ZCOLLAR beside XCOLLAR and YCOLLAR."""
    return next((z for x, z in _pairs(fields, [("x", "z")]) if x == pair.x), "")


def are_degrees(fields: CoordinateFields) -> bool:
    return bool(_pairs(fields, _DEGREE_WORDS))


def find_lithology(table: str, text_fields: Sequence[str]) -> str:
    for word in _LITHOLOGY_WORDS:
        for name in text_fields:
            if word in bare(name):
                return name
    if len(text_fields) == 1:
        return text_fields[0]
    raise InputError(f"Choose the field of '{table}' that names the rock (LITHOLOGY_FIELD).")


def listed(names: Sequence[str], most: int = 60) -> str:
    return ", ".join(name[:60] for name in names[:most]) + (", …" if len(names) > most else "")


def _has_twin(name: str, fields: Sequence[str]) -> bool:
    return any(other != name and other.lower() == name.lower() for other in fields)


def _matches(fields: Sequence[str], wanted: str) -> list[int]:
    for form in (str, folded, lambda name: folded(name).replace("_", "")):
        if found := [index for index, name in enumerate(fields) if form(name) == form(wanted)]:
            return found
    return []


def _pairs(fields: Sequence[str], words: list[tuple[str, str]]) -> list[CoordinateFields]:
    """Fields whose names differ only by one of the pairs of words, at the start or the end."""
    keys = [bare(name) for name in fields]
    pairs = {}
    for first, key in enumerate(keys):
        for x, y in words:
            partners = [y + key[len(x) :]] if key.startswith(x) else []
            partners += [key[: -len(x)] + y] if key.endswith(x) else []
            for second, other in enumerate(keys):
                if other in partners:
                    pairs[first, second] = CoordinateFields(fields[first], fields[second])
    return list(pairs.values())
