"""The cells to map: a grid, less what a mask leaves out."""

from dataclasses import dataclass

import numpy as np

from .grid import WHOLE, Grid, Window
from .runtime.arrays import Flags, Floats
from .runtime.grid_file import GridValues


@dataclass(frozen=True)
class MapArea:
    """Cells where `mask` is zero are left as NaN.

    >>> MapArea(Grid(0, 10, 10, 2, 1), np.array([[1, 0]])).inside(np.s_[:, :]).tolist()
    [[True, False]]
    """

    grid: Grid
    mask: GridValues | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.grid.shape

    def tiles(self) -> list[Window]:
        return self.grid.tiles()

    def holds(self, points: Floats) -> Flags:
        """Whether each point lies in a mapped cell."""
        at = self.grid.cells_of(points)
        is_mapped = np.asarray(((at >= 0) & (at < self.shape)).all(axis=1))
        is_mapped[is_mapped] = self.inside(WHOLE)[tuple(at[is_mapped].T)]
        return is_mapped

    def inside(self, window: Window) -> Flags:
        if self.mask is None:
            return np.ones(self.grid.shape_of(window), dtype=bool)
        return self.mask[window] != 0

    def spread_points(self, count: int) -> Floats:
        """About `count` cell centres, spread evenly over the mapped cells."""
        tiles = self.grid.tiles()
        share = count / sum(int(self.inside(tile).sum()) for tile in tiles)
        rng, points = np.random.default_rng(0), []
        for tile in tiles:
            cells = np.flatnonzero(self.inside(tile))
            if picks := rng.binomial(len(cells), min(share, 1.0)):
                points.append(self.grid.centres(tile).reshape(-1, 2)[rng.choice(cells, picks)])
        return np.concatenate(points)
