"""Class labels, such as rock names and hole ids."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats
from .column import Column
from .names import folded


def label_classes(column: Column) -> tuple[Floats, tuple[str, ...]]:
    """Each cell's class number, or NaN if it is empty, and the classes as they are first spelled.

    Case and spaces make no difference.
    """
    texts = [_text(cell) for cell in column.cells]
    spellings = {folded(text): text for text in reversed(texts) if text}
    codes = {key: code for code, key in enumerate(sorted(spellings))}
    numbers = np.array([codes.get(folded(text), np.nan) for text in texts], dtype=float)
    return numbers, tuple(spellings[key] for key in codes)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else str(cell).strip()
