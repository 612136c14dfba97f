"""Unconditional Gaussian fields on a grid, by the Fourier transform."""

import numpy as np
from scipy import fft

from ..arrays import Floats
from ..geostats.covariance import semivariances
from ..geostats.variogram import Variogram
from ..grid import Grid


class GaussianField:
    """A draw is larger than the grid and wraps round, so that no edge sees the opposite one."""

    def __init__(self, variogram: Variogram, grid: Grid) -> None:
        reach = max((max(part.ranges) for part in variogram.structures), default=0) / grid.cell_size
        self._shape = [
            fft.next_fast_len(size + int(min(reach, size / 2)) + 1) for size in grid.shape
        ]
        north, east = (fft.fftfreq(size, 1 / size) * grid.cell_size for size in self._shape)
        covariance = np.array(
            [
                variogram.sill
                - semivariances(variogram, np.column_stack([east, np.full(len(east), -y)]))
                for y in north
            ],
            dtype=np.float32,
        )
        spectrum = fft.rfft2(covariance).real
        self._amplitudes = np.sqrt(np.maximum(spectrum, 0))

    def draw(self, rng: np.random.Generator) -> Floats:
        noise = fft.rfft2(rng.standard_normal(self._shape, dtype=np.float32))
        return fft.irfft2(noise * self._amplitudes, self._shape)
