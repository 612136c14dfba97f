"""Where a vertical section cuts a block model."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..runtime import limits
from ..runtime.arrays import Flags, Floats, Integers
from .block_grid import BlockGrid


class SectionLine(NamedTuple):
    """At each `step` along the line: whether it is in the model, and there the row and column."""

    step: float
    inside: Flags
    rows: Integers
    columns: Integers

    @classmethod
    def through(cls, grid: BlockGrid, vertices: Floats) -> SectionLine:
        """Steps are half a block, so that a slanting line misses few of the blocks it crosses."""
        distances = np.append(0, np.linalg.norm(np.diff(vertices, axis=0), axis=1).cumsum())
        step = min(grid.size[:2]) / 2
        if not 0 < distances[-1] < math.inf:
            raise InputError("The section's line has no length. Check its ends, and their CRS.")
        count = math.ceil(distances[-1] / step - 1e-6)
        remedy = "Is the line in the CRS that it claims?"
        limits.refuse_above(limits.MAX_BLOCKS_PER_BENCH, count * grid.shape[0], "cells", remedy)
        along = (np.arange(count) + 0.5) * step
        x, y = (np.interp(along, distances, axis) for axis in vertices.T)
        indices, inside = grid.indices(
            np.column_stack([x, y, np.full(count, grid.levels[:2].mean())])
        )
        if not inside.any():
            raise InputError("The section's line doesn't cross the block model. Check its CRS.")
        return cls(step, inside, indices[inside, 1], indices[inside, 2])

    def across(self, bench: Floats) -> Floats:
        values = np.full(len(self.inside), np.nan)
        values[self.inside] = bench[self.rows, self.columns]
        return values


def bench_at(grid: BlockGrid, elevation: float) -> int:
    """A bench holds its floor's elevation. The top one holds its crest too."""
    top, bottom = grid.levels[[0, -1]]
    if not bottom <= elevation <= top:
        raise InputError(
            f"The model runs from {bottom:g} to {top:g}, and has no bench at {elevation:g}."
        )
    return int(np.sum(grid.levels[1:] > elevation))
