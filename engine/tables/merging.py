"""Stacks files of assays into one typed table, and joins it to the samples' places."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Columns, Integers
from ..samples import ABOVE_LIMIT, BELOW_LIMIT
from .analytes import element_of
from .assay_table import as_assays
from .assays import parse_variable
from .column import Column
from .drill_columns import HOLE, is_clerical
from .files.headers import SAMPLE_ID
from .interval_fields import is_numeric
from .locations import Reading
from .names import bare, distinct_names, folded, listed, named_field
from .qualifiers import qualifier_fields
from .table import CellTable
from .units import PPM_IN, unit_in_name, without_unit

_UNIT_ENDINGS = {"percent": "pct", "ppm": "ppm", "g/t": "gpt", "ppb": "ppb"}


def stacked(tables: Sequence[CellTable], reading: Reading) -> Columns:
    """A censored assay holds its limit, with `<` or `>` in a column of flags beside it."""
    parts: dict[str, list[tuple[int, Column, list[Column]]]] = {}
    counts = []
    for number, table in enumerate(tables):
        table = as_assays(table, reading)
        columns = dict(zip(table.names, table.read_columns(table.names), strict=True))
        marks = {name: qualifier_fields(table.names, i) for i, name in enumerate(table.names)}
        marks = {
            name: [m for m in some if not is_numeric(columns[m])] for name, some in marks.items()
        }
        keys = [_key(name, table.names) for name in table.names]
        for name, key in zip(table.names, keys, strict=True):
            if name not in sum(marks.values(), []):
                part = number, columns[name], [columns[mark] for mark in marks[name]]
                parts.setdefault(key if keys.count(key) == 1 else name, []).append(part)
        counts.append(table.count)
    starts, found = np.cumsum([0, *counts]), []
    for some in parts.values():
        rows = np.concatenate([np.arange(starts[n], starts[n + 1]) for n, *_ in some])
        for name, cells in _typed([part[1:] for part in some], reading):
            found.append((name, np.full(starts[-1], np.nan if cells.dtype == float else None)))
            found[-1][1][rows] = cells
    if len(tables) > 1:
        found.append(("source", np.repeat([table.name for table in tables], counts)))
    return dict(zip(distinct_names([n for n, _ in found]), (c for _, c in found), strict=True))


def id_field(table: str, names: Sequence[str], given: str) -> str:
    found = named_field(names, given) or next(
        (n for n in names if SAMPLE_ID.fullmatch(bare(n))), ""
    )
    if not (found := found or named_field(names, "id")):
        raise InputError(
            f"'{table}' has no sample id among its fields: {listed(names)}. Set ID_FIELD."
        )
    return found


def partners(ids: np.ndarray, located: Column) -> Integers:
    """For each id, the place in `located` that has it, or -1. Case and spaces don't count."""
    places: dict[str, int] = {}
    for place, cell in enumerate(located.cells):
        if (key := _id_key(cell)) and places.setdefault(key, place) != place:
            raise located.refusal(place, "has two places. Keep one of its rows.")
    return np.array([places.get(_id_key(cell), -1) for cell in ids.tolist()], dtype=int)


def _id_key(cell: object) -> str:
    return folded(str(cell or "")).removesuffix(".0")


def _key(name: str, names: list[str]) -> str:
    if name == next((n for n in names if SAMPLE_ID.fullmatch(bare(n))), None):
        return "sample id"
    return bare(without_unit(name) if element_of(name) else name)


def _typed(
    parts: list[tuple[Column, list[Column]]], reading: Reading
) -> list[tuple[str, np.ndarray]]:
    first = parts[0][0]
    is_label = (
        is_clerical(first.name) or HOLE.fits(first.name) or SAMPLE_ID.fullmatch(bare(first.name))
    )
    if is_label or not any(is_numeric(column) for column, _ in parts):
        cells = [cell for column, _ in parts for cell in column.cells]
        return [
            (first.name, np.array([None if c in (None, "") else str(c) for c in cells], object))
        ]
    # A lone Y is more often a northing than yttrium.
    negatives = reading.negatives if element_of(first.name) and bare(first.name) != "y" else "data"
    variables = []
    for column, marks in parts:
        variable, notes = parse_variable(column, negatives, marks)
        variables.append(variable)
        for note in notes:
            reading.log.note(f"{column.table}, {note}")
    units = [variable.unit for variable in variables]
    if len(set(filter(None, units))) > 1 and not all(units):
        raise InputError(
            f"The files give {first.name} in several units, and some in none. Name it in each."
        )
    unit = next(filter(None, units), "")
    values = np.concatenate(
        [v.values * PPM_IN.get(v.unit or unit, 1) / PPM_IN.get(unit, 1) for v in variables]
    )
    sides = np.concatenate([variable.censored for variable in variables])
    name = first.name.strip()
    name = name if not unit or unit_in_name(name) else f"{name}_{_UNIT_ENDINGS[unit]}"
    flags = np.where(sides == BELOW_LIMIT, "<", np.where(sides == ABOVE_LIMIT, ">", np.array(None)))
    return [
        (name, np.where(sides == BELOW_LIMIT, 2 * values, values)),
        *[(f"{name}_flag", flags)] * bool(sides.any()),
    ]
