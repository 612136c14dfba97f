"""The ground that a survey covers: its samples, the usual gaps between them, and a margin."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from osgeo import gdal, gdal_array

from ...engine.grid import Extent, Grid, Window
from ...engine.runtime.arrays import Flags, Floats
from .sample_spacing import WIDEST_FILLED_GAP, Pattern, find_patterns

_MARGIN_IN_GAPS = 1.25
_WIDEST_MARGIN = 0.15  # of the survey's length, for a few samples or a single line
_CELLS_PER_MARGIN = 8
_MOST_CELLS_ALONG = 1000


class SampledGround:
    """The cell of every sample is inside."""

    def __init__(self, samples: Floats, grid: Grid) -> None:
        self._grid = grid
        length = float(np.ptp(samples, axis=0).max())
        self._outlines = [
            _Outline.around(pattern, length, grid.cell_size) for pattern in find_patterns(samples)
        ]

    def inside(self, window: Window) -> Flags:
        rows, columns = window
        x = self._grid.centres((slice(0, 1), columns))[0, :, 0]
        y = self._grid.centres((rows, slice(0, 1)))[:, 0, 1]
        return np.any([outline.holds(x, y) for outline in self._outlines], axis=0)


@dataclass(frozen=True)
class _Outline:
    """`depth` is the distance inwards from the edge, which stays smooth on any finer grid."""

    grid: Grid
    depth: Floats

    @classmethod
    def around(cls, pattern: Pattern, length: float, map_cell_size: float) -> _Outline:
        """It keeps a margin, and leaves out what a ball too wide for the gaps can roll over."""
        margin = min(_MARGIN_IN_GAPS * pattern.gap, _WIDEST_MARGIN * length)
        cell_size = max(margin / _CELLS_PER_MARGIN, length / _MOST_CELLS_ALONG)
        margin = max(margin, 0.75 * map_cell_size + 2 * cell_size)
        cell_size = max(cell_size, margin / (2 * _CELLS_PER_MARGIN))
        ball = max(WIDEST_FILLED_GAP * pattern.gap, margin + 2 * cell_size)
        grid = Grid.covering(Extent.around(pattern.places).grown(ball + 3 * cell_size), cell_size)
        sampled = np.zeros(grid.shape, dtype=bool)
        sampled[tuple(grid.cells_of(pattern.places).T)] = True
        has_room = _distances_to(sampled) > ball / cell_size
        return cls(grid, _distances_to(has_room) - (ball - margin) / cell_size)

    def holds(self, x: Floats, y: Floats) -> Flags:
        """By y and x."""
        by_row = _interpolated(self.depth, (self.grid.top - y) / self.grid.cell_size, 0)
        return _interpolated(by_row, (x - self.grid.left) / self.grid.cell_size, 1) > 0


def _distances_to(targets: Flags) -> Floats:
    """In cells."""
    distances = np.empty(targets.shape, dtype=np.float32)
    source, result = map(gdal_array.OpenArray, (targets.view(np.uint8), distances))
    gdal.ComputeProximity(source.GetRasterBand(1), result.GetRasterBand(1))
    result.FlushCache()
    return distances


def _interpolated(values: Floats, steps: Floats, axis: int) -> Floats:
    """`steps` count cells from the edge."""
    places = np.clip(steps - 0.5, 0, values.shape[axis] - 1)
    before = np.minimum(places.astype(int), values.shape[axis] - 2)
    shares = np.expand_dims(places - before, 1 - axis).astype(np.float32)
    return values.take(before, axis) + shares * np.diff(values, axis=axis).take(before, axis)
