"""Puts the samples into the grid's cells."""

from dataclasses import dataclass, replace

import numpy as np

from ..geostats.censoring import draw_censored
from ..grid import Grid
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import merged_flags


@dataclass(frozen=True)
class Conditioning:
    """One value for each cell that holds samples, at its centre, on the grid or beyond its edge."""

    rows: Integers
    columns: Integers
    places: Floats
    values: Floats
    on_grid: Flags
    of_sample: Integers

    @classmethod
    def of(cls, grid: Grid, coordinates: Floats, values: Floats, are_classes: bool) -> Conditioning:
        """Samples in one cell give it their mean, or their commonest and then lowest class."""
        cells, of_sample = np.unique(grid.cells_of(coordinates), axis=0, return_inverse=True)
        of_sample, (rows, columns) = of_sample.ravel(), cells.T
        if are_classes:
            classes, codes = np.unique(values, return_inverse=True)
            votes = np.zeros((len(cells), len(classes)))
            np.add.at(votes, (of_sample, codes), 1)
            merged = classes[votes.argmax(axis=1)]
        else:
            merged = np.bincount(of_sample, values) / np.bincount(of_sample)
        on_grid = np.asarray(((cells >= 0) & (cells < grid.shape)).all(axis=1))
        return cls(rows, columns, grid.centres_of(rows, columns), merged, on_grid, of_sample)

    def with_censored_drawn(self, censored: Integers) -> Conditioning:
        """`censored` has the samples' flags."""
        draws = draw_censored(self.places, self.values, merged_flags(censored, self.of_sample))
        return replace(self, values=draws[0])

    def gridded(self, shape: tuple[int, ...], values: Floats) -> Floats:
        """`values` has one for each cell here. All other cells are NaN."""
        field = np.full(shape, np.nan, dtype=np.float32)
        field[self.rows[self.on_grid], self.columns[self.on_grid]] = values[self.on_grid]
        return field
