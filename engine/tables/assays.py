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
from .negatives import implausible_limits, rule_for_negatives
from .numbers import parse_numbers, says_low, tidied
from .qualifiers import read_marks
from .units import PPM_IN, unit_in_name, unit_named

NEGATIVE_RULES = {
    "auto": "Decide from the column",
    "below detection": "Below detection: use half the absolute value",
    "data": "Real values",
    "missing": "Missing",
}
MISSING_CODES = (-99, -999, -9999, -99999, -999999, -999.25, -999.9, -999.99, -9999.9, -9999.99)

_CENSORED = re.compile(r"([<≤>≥])=?\s*(.*)", re.DOTALL)
_NOT_DETECTED = re.compile(r"n[./]?d\.?")
_WITH_A_UNIT = re.compile(r"([\d.,]+)\s*(%|pp[mb]|g/t)")
_NO_DATA_MAGNITUDE = 1e30
_NINES = (
    9999.9,
    9999.99,
    9999.999,
    99999,
    99999.9,
    99999.99,
    99999.999,
    999999,
    999999.99,
    9999999,
)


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
    name = column.name.strip()
    unit, factors = column.unit or unit_in_name(name) or "", np.ones(len(cells))
    below, above, unstated, undetected = np.zeros((4, len(cells)), dtype=bool)
    for index, cell in enumerate(cells):
        if not isinstance(cell, str) or cell[:1].isdigit():
            continue
        text = tidied(cell)
        if says_low(text):
            cells[index], unstated[index] = None, True
        elif _NOT_DETECTED.fullmatch(text):
            undetected[index] = True
        elif censored := _CENSORED.fullmatch(text):
            cells[index] = censored[2]
            if unit and (stated := _WITH_A_UNIT.fullmatch(censored[2])):
                cells[index] = stated[1]
                factors[index] = PPM_IN[unit_named(stated[2]) or unit] / PPM_IN[unit]
            (below if censored[1] in "<≤" else above)[index] = True
    values = (parse_numbers(replace(spellings, cells=cells), shown=spellings) * factors)[of_cell]
    below, above, unstated = below[of_cell], above[of_cell], unstated[of_cell]
    for bad in np.flatnonzero((below | above) & ~(values >= 0)):
        raise column.refusal(int(bad), "has no limit of zero or more. Write it like <0.5.")

    coded = np.isin(values.round(2), MISSING_CODES) | (np.abs(values) >= _NO_DATA_MAGNITUDE)
    coded |= (
        np.isin(values.clip(max=1e9).clip(0).astype(np.float32), np.array(_NINES, np.float32))
        & ~above
    )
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
        measured = np.where(coded | below, np.nan, values)
        negatives = rule_for_negatives(name, measured)
        if negatives == "below detection":
            coded |= implausible_limits(measured)
            negative &= ~coded
    # Where low values are marked in another way, ND means not determined.
    if not (below | unstated | negative).any() and (values[~coded] > 0).any():
        unstated |= undetected[of_cell]
    if negatives == "data" and negative.any():
        coded &= ~((values > values[negative].min()) & (values < 0))  # a real -99 amid real -150s
    missing = (np.isnan(values) & ~unstated) | coded | (negative & (negatives == "missing"))
    halved = negative & (negatives == "below detection")
    values[missing] = np.nan
    if column.limit:
        values[unstated] = column.limit / 2
    elif unstated.any():
        known = (values > 0) & ~unstated
        if not known.any():
            raise column.refusal(int(unstated.argmax()), "is below detection, like all the rest.")
        trusted = known & ~doubtful
        values[unstated] = values[trusted if trusted.any() else known].min() / 2
    values[below | halved] = np.abs(values[below | halved]) / 2

    limit = f"the limit of {column.limit:g}" if column.limit else "the least value"
    changes: list[tuple[Flags, str]] = [
        (missing, "empty or coded as missing"),
        (below, "below detection (<), and set to half the limit"),
        (unstated, f"below detection, and set to half {limit}"),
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
    return Variable(name, values, unit, censoring.astype(np.int8)), notes
