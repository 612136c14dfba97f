"""Class labels, such as rock names and hole ids."""

from collections.abc import Collection, Sequence

import numpy as np

from ..runtime.arrays import Floats
from .assays import MISSING_CODES
from .column import Column
from .names import folded

_UNLOGGED = {"notrecorded", "notlogged", "unlogged", "unknown", "nocore", "nodata", "n/a", "#n/a"}
_UNLOGGED |= {"null", "nan", "-", "--", "?", *map(str, MISSING_CODES)}


def label_classes(column: Column, blanks: Collection[str] = ()) -> tuple[Floats, tuple[str, ...]]:
    """Each cell's class number, or NaN if it is empty, and the classes as they are first spelled.

    Case and spaces make no difference. `blanks` are folded labels that count as empty.
    """
    firsts, of_cell = column.distinct()
    texts = [_text(column.cells[first]) for first in firsts]
    spellings = {folded(t): t for t in reversed(texts) if t and folded(t) not in blanks}
    codes = {key: code for code, key in enumerate(sorted(spellings))}
    numbers = np.array([codes.get(folded(text), np.nan) for text in texts], dtype=float)
    return numbers[of_cell], tuple(spellings[key] for key in codes)


def domain_classes(column: Column) -> tuple[Floats, tuple[str, ...]]:
    """A label such as "Not recorded" is no domain. Short codes such as NA and NS may be one."""
    return label_classes(column, _UNLOGGED)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else str(cell).strip()


def as_labels(codes: Floats, names: Sequence[str]) -> np.ndarray:
    """Each class number's name, or None for NaN."""
    return np.array([*names, None], dtype=object)[np.nan_to_num(codes, nan=-1).astype(int)]
