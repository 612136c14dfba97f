"""What the rows of an assay or geology table say about why they have no assay."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...runtime.arrays import Flags, Floats
from ..analytes import is_measurement
from ..assays import MISSING_CODES
from ..column import Column
from ..names import bare
from ..numbers import looks_numeric, says_missing
from .drill_columns import is_clerical, is_geological
from .interval_fields import is_numeric

LOST = "lost core or a void"
AWAITED = "sampled, with no result"
OTHER_ELEMENTS = "assayed only for fields that aren't composited"

_LOST = re.compile(
    "lost(core|sample)?|(core|sample)(loss|lost)|loss|no(core|return|rec|recovery|corerecovery)"
    "|notrecovered|voids?|cav(e|ity|ities)?|stoped?|(old|mine)?workings?|minedout|backfill"
    "|(sin|sem)recupera(ción|cion|ção|cao)|vac[ií]o|vazio|vide|пустота"
)
# CL is clay as often as core loss, but lost core comes in short pieces.
_PERHAPS_LOST, _SHORT = re.compile("cl|lc|nc|ncr|nr"), 3
_AWAITED = re.compile(
    "(assays?|results?)?(pending|awaited)|awaiting(assays?|results?)?|atlab|tba|is|ins|nss|lnr|snr"
    "|insufficient(sample)?"
)
_SAMPLE_ID = re.compile("(samp|sample|smp|lab|muestra|amostra)(id|no|nr|num|number|name|tag)?")
_NO_SAMPLE = re.compile("(no|not|un)(sampled?|assay(ed)?)|0|")
_RECOVERY = re.compile("(core)?(rec|recov|recovery)(pct|percent)?|tcr")
# More zeros than this in a column of recoveries mean that it wasn't measured.
_MOST_LOST = 0.2
# An unsampled row that a database has numbered is far longer than any sample.
_LONGEST_SAMPLE = 3


def lost_rows(columns: Sequence[Column], lengths: Floats) -> Flags:
    lost = np.zeros(len(lengths), dtype=bool)
    for column in columns:
        if _RECOVERY.fullmatch(bare(column.name)):
            is_nil = _where(column, _is_zero)
            if np.nansum(lengths[is_nil]) <= _MOST_LOST * np.nansum(lengths):
                lost |= is_nil
        lost |= _saying(_LOST, column)
        coded = _saying(_PERHAPS_LOST, column) & (lengths > 0)
        if coded.any() and np.median(lengths[coded]) <= _SHORT:
            lost |= coded
    return lost


def excused_rows(
    columns: Sequence[Column], grades: Sequence[Column], has_grade: Flags, lengths: Floats
) -> dict[str, Flags]:
    """The rows of an assay table that have no grade and aren't barren, by the reason."""
    blank = np.flatnonzero(~has_grade)
    longest = np.nanmax(lengths[has_grade], initial=0)
    is_sample, chosen = lengths[blank] <= _LONGEST_SAMPLE * longest, [c.name for c in grades]
    excused = {why: np.zeros(len(lengths), dtype=bool) for why in (LOST, AWAITED, OTHER_ELEMENTS)}
    if len(blank):
        excused[LOST] = lost_rows(columns, lengths) & ~has_grade
    for whole in columns:
        column = whole.subset(blank.tolist())
        if not is_geological(column.name):  # where IS is ironstone
            excused[AWAITED][blank] |= _saying(_AWAITED, column)
        if _SAMPLE_ID.fullmatch(bare(column.name)):
            excused[AWAITED][blank] |= _where(column, _names_a_sample) & is_sample
        elif column.name not in chosen and not is_clerical(column.name):
            has_value = _where(column, _is_result)
            if has_value.any() and not is_measurement(column.name) and is_numeric(whole):
                excused[OTHER_ELEMENTS][blank] |= has_value
    return excused


def without_excuses(column: Column) -> Column:
    """A column of grades, with cells such as "pending" and "core loss" emptied."""
    words = {cell for cell in set(column.cells) if _says(_LOST, cell) or _says(_AWAITED, cell)}
    if not words:
        return column
    return replace(column, cells=[None if cell in words else cell for cell in column.cells])


def _says(pattern: re.Pattern[str], cell: object) -> bool:
    return isinstance(cell, str) and not cell[-1:].isdigit() and bool(pattern.fullmatch(bare(cell)))


def _saying(pattern: re.Pattern[str], column: Column) -> Flags:
    return _where(column, lambda cell: _says(pattern, cell))


def _where(column: Column, test: Callable[[object], bool]) -> Flags:
    found = set(filter(test, set(column.cells)))
    if not found:
        return np.zeros(len(column.cells), dtype=bool)
    return np.array([cell in found for cell in column.cells])


def _is_zero(cell: object) -> bool:
    return bool(re.fullmatch("0+", bare(str(cell))))


def _is_code(cell: object) -> bool:
    return str(cell).strip().removesuffix(".0") in map(str, MISSING_CODES)


def _names_a_sample(cell: object) -> bool:
    text = str(cell)
    return not (says_missing(text) or _is_code(cell) or _NO_SAMPLE.fullmatch(bare(text)))


def _is_result(cell: object) -> bool:
    return bool(looks_numeric(cell)) and not _is_code(cell) and not _is_zero(cell)
