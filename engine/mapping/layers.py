"""Joins the covariate layers that the provider hands over into the points that models take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..covariate import CovariateLayer
from ..grid import Grid, Window
from ..runtime.arrays import Flags, Floats
from ..samples import Samples
from .patches import CovariatePatches
from .points import Points


@dataclass(frozen=True)
class Layers:
    layers: Sequence[CovariateLayer]
    grid: Grid
    patches: CovariatePatches | None

    def at_samples(self, samples: Samples) -> Points:
        points = self._points(samples.coordinates, [layer.at_samples for layer in self.layers])
        return points.with_variables(samples.variables)

    def at_cells(self, window: Window, inside: Flags) -> Points:
        columns = [layer.on_grid[window][inside] for layer in self.layers]
        return self._points(self.grid.centres(window)[inside], columns)

    def in_cells_of(self, places: Floats) -> Points:
        """The centre of each cell that holds any of the places, which must lie on the grid."""
        rows, columns = np.unique(self.grid.cells_of(places), axis=0).T
        values = [layer.on_grid[rows, columns] for layer in self.layers]
        return self._points(self.grid.centres_of(rows, columns), values)

    def _points(self, coordinates: Floats, columns: list[Floats]) -> Points:
        values = np.array(columns, dtype=float).reshape(len(columns), len(coordinates)).T
        patches = self.patches.at(coordinates) if self.patches else None
        return Points(coordinates, values, tuple(layer.covariate for layer in self.layers), patches)
