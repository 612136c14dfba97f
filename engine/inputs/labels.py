"""Class labels, such as rock names and hole ids."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats
from .column import Column
from .names import folded


def label_codes(column: Column) -> Floats:
    """Each cell's class number, or NaN if it is empty. Case and spaces make no difference."""
    keys = [_key(cell) for cell in column.cells]
    codes = {key: code for code, key in enumerate(sorted(set(keys) - {""}))}
    return np.array([codes.get(key, np.nan) for key in keys], dtype=float)


def _key(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else folded(str(cell))
