"""Where a vertical section cuts a block model."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..runtime import limits
from ..runtime.arrays import Flags, Floats, Integers
from .block_grid import BlockGrid
from .tonnage import round_step

_USUAL_SHEETS = 12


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


@dataclass(frozen=True)
class SectionSheet:
    """One of a series. The maps are by bench and step along the line, and `shares` by domain.

    Holes within `reach` of it are drawn.
    """

    vertices: Floats
    step: float
    reach: float
    values: Floats
    shares: Mapping[str, Floats]
    classes: Floats | None


def serial_lines(
    grid: BlockGrid, known: Floats, line: Floats | None, azimuth: float, spacing: float | None
) -> tuple[list[Floats], float]:
    """Parallel lines through the `known` places in plan, and their spacing.

    They follow a given `line` and pass through it, or else run along the `azimuth`.
    """
    angle = math.radians(azimuth)
    along = np.array([math.sin(angle), math.cos(angle)]) if line is None else line[-1] - line[0]
    along = along / (np.linalg.norm(along) or 1)
    across = np.array([-along[1], along[0]])
    offsets, margin = known @ across, max(grid.size[:2])
    if spacing is None:
        spacing = round_step(max(float(np.ptp(offsets)) / _USUAL_SHEETS, margin))
    if not spacing > 0:
        raise InputError("The spacing of the sections must be above zero.")
    remedy = "Use a wider SPACING."
    limits.refuse_above(limits.MAX_SHEETS, int(np.ptp(offsets) / spacing), "sections", remedy)
    if line is None:
        line = np.outer([(known @ along).min() - margin, (known @ along).max() + margin], along)
    first, last = (np.array([offsets.min(), offsets.max()]) - line[0] @ across) / spacing
    steps = np.arange(math.ceil(first), math.floor(last) + 1)
    return [
        line + n * spacing * across for n in (steps if len(steps) else [(first + last) / 2])
    ], spacing
