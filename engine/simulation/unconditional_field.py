"""Unconditional fields with their values at the samples, from which kriging's errors are made."""

import numpy as np

from ..geostats.variogram import Variogram
from ..grid import Grid
from ..runtime.arrays import Floats
from .conditioning import Conditioning
from .gaussian_field import GaussianField

_MOST_CELLS_WITH_MARGINS = 2_000_000


class UnconditionalField:
    """It reaches past the grid, to the samples round it. Any beyond are drawn apart."""

    def __init__(self, variogram: Variogram, grid: Grid, data: Conditioning) -> None:
        shape, cells = np.array(grid.shape), np.column_stack([data.rows, data.columns])
        margin = max((_MOST_CELLS_WITH_MARGINS**0.5 - shape.max()) // 2, 0)
        low = cells.min(axis=0).clip(-margin, 0).astype(int)
        high = (cells.max(axis=0) + 1).clip(shape, shape + margin).astype(int)
        self._field = GaussianField(variogram, tuple(high - low), grid.cell_size)
        self._is_covered = np.asarray(((cells >= low) & (cells < high)).all(axis=1))
        self._samples = tuple((cells - low)[self._is_covered].T)
        self._grid, self._sill = tuple(map(slice, -low, shape - low, strict=True)), variogram.sill

    def draw(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """On the grid, and at the samples."""
        truth, sampled = (
            self._field.draw(rng),
            rng.normal(0, self._sill**0.5, len(self._is_covered)),
        )
        sampled[self._is_covered] = truth[self._samples]
        return truth[self._grid], sampled

    def tempered(self, errors: Floats, variance: float) -> Floats:
        """Samples that are drawn apart overstate the errors, which should have that variance."""
        if self._is_covered.all():
            return errors
        return errors * min(np.sqrt(variance / np.nanmean(errors**2)), 1)
