"""Patches of covariates round any point, for the convolutional networks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..grid import TILE_SIDE, Extent, Grid, plan_grid
from ..runtime.arrays import Floats
from ..runtime.grid_file import GridValues

PATCH_SIDE = 9
_HALF = PATCH_SIDE // 2
_MOST_CELLS = 16_000_000


@dataclass(frozen=True)
class CovariatePatches:
    """Each covariate on one grid of its own, so that samples and cells get patches alike."""

    grid: Grid
    layers: Sequence[GridValues]

    def at(self, coordinates: Floats) -> Floats:
        """By point, covariate, row and column."""
        grid = self.grid
        cells = ((coordinates - [grid.left, grid.top]) * [1, -1] // grid.cell_size).astype(int)
        corners = np.clip(cells[:, ::-1] - _HALF, 0, np.array(grid.shape) - PATCH_SIDE)
        tiles = corners // TILE_SIDE @ [grid.columns, 1]
        patches = np.empty((len(cells), len(self.layers), PATCH_SIDE, PATCH_SIDE), np.float32)
        for tile in np.unique(tiles):
            members = np.flatnonzero(tiles == tile)
            low, high = corners[members].min(axis=0), corners[members].max(axis=0) + PATCH_SIDE
            rows, columns = (corners[members] - low).T
            for number, layer in enumerate(self.layers):
                values = layer[slice(low[0], high[0]), slice(low[1], high[1])]
                views = np.lib.stride_tricks.sliding_window_view(values, (PATCH_SIDE, PATCH_SIDE))
                patches[members, number] = views[rows, columns]
        return patches


def plan_patch_grid(
    samples: Floats, mapped: Grid, template: Grid | None, cell_size: float | None
) -> Grid:
    """It covers the samples and the map, by default with the finest covariate's own cells."""
    area = Extent.around(np.vstack([samples, np.reshape(mapped.extent, (2, 2))]))
    origin = template or plan_grid(samples)
    size = cell_size or origin.cell_size
    size *= np.ceil(np.sqrt(area.width * area.height / _MOST_CELLS) / size)
    return Grid.lined_up(area.grown((_HALF + 1) * size), float(size), origin.left, origin.top)
