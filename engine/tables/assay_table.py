"""A table of assays as it was meant: a row for each sample, and a column for each element."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Flags, Floats
from .analytes import element_of
from .column import Column
from .files.headers import SAMPLE_ID
from .holes import drill_columns as roles
from .locations import Reading
from .names import Role, bare, coordinate_pairs, folded, listed, words_of
from .qualifiers import qualifier_fields, read_marks
from .restated import in_one_unit, repeats_of, with_repeats
from .row_kinds import (
    CAPTION_ROWS,
    are_left_out,
    captions,
    detection_limits,
    is_sample_type,
    says_what_rows_are,
    totals_at_the_end,
)
from .table import CellTable
from .units import unit_named

_ELEMENT = re.compile(
    "(chem|element|analyte|parameter|determinand|elem|elemento)(code|name|symbol)?"
)
_RESULT = re.compile("(assay|lab)?(value|result|grade|conc|concentration|valor|resultado)|assay")
_UNIT_WORDS = {"unit", "units", "uom", "unidad", "unidade", "unité"}


def as_assays(table: CellTable, reading: Reading) -> CellTable:
    samples = _SamplesOnly(table, reading)
    if _first(table.names, _ELEMENT) is None or _first(table.names, _RESULT) is None:
        return samples
    return _ByElement(samples, reading)


class _SamplesOnly(CellTable):
    """It reads only the fields that are asked for, and those that qualify them."""

    def __init__(self, table: CellTable, reading: Reading) -> None:
        super().__init__(table.name, table.names)
        self._table, self._reading, self.has_geometry = table, reading, table.has_geometry
        if not table.names:
            raise InputError(f"'{table.name}' has no fields.")
        self._captions, self._units = captions(table.first_rows(CAPTION_ROWS))
        self._limits = detection_limits(table.first_rows(self._captions))
        self._is_long = _first(table.names, _ELEMENT) is not None

    def field_index(self, wanted: str) -> int:
        return self._table.field_index(wanted)

    def field_for(self, role: Role, required: bool = True) -> str:
        return self._table.field_for(role, required)

    def has_elevations(self) -> bool:
        return self._table.has_elevations()

    def read(self, indices: list[int], with_points: bool = False) -> tuple[list[Column], Floats]:
        names = self.names
        kinds = [i for i, name in enumerate(names) if says_what_rows_are(name)]
        units = [i for i in range(len(names)) if _measured_by(names, i) in indices]
        repeats = {index: repeats_of(names, index) for index in indices}
        wanted = list(dict.fromkeys([0, *indices, *kinds, *units, *sum(repeats.values(), [])]))
        columns, points = self._table.read(wanted, with_points)
        is_kept = self._are_samples(columns[0], [columns[wanted.index(i)] for i in kinds])
        self.count = int(is_kept.sum())
        if not is_kept.all():
            members = np.flatnonzero(is_kept).tolist()
            columns, points = [c.subset(members) for c in columns], _points_of(points, is_kept)
        found = {
            i: replace(column, unit=self._units.get(i, ""), limit=self._limits.get(i, 0))
            for i, column in zip(wanted, columns, strict=True)
        }
        self._restate(found, [] if self._is_long else units, repeats)
        if stated := [f"{names[i]} {found[i].limit:g}" for i in indices if found[i].limit]:
            self._reading.log.note(f"'{self.name}' states detection limits: {listed(stated)}.")
        return [found[index] for index in indices], points

    def _are_samples(self, first: Column, kinds: list[Column]) -> Flags:
        note, is_kept = self._reading.log.note, np.arange(self._table.count) >= self._captions
        if self._captions:
            note(
                f"In '{self.name}', rows of methods, units or limits are passed over: "
                f"{self._captions}."
            )
        if totals := totals_at_the_end(first):
            note(f"In '{self.name}', rows of totals at the end are passed over: {totals}.")
            is_kept[-totals:] = False
        for column in kinds:
            if self._reading.keeps_controls and is_sample_type(column.name):
                continue
            if count := (is_marked := are_left_out(column)).sum():
                note(f"{count:,} rows are left out as controls or superseded, by '{column.name}'.")
                is_kept &= ~is_marked
        return is_kept

    def _restate(
        self, found: dict[int, Column], units: list[int], repeats: dict[int, list[int]]
    ) -> None:
        names, negatives = self.names, self._reading.negatives
        for index in filter(lambda i: _holds_units(found[i]), units):
            measured = _measured_by(names, index)
            found[measured] = in_one_unit(found[measured], found[index], negatives)
        for index, others in repeats.items():
            for other in others:
                found[index], count = with_repeats(found[index], found[other], negatives)
                if count:
                    self._reading.log.note(
                        f"{names[index]}: {count:,} values are taken from their repeats in "
                        f"{names[other]}."
                    )


class _ByElement(CellTable):
    """Of a table with a row for each element of each sample."""

    def __init__(self, table: CellTable, reading: Reading) -> None:
        names, self.has_geometry, self._has_elevations = (
            table.names,
            table.has_geometry,
            table.has_elevations,
        )
        columns, points = table.read(list(range(len(names))), table.has_geometry)
        element, result = (_first(names, pattern) or 0 for pattern in (_ELEMENT, _RESULT))
        marks = [names.index(name) for name in qualifier_fields(names, result)]
        units = [i for i, name in enumerate(names) if _UNIT_WORDS & set(words_of(name))]
        units = [i for i in units if _holds_units(columns[i])]
        firsts, members = _by_sample(columns, element, points)
        below, above, _ = read_marks([columns[i] for i in marks], table.count)
        signed = [
            cell
            if not (low or high) or not str(cell)[:1].isdigit()
            else f"{'<' if low else '>'}{cell}"
            for cell, low, high in zip(columns[result].cells, below, above, strict=True)
        ]
        self._columns = [
            column.subset(firsts)
            for i, column in enumerate(columns)
            if i not in (element, result, *marks, *units)
        ]
        numbers = [columns[0].rows[row] for row in firsts]
        for title, rows in members.items():
            assays = replace(columns[result], name=title, cells=signed).subset(list(rows.values()))
            for index in units[:1]:
                assays = in_one_unit(
                    assays, columns[index].subset(list(rows.values())), reading.negatives
                )
            by_sample = dict(zip(rows, assays.cells, strict=True))
            cells = [by_sample.get(sample) for sample in range(len(firsts))]
            self._columns += [replace(assays, cells=cells, rows=numbers)] * bool(title)
        super().__init__(table.name, [column.name for column in self._columns])
        self.count, self._points = (
            len(firsts),
            _points_of(points, np.isin(np.arange(table.count), firsts)),
        )
        self._result, self._elements = names[result], list(filter(None, members))
        reading.log.note(f"'{self.name}' has a row for each element: {listed(self._elements)}.")

    def field_index(self, wanted: str) -> int:
        if folded(wanted) != folded(self._result):
            return super().field_index(wanted)
        if len(self._elements) != 1:
            raise InputError(
                f"In '{self.name}', '{wanted}' holds several elements: {listed(self._elements)}. "
                "Give one of them as the field, or filter the layer to one."
            )
        return len(self.names) - 1

    def has_elevations(self) -> bool:
        return self._has_elevations()

    def read(self, indices: list[int], with_points: bool = False) -> tuple[list[Column], Floats]:
        return [self._columns[index] for index in indices], self._points.copy()


def _by_sample(
    columns: list[Column], element: int, points: Floats
) -> tuple[list[int], dict[str, dict[int, int]]]:
    """Each sample's first row and, for each element, the row of each sample that has it."""
    names = [column.name for column in columns]
    places = {int(record): (x, y, z) for x, y, z, record in np.nan_to_num(points).tolist()}
    identity = [column.cells for column in columns if _identifies(column.name, names)]
    titles: dict[str, str] = {}
    samples: dict[tuple, int] = {}
    seen: Counter[tuple] = Counter()
    firsts: list[int] = []
    members: dict[str, dict[int, int]] = {}
    for row, cell in enumerate(columns[element].cells):
        title = titles.setdefault(folded(str(cell or "")), str(cell or "").strip())
        key = places.get(row), *(cells[row] for cells in identity)
        seen[key, title] += 1  # a second assay of an element is a repeat of the sample
        if (sample := samples.setdefault((key, seen[key, title]), len(samples))) == len(firsts):
            firsts.append(row)
        members.setdefault(title, {})[sample] = row
    return firsts, members


