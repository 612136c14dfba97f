"""Brings the assays of one element into one column and one unit."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ..runtime.arrays import Floats, Integers
from ..samples import ABOVE_LIMIT, BELOW_LIMIT
from .analytes import element_of
from .assays import parse_variable
from .column import Column
from .names import words_of
from .numbers import looks_numeric
from .units import PPM_IN, unit_in_name, unit_named

_ORE_GRADE = re.compile(r"og\d*|ol|ore|oregrade|over|overlimit|overrange|grav|gra\d+")
# A repeat may come out a little under the limit that the first assay passed.
_LEAST_SHARE_OF_THE_LIMIT = 0.8


def in_one_unit(assays: Column, units: Column, negatives: str) -> Column:
    """In the commonest unit of those that each row gives."""
    by_cell = {cell: unit_named(str(cell)) for cell in set(units.cells)}
    stated = [by_cell[cell] for cell in units.cells]
    has_value = [looks_numeric(cell) for cell in assays.cells]
    counts = Counter(unit for unit, known in zip(stated, has_value, strict=True) if unit and known)
    if len(counts) < 2:
        return replace(assays, unit=next(iter(counts), assays.unit))
    for row, unit in enumerate(stated):
        if has_value[row] and not unit:
            raise assays.refusal(row, f"has no known unit in '{units.name}', which has several.")
    usual, cells = counts.most_common(1)[0][0], list(assays.cells)
    for unit in counts.keys() - {usual}:
        rows = [row for row, own in enumerate(stated) if own == unit]
        variable, _ = parse_variable(assays.subset(rows), negatives)
        converted = _as_cells(variable.values * PPM_IN[unit] / PPM_IN[usual], variable.censored)
        for row, cell in zip(rows, converted, strict=True):
            cells[row] = cell
    return replace(assays, cells=cells, unit=usual)


def repeats_of(names: list[str], index: int) -> list[int]:
    """The other fields of the same element, which may hold its assays that were over range."""
    element = element_of(names[index])
    return [
        i for i, name in enumerate(names) if element and i != index and element_of(name) == element
    ]


def is_ore_grade(name: str) -> bool:
    return any(map(_ORE_GRADE.fullmatch, words_of(name)[1:]))


def with_repeats(assays: Column, repeats: Column, negatives: str) -> tuple[Column, int]:
    """Over-range assays give way to their ore-grade repeats. Also how many did."""
    is_named = is_ore_grade(repeats.name) and not is_ore_grade(assays.name)
    own, other = (each.unit or unit_in_name(each.name) for each in (assays, repeats))
    signs = (str(cell).lstrip()[:1] for cell in assays.cells)
    if not is_named and not (own and other and any(sign in (">", "≥") for sign in signs)):
        return assays, 0
    rows = [row for row, cell in enumerate(repeats.cells) if looks_numeric(cell)]
    if not rows:
        return assays, 0
    first, second = (parse_variable(each.subset(rows), negatives)[0] for each in (assays, repeats))
    values = second.values * (PPM_IN[other] / PPM_IN[own] if own and other else 1)
    is_over = first.censored == ABOVE_LIMIT
    is_higher = values >= _LEAST_SHARE_OF_THE_LIMIT * first.values
    if is_named and (is_over & ~is_higher & np.isfinite(values)).any() and not (own and other):
        remedy = f"is repeated in '{repeats.name}', in an unknown unit. Put units in both names."
        raise assays.refusal(rows[int((is_over & ~is_higher).argmax())], remedy)
    # Some databases store the limit without its sign, or leave the first assay empty.
    is_capped = ~(first.values < np.nanmax(first.values, initial=0)) & ~(values <= first.values)
    taken = (is_over & is_higher) | (is_named & is_capped & np.isfinite(values))
    cells = list(assays.cells)
    for row, cell in zip(
        np.array(rows)[taken], _as_cells(values[taken], second.censored[taken]), strict=True
    ):
        cells[row] = cell
    return replace(assays, cells=cells), int(taken.sum())


def _as_cells(values: Floats, censored: Integers) -> list[object]:
    """A limit has an exponent, so that it has no say in what the column's commas mean."""
    cells: list[object] = []
    for value, side in zip(values.tolist(), censored.tolist(), strict=True):
        sign, limit = ("<", 2 * value) if side == BELOW_LIMIT else (">", value)
        cells.append(f"{sign}{limit * 1e9:.0f}e-9" if side else value if value == value else None)
    return cells
