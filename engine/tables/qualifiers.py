"""Columns that stand beside an assay's, and mark which of its values are censored."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..runtime.arrays import Flags
from .column import Column
from .names import words_of
from .numbers import BELOW_AN_UNSTATED_LIMIT, looks_numeric, tidied

_YES_OR_NO_WORDS = {"cens", "censored", "bdl"}
_WORDS = _YES_OR_NO_WORDS | {"t", "q", "f", "flag", "flg", "qual", "qualifier", "sign", "prefix"}
_RESULT_WORDS = (["result"], ["value"])
_BELOW = re.compile(rf"[<≤]=?|lt|u|n\.?d\.?|{BELOW_AN_UNSTATED_LIMIT}")
_ABOVE = re.compile("[>≥]=?|gt")
_DOUBTFUL = re.compile("!")
_YES, _YES_OR_NO = re.compile(r"1(\.0)?|true|t|yes|y"), re.compile(r"[01](\.0)?")


def qualifier_fields(fields: Sequence[str], index: int) -> list[str]:
    """The fields whose names show that they may qualify the one at `index`.

    >>> qualifier_fields(["Co_ppm_511", "Co_511P_T", "Cu_ppm_511", "Cu_511P_T"], 2)
    ['Cu_511P_T']
    """
    words = list(map(words_of, fields))
    return [name for place, name in enumerate(fields) if _qualified(words, place) == index]


def read_marks(columns: Sequence[Column], count: int) -> tuple[Flags, Flags, Flags]:
    """Which rows are marked as below the limit, as above it, and as doubtful."""
    marks = np.zeros((3, count), dtype=bool)
    for column in columns:
        firsts, of_cell = column.distinct()
        texts = [tidied(str(column.cells[first])) for first in firsts]
        if any(looks_numeric(text) and not _YES_OR_NO.fullmatch(text) for text in texts):
            continue  # an assay of its own, as Fe_T is total iron
        for row, pattern in zip(marks, (_BELOW, _ABOVE, _DOUBTFUL), strict=True):
            row |= np.array([bool(pattern.fullmatch(text)) for text in texts])[of_cell]
        if _YES_OR_NO_WORDS & set(words_of(column.name)):
            marks[0] |= np.array([bool(_YES.fullmatch(text)) for text in texts])[of_cell]
    return marks[0], marks[1], marks[2]


def _qualified(fields: list[list[str]], place: int) -> int | None:
    """The field that the one at `place` qualifies: of those named like it, the nearest."""
    words = fields[place]
    if not words or not _WORDS & {words[0], words[-1]}:
        return None
    stem = words[:-1] if words[-1] in _WORDS else words[1:]
    alike = [
        index
        for index, other in enumerate(fields)
        if index != place and (_is_named_by(stem, other) if stem else other in _RESULT_WORDS)
    ]
    assays = [index for index in alike if fields[index][-1] not in _WORDS] or alike
    exact = [index for index in alike if fields[index] == stem]
    return min(exact or assays, key=lambda index: abs(index - place), default=None)


def _is_named_by(stem: list[str], words: list[str]) -> bool:
    """A shapefile cuts names short, so all but the element may be only the start of a word."""
    return stem[:1] == words[:1] and all(
        any(word.startswith(part) or part.startswith(word) for word in words[1:])
        for part in stem[1:]
    )
