"""A block model that a mine-planning program wrote as a table, with a row for each block."""

from __future__ import annotations

import re

import numpy as np

from ...errors import InputError
from ...runtime import limits
from ...runtime.arrays import Floats
from ..analytes import element_of
from ..assays import parse_assays
from ..names import bare, listed, named_field
from ..numbers import parse_numbers
from ..table import CellTable
from ..units import is_density

_CENTRE = "(centroid|centre|center|mid)?{0}(c|centre|center|world)?"
_SIZE = "{0}(inc|size|dim|length)|(d|size|dim){0}"
_TOLERANCE = 0.01


def read_block_table(table: CellTable, field: str) -> tuple[dict[str, Floats], Floats, Floats]:
    """Its grades by bench, row and column, its top north-west corner, and a block's size.

    `field` names a grade that isn't called after an element.
    """
    centres = [_column(table, _CENTRE.format(axis)) for axis in "xyz"]
    names = [n for n in table.names if element_of(n) or n == named_field(table.names, field)]
    names = [n for n in names if not re.fullmatch(_CENTRE.format("[xyz]"), bare(n))]
    if set("ijk") <= set(map(bare, table.names)):  # a block's indices, and not iodine or potassium
        names = [name for name in names if bare(name) not in ("i", "k")]
    if any(each is None for each in centres) or not names or not table.count:
        raise InputError(
            f"'{table.name}' is no block model. It needs rows with the blocks' centres, such as "
            f"XC, "
            f"YC and ZC, and a grade named after its element. Its fields are: "
            f"{listed(table.names)}."
        )
    places = np.array(centres, dtype=float).T * [1, -1, -1]
    if not np.isfinite(places).all():
        raise InputError(f"In '{table.name}', some blocks have no centre. Delete those rows.")
    size = np.array(
        [_block_size(table, axis, along) for axis, along in zip("xyz", places.T, strict=True)]
    )
    steps = (places - places.min(axis=0)) / size
    shape = (steps.max(axis=0).round() + 1)[::-1]
    limits.refuse_above(
        limits.MAX_TABLE_BLOCKS, shape.prod(), f"blocks in '{table.name}'", "Use parts."
    )
    indices = steps.round().astype(int)[:, ::-1]
    if np.abs(steps - steps.round()).max() > _TOLERANCE or len(np.unique(indices, axis=0)) < len(
        steps
    ):
        raise InputError(
            f"The blocks of '{table.name}' are rotated or overlap. Export a regular model."
        )
    grids = {}
    for column in table.read_columns(names + list(filter(is_density, table.names))[:1]):
        grids[column.name] = np.full(shape.astype(int), np.nan, dtype=np.float32)
        grids[column.name][tuple(indices.T)] = parse_assays(column, "missing")[0]
    return grids, (places.min(axis=0) - size / 2) * [1, -1, -1], size


def _column(table: CellTable, pattern: str) -> Floats | None:
    names = [name for name in table.names if re.fullmatch(pattern, bare(name))]
    return parse_numbers(table.read_columns(names[:1])[0]) if names else None


def _block_size(table: CellTable, axis: str, along: Floats) -> float:
    stated, gaps = _column(table, _SIZE.format(axis)), np.diff(np.unique(along))
    if stated is None and len(gaps):
        return float(gaps.min())
    if stated is None or not stated.min() > 0 or np.ptp(stated) > _TOLERANCE * stated.min():
        raise InputError(
            f"The blocks of '{table.name}' have no one size along {axis}. Export a regular model, "
            f"without sub-blocks, and with a column {axis.upper()}INC."
        )
    return float(stated[0])
