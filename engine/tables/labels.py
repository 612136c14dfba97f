"""Class labels, such as rock names and hole ids."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..runtime.arrays import Floats, Integers
from ..runtime.progress import Progress
from .assays import MISSING_CODES
from .column import Column
from .names import folded, listed

_UNLOGGED = {"notrecorded", "notlogged", "unlogged", "unknown", "nocore", "nodata", "n/a", "#n/a"}
_UNLOGGED |= {"null", "nan", "-", "--", "?", *map(str, MISSING_CODES)}


def label_classes(column: Column, blanks: Collection[str] = ()) -> tuple[Floats, tuple[str, ...]]:
    """Each cell's class number, or NaN if it is empty, and the classes as they are first spelled.

    Case and spaces make no difference. `blanks` are folded labels that count as empty.
    """
    firsts, of_cell = column.distinct()
    texts = [label_text(column.cells[first]) for first in firsts]
    spellings = {folded(t): t for t in reversed(texts) if t and folded(t) not in blanks}
    codes = {key: code for code, key in enumerate(sorted(spellings))}
    numbers = np.array([codes.get(folded(text), np.nan) for text in texts], dtype=float)
    return numbers[of_cell], tuple(spellings[key] for key in codes)


def group_numbers(column: Column) -> Integers:
    codes, _ = label_classes(column)
    if np.isnan(codes).any():
        raise column.refusal(int(np.isnan(codes).argmax()), "names no group. Fill it in.")
    return codes.astype(int)


def domain_classes(column: Column) -> tuple[Floats, tuple[str, ...]]:
    """A label such as "Not recorded" is no domain. Short codes such as NA and NS may be one."""
    return label_classes(column, _UNLOGGED)


def label_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return "" if cell is None else str(cell).strip()


@dataclass(frozen=True)
class Labels:
    """A long column of classes, as numbers from 0. NaN is none."""

    codes: Floats
    names: Sequence[str]


def as_labels(codes: Floats, names: Sequence[str]) -> np.ndarray:
    """Each class number's name, or None for NaN."""
    return np.array([*names, None], dtype=object)[np.nan_to_num(codes, nan=-1).astype(int)]


def grouped(column: Column, groups: Mapping[str, str], log: Progress) -> Column:
    """With each code replaced by its group. `groups` are by folded code."""
    codes = {cell: folded(label_text(cell)) for cell in set(column.cells)} if groups else {}
    if not groups.keys() & codes.values():
        return column
    if loose := sorted({label_text(c) for c, code in codes.items() if code and code not in groups}):
        log.note(
            f"In '{column.name}', these are in no group, and stay as they are: {listed(loose)}."
        )
    return replace(column, cells=[groups.get(codes[cell], cell) for cell in column.cells])


def groups_of(codes: Column, groups: Column) -> dict[str, str]:
    found: dict[str, str] = {}
    for row, pair in enumerate(zip(codes.cells, groups.cells, strict=True)):
        code, group = map(label_text, pair)
        if code and group and folded(found.setdefault(folded(code), group)) != folded(group):
            raise codes.refusal(row, "is in two groups. Keep one of its rows.")
    return found
