"""Stacks files of assays into one typed table, and joins it to the samples' places."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Columns, Integers
from ..samples import ABOVE_LIMIT, BELOW_LIMIT, Variable
from .analytes import element_of, names_an_element
from .assay_table import as_assays
from .assays import parse_variable
from .column import Column
from .files.headers import SAMPLE_ID
from .holes.drill_columns import HOLE, is_clerical
from .holes.interval_fields import is_numeric
from .locations import Reading
from .names import bare, distinct_names, folded, listed, named_field
from .qualifiers import qualifier_fields
from .table import CellTable
from .units import PPM_IN, unit_in_name, without_unit

_UNIT_ENDINGS = {"percent": "pct", "ppm": "ppm", "g/t": "gpt", "ppb": "ppb"}
_SAMPLE = "sample id"


def stacked(tables: Sequence[CellTable], reading: Reading) -> Columns:
    """A censored assay holds its limit, with `<` or `>` in a column of flags beside it."""
    parts: dict[str, list[tuple[int, Column, list[Column]]]] = {}
    rows_of, joiner = [], _Joiner()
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
        ids = next(
            (c for key, c in zip(keys, columns.values(), strict=True) if key == _SAMPLE), None
        )
        elements = {key for name, key in zip(table.names, keys, strict=True) if _is_assay(name)}
        rows_of.append(joiner.rows_for(table, ids, elements, reading))
    found = []
    for some in parts.values():
        rows = np.concatenate([rows_of[n] for n, *_ in some])
        for name, cells in _typed([part[1:] for part in some], reading):
            whole = np.full(len(joiner.sources), np.nan if cells.dtype == float else None)
            is_filled = ~np.isnan(cells) if cells.dtype == float else cells.astype(bool)
            whole[rows[is_filled][::-1]] = cells[is_filled][::-1]
            found.append((name, whole))
    if len(tables) > 1:
        found.append(("source", np.array(joiner.sources)))
    return dict(zip(distinct_names([n for n, _ in found]), (c for _, c in found), strict=True))


class _Joiner:
    """Files that give other elements of the same samples share their rows. Others are stacked."""

    def __init__(self) -> None:
        self.sources: list[str] = []  # of each row
        self._earlier: list[tuple[dict[str, int], set[str]]] = []

    def rows_for(
        self, table: CellTable, ids: Column | None, elements: set[str], reading: Reading
    ) -> Integers:
        keys = list(map(_id_key, ids.cells)) if ids else [""] * table.count
        rows, shared = np.full(table.count, -1), []
        for known, theirs in self._earlier:
            free = dict(known)  # a repeat of an id gets a row of its own
            found = np.array([free.pop(key, -1) for key in keys], dtype=int)
            if elements and not elements & theirs and (found >= 0).any():
                rows = np.where(rows >= 0, rows, found)
                shared.append(theirs)
        if shared:
            reading.log.note(
                f"'{table.name}' gives more elements of {np.sum(rows >= 0):,} samples."
            )
        for theirs in shared:
            theirs |= elements
        is_new = rows < 0
        # The files of one survey have one source, or levelling would take them for several.
        source = self.sources[rows.max()] if shared else table.name
        rows[is_new] = len(self.sources) + np.arange(is_new.sum())
        self.sources += [source] * int(is_new.sum())
        own = {
            key: int(row) for key, row, new in zip(keys, rows, is_new, strict=True) if key and new
        }
        self._earlier.append((own, elements.union(*shared)))
        return rows


def _is_assay(name: str) -> bool:
    """A lone Y is more often a northing than yttrium."""
    return bool(element_of(name)) and bare(name) != "y"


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
        return _SAMPLE
    return bare(without_unit(name) if element_of(name) else name)


def _typed(
    parts: list[tuple[Column, list[Column]]], reading: Reading
) -> list[tuple[str, np.ndarray]]:
    first = parts[0][0]
    is_label = (
        is_clerical(first.name) or HOLE.fits(first.name) or SAMPLE_ID.fullmatch(bare(first.name))
    )
    if not is_label and any(is_numeric(column) for column, _ in parts):
        try:
            return _as_numbers(parts, reading)
        except InputError:
            if names_an_element(first.name):  # any other may well mix years and names
                raise
    cells = [cell for column, _ in parts for cell in column.cells]
    return [(first.name, np.array([None if c in (None, "") else str(c) for c in cells], object))]


def _as_numbers(
    parts: list[tuple[Column, list[Column]]], reading: Reading
) -> list[tuple[str, np.ndarray]]:
    first = parts[0][0]
    negatives = reading.negatives if _is_assay(first.name) else "data"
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
    return list(flagged(Variable(name, values, unit, sides)).items())


def flagged(variable: Variable) -> Columns:
    """As a table keeps it: with each censored assay's limit, and a column of flags if any is."""
    sides = variable.censored if len(variable.censored) else np.zeros(len(variable.values))
    flags = np.where(sides == BELOW_LIMIT, "<", np.where(sides == ABOVE_LIMIT, ">", np.array(None)))
    columns = {variable.name: np.where(sides == BELOW_LIMIT, 2, 1) * variable.values}
    return columns | ({f"{variable.name}_flag": flags} if sides.any() else {})
