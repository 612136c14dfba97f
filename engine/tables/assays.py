"""Assays as laboratories report them, with detection limits and codes for missing values."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..runtime.arrays import Flags, Floats
from ..samples import ABOVE_LIMIT, BELOW_LIMIT, Variable
from .column import Column
from .names import listed
from .numbers import parse_numbers, tidied
from .qualifiers import BELOW_AN_UNSTATED_LIMIT, read_marks
from .units import unit_in_name

NEGATIVE_RULES = {
    "auto": "Decide from the column",
    "below detection": "Below detection: use half the absolute value",
    "data": "Real values",
    "missing": "Missing",
}
MISSING_CODES = (-99, -999, -9999, -99999, -999999, -999.25, -999.9, -999.99, -9999.9, -9999.99)

_CENSORED = re.compile(r"([<≤>≥])=?\s*(.*)", re.DOTALL)
_BELOW_AN_UNSTATED_LIMIT = re.compile(BELOW_AN_UNSTATED_LIMIT)
_NO_DATA_MAGNITUDE = 1e30
_MOST_CODES = 20


def parse_assays(column: Column, negatives: str = "auto") -> tuple[Floats, list[str]]:
    """The values, with NaN for missing ones, and a sentence for each kind of change made."""
    variable, notes = parse_variable(column, negatives)
    return variable.values, notes


def parse_variable(
    column: Column, negatives: str = "auto", qualifiers: Sequence[Column] = ()
) -> tuple[Variable, list[str]]:
    """`parse_assays`, keeping the unit and which values are censored.

    `qualifiers` are columns of marks such as "<", for the same rows.
    """
    firsts, of_cell = column.distinct()
    spellings = column.subset(firsts)
    cells = list(spellings.cells)
    below, above, unstated = np.zeros((3, len(cells)), dtype=bool)
    for index, cell in enumerate(cells):
        if not isinstance(cell, str) or cell[:1].isdigit():
            continue
        text = tidied(cell)
        if _BELOW_AN_UNSTATED_LIMIT.fullmatch(text):
            cells[index], unstated[index] = None, True
        elif censored := _CENSORED.fullmatch(text):
            cells[index] = censored[2]
            (below if censored[1] in "<≤" else above)[index] = True
    values = parse_numbers(replace(spellings, cells=cells), shown=spellings)[of_cell]
    below, above, unstated = below[of_cell], above[of_cell], unstated[of_cell]
    for bad in np.flatnonzero((below | above) & ~(values >= 0)):
        raise column.refusal(int(bad), "has no limit of zero or more. Write it like <0.5.")

    coded = np.isin(values.round(2), MISSING_CODES) | (np.abs(values) >= _NO_DATA_MAGNITUDE)
    negative = (values < 0) & ~coded
    marked_below, marked_above, doubtful = read_marks(qualifiers, len(values))
    unmarked = ~(below | above | unstated)
    # A mark settles what a negative value means, and is the only evidence against a zero.
    below |= marked_below & unmarked & ~coded & (np.abs(values) > 0)
    above |= marked_above & unmarked & ~below & ~coded & (values > 0)
    unstated |= unmarked & ((marked_below & ~below) | (doubtful & (values == 0)))
    negative, coded = negative & ~below, coded & ~unstated
    values[below] = np.abs(values[below])
    if negatives == "auto":
        negatives = "below detection" if _are_limits(values[~coded]) else "data"
    if negatives == "data" and negative.any():
        coded &= ~((values > values[negative].min()) & (values < 0))  # a real -99 amid real -150s
    missing = (np.isnan(values) & ~unstated) | coded | (negative & (negatives == "missing"))
    halved = negative & (negatives == "below detection")
    values[missing] = np.nan
    if unstated.any():
        known = (values > 0) & ~unstated
        if not known.any():
            raise column.refusal(int(unstated.argmax()), "is below detection, like all the rest.")
        trusted = known & ~doubtful
        values[unstated] = values[trusted if trusted.any() else known].min() / 2
    values[below | halved] = np.abs(values[below | halved]) / 2

    changes: list[tuple[Flags, str]] = [
        (missing, "empty or coded as missing"),
        (below, "below detection (<), and set to half the limit"),
        (unstated, "below an unstated limit, and set to half the least value"),
        (above, "over range (>), and set to the limit"),
        (halved, "negative, taken as below detection, and set to half the absolute value"),
        (negative & (negatives == "data"), "negative, and kept as real values"),
    ]
    notes = [
        f"{column.name}: {members.sum():,} of {len(values):,} values are {change}."
        for members, change in changes
        if members.any()
    ]
    if (marked_below | marked_above | (doubtful & unstated)).any():
        marks = listed([qualifier.name for qualifier in qualifiers])
        notes.insert(0, f"{column.name}: censored values are marked in {marks}.")
    censoring = BELOW_LIMIT * (below | unstated | halved) + ABOVE_LIMIT * above
    name = column.name.strip()
    return Variable(name, values, unit_in_name(name) or "", censoring.astype(np.int8)), notes


def _are_limits(values: Floats) -> bool:
    """Whether the negative values are a few detection limits, and not the low end of a spread."""
    limits, counts = np.unique(-values[values < 0], return_counts=True)
    positive = np.unique(values[values > 0])
    if not 0 < len(limits) <= _MOST_CODES or not len(positive):
        return False
    # Rounded measurements repeat too, but they run through zero step by step.
    step = np.diff(positive[:20], prepend=0).min()
    if (values == 0).any() and len(limits) >= max(3, float(0.6 * limits.max() / step)):
        return False
    are_round = all(float(f"{limit:.0e}") == float(f"{limit:.5e}") for limit in limits)
    return bool(counts.mean() >= 2 or are_round)
