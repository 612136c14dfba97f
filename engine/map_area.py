"""The cells to map: a grid, less what a mask leaves out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from .grid import Grid, Window
from .runtime.arrays import Flags, Floats
from .runtime.grid_file import GridValues

Predictor = Callable[[Window, Flags], Mapping[str, Floats]]


@dataclass(frozen=True)
class MapArea:
    """Cells where `mask` is zero are left as NaN.

    >>> MapArea(Grid(0, 10, 10, 2, 1), np.array([[1, 0]])).inside(np.s_[:, :]).tolist()
    [[True, False]]
    """

    grid: Grid
    mask: GridValues | None = None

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

    def evaluate(self, predict: Predictor, window: Window, names: list[str]) -> dict[str, Floats]:
        """`predict` gets the window and its mapped cells, and gives each map at those cells."""
        inside = self.inside(window)
        maps: dict[str, Floats] = {name: np.full(inside.shape, np.nan) for name in names}
        if inside.any():
            predicted = predict(window, inside)
            for name in names:
                maps[name][inside] = predicted[name]
        return maps
