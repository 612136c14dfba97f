"""Unconditional Gaussian fields on a grid, by the Fourier transform."""

import numpy as np
from scipy import fft

from ..geostats.covariance import semivariances
from ..geostats.variogram import Variogram
from ..runtime.arrays import Floats


class GaussianField:
    def __init__(self, variogram: Variogram, shape: tuple[int, ...], cell_size: float) -> None:
        reach = max((max(part.ranges) for part in variogram.structures), default=0) / cell_size
        # The transform wraps round, so it gets room for no edge to see the opposite one.
        self._padded = [fft.next_fast_len(size + int(min(reach, size / 2)) + 1) for size in shape]
        south, east = (fft.fftfreq(size, 1 / size) * cell_size for size in self._padded)
        lags = (np.column_stack([east, np.full(len(east), -y)]) for y in south)
        covariance = np.array([variogram.sill - semivariances(variogram, row) for row in lags])
        spectrum = fft.rfft2(covariance.astype(np.float32)).real
        self._amplitudes, self._shape = np.sqrt(np.maximum(spectrum, 0)), shape

    def draw(self, rng: np.random.Generator) -> Floats:
        noise = fft.rfft2(rng.standard_normal(self._padded, dtype=np.float32))
        field = fft.irfft2(noise * self._amplitudes, self._padded)
        return field[: self._shape[0], : self._shape[1]]
