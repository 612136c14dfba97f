"""Tells a batch's standards, blanks and duplicates from its samples, and reads certified values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .analytes import element_of
from .assays import parse_variable
from .column import Column
from .holes.interval_fields import is_numeric
from .labels import label_text
from .names import bare, listed, words_of
from .numbers import parse_numbers
from .table import CellTable, Source
from .units import unit_in_name, unit_named

STANDARD, BLANK, DUPLICATE = "standard", "blank", "duplicate"
_WORDS = {
    BLANK: re.compile("blank|blk|bla?nco|branco"),
    DUPLICATE: re.compile("dup|rep(eat|licate|$)|rpt|split"),
    STANDARD: re.compile("std|standard|crm|srm|est[aá]ndar|padr[aã]o|reference|control|oreas"),
}
_SUFFIX = re.compile(r"(.*\d)[\W_]*(dup\w*|rep\w*|rpt|[drb])\d?", re.IGNORECASE)
_ID = re.compile("(field|lab|client)?(sample|samp)(id|no|num|number|name|code)?|id|labno")
_NAMING = re.compile("(standard|std|crm|srm|control|qc|reference)(id|name|code|material)?")
_PARENT = re.compile("(parent|orig|original|primary)(sample)?(id|no)?|dup(licate)?of")
_DEVIATION_WORDS = {"sd", "1sd", "std", "stdev", "stddev", "sigma", "deviation"}
_FEWEST_REPEATS = 3


@dataclass(frozen=True)
class Controls:
    """For each row of the run: its id, its kind or "", and a standard's or a blank's name.

    A duplicate has its original's row in `parents`, and other rows have -1.
    """

    ids: Sequence[str]
    kinds: Sequence[str]
    names: Sequence[str]
    parents: Sequence[int]


@dataclass(frozen=True)
class Certified:
    """`deviation` is NaN, and `unit` is empty, if it isn't stated."""

    standard: str
    element: str
    value: float
    deviation: float
    unit: str


def id_field(table: CellTable) -> str:
    """Of the fields that are named like a sample's id, the one that shows the most controls."""
    named = [name for name in table.names if _ID.fullmatch(bare(name))]
    if not named:
        raise InputError(f"Name the field of sample ids (ID_FIELD), of: {listed(table.names)}.")
    return max(table.read_columns(named), key=_named_controls).name


def _named_controls(ids: Column) -> int:
    return sum(not name.isdigit() for name in find_controls(ids.cells).names if name)


def naming_field(names: Sequence[str]) -> str:
    return next((name for name in names if _NAMING.fullmatch(bare(name))), "")


def parent_field(names: Sequence[str]) -> str:
    return next((name for name in names if _PARENT.fullmatch(bare(name))), "")


def find_controls(
    ids: Sequence[object],
    types: Sequence[object] = (),
    standards: Sequence[object] = (),
    originals: Sequence[object] = (),
) -> Controls:
    """With no types, an id that comes three times is a standard, and twice is a duplicate.

    >>> found = find_controls(["S1", "TILL-1", "S1 dup", "till-1 ", "Blank", "TILL-1"])
    >>> found.kinds, found.parents[2]
    (['', 'standard', 'duplicate', 'standard', 'blank', 'standard'], 0)
    """
    texts = [
        list(map(label_text, own)) or [""] * len(ids) for own in (ids, types, standards, originals)
    ]
    keys = list(map(bare, texts[0]))
    repeats, spellings = Counter(keys), dict(zip(keys[::-1], texts[0][::-1], strict=True))
    firsts, of_type = (
        {key: row for row, key in reversed(list(enumerate(keys)))},
        Counter(map(bare, texts[1])),
    )
    kinds: list[str] = []
    names, parents = [""] * len(keys), [-1] * len(keys)
    for row, (id_, typed, named, original) in enumerate(zip(*texts, strict=True)):
        key, stem = keys[row], bare(match[1]) if (match := _SUFFIX.fullmatch(id_)) else ""
        is_repeated = bool(key) and repeats[key] >= _FEWEST_REPEATS
        kind = next((k for k, words in _WORDS.items() if words.search(bare(typed) or key)), "")
        parent = firsts.get(bare(original) or stem or key, row) if original or key else row
        if not kind and (is_repeated or (named and not typed)):
            kind = BLANK if _WORDS[BLANK].search(bare(named) or key) else STANDARD
        elif not kind and parent != row and (not typed or original):
            kind = DUPLICATE
        if kind == DUPLICATE:
            earlier = (n for n in range(row - 1, -1, -1) if not kinds[n])
            parents[row] = parent if parent != row else next(earlier, -1)
        elif kind:
            is_own_name = is_repeated or not typed or of_type[bare(typed)] < 2
            names[row] = named or (spellings[key] if is_own_name else typed)
        kinds.append(kind)
    spelled = {bare(name): name for name in names[::-1]}
    return Controls(texts[0], kinds, [spelled[bare(name)] for name in names], parents)


def read_certified(source: Source) -> list[Certified]:
    """A row for each standard and a column for each element, or a row for each of both."""
    table = CellTable.of(source)
    columns = table.read_columns(table.names)

    def named(pattern: str) -> Column | None:
        return next((c for c in columns if re.fullmatch(pattern, bare(c.name))), None)

    standards = list(map(label_text, (named(_NAMING.pattern) or columns[0]).cells))
    spreads = [c for c in columns if _DEVIATION_WORDS & set(words_of(c.name)) and is_numeric(c)]
    found = []
    if elements := named("element|analyte"):
        values = named("(certified|expected|recommended)?(value|mean|grade)|certified|expected")
        if not values:
            raise InputError(
                f"'{table.name}' has no column of values among: {listed(table.names)}."
            )
        deviations = parse_numbers(spreads[0]) if spreads else np.full(table.count, np.nan)
        stated = named("units?") or elements
        units = [
            unit_named(label_text(c)) or unit_in_name(label_text(c)) or "" for c in stated.cells
        ]
        rows = zip(
            standards,
            map(label_text, elements.cells),
            parse_numbers(values),
            deviations,
            units,
            strict=True,
        )
        found = [Certified(*row) for row in rows]
    for column in (c for c in columns if not elements and element_of(c.name) and c not in spreads):
        own = (c for c in spreads if words_of(c.name)[0] == words_of(column.name)[0])
        deviations = next(map(parse_numbers, own), np.full(table.count, np.nan))
        variable = parse_variable(column)[0]
        known = np.where(variable.censored == 0, variable.values, np.nan)
        found += [
            Certified(s, column.name, v, d, variable.unit)
            for s, v, d in zip(standards, known, deviations, strict=True)
        ]
    if not (found := [each for each in found if each.value > 0]):
        raise InputError(f"'{table.name}' holds no certified values among: {listed(table.names)}.")
    return found