def _holds_units(column: Column) -> bool:
    return any(unit_named(str(cell)) for cell in set(column.cells))


def _first(names: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((i for i, name in enumerate(names) if pattern.fullmatch(bare(name))), None)


def _identifies(name: str, names: list[str]) -> bool:
    is_place = any(name in pair for pair in coordinate_pairs(names)) or roles.ELEVATION.fits(name)
    is_interval = any(role.fits(name) for role in (roles.HOLE, roles.FROM, roles.TO))
    return is_place or is_interval or bool(SAMPLE_ID.fullmatch(bare(name)))


def _measured_by(names: list[str], index: int) -> int:
    """The field whose units this one would give, or -1: the one it names, or the one before it."""
    if not _UNIT_WORDS & set(words_of(names[index])):
        return -1
    if (stem := names[index].rpartition("_")[0]) in names:
        return names.index(stem)
    element = element_of(names[index].rpartition("_")[0] or names[index].partition(" ")[0])
    alike = [
        i for i, name in enumerate(names) if i != index and element and element_of(name) == element
    ]
    return min(alike, key=lambda i: abs(i - index), default=index - 1)


def _points_of(points: Floats, is_kept: Flags) -> Floats:
    """With their records numbered among those that are kept."""
    kept = points[is_kept[points[:, 3].astype(int)]]
    kept[:, 3] = (is_kept.cumsum() - 1)[kept[:, 3].astype(int)]
    return kept
