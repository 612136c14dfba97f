"""Made-up ground with many elements, for the benchmarks that take a survey to targets."""

import numpy as np
from scipy.ndimage import gaussian_filter

from ...engine.runtime.arrays import Floats

# The settings were tuned on seeds below this.
FIRST_UNSEEN_SEED = 100
CELLS, CELL = 100, 100.0


def smooth_fields(rng: np.random.Generator, count: int, cells: float) -> Floats:
    """By field, row and column, each with a mean of 0 and a variance of 1."""
    fields = gaussian_filter(rng.normal(size=(count, CELLS, CELLS)), (0, cells, cells))
    fields -= fields.mean(axis=(1, 2), keepdims=True)
    return fields / fields.std(axis=(1, 2), keepdims=True)


def at(fields: Floats, places: Floats) -> Floats:
    rows, columns = (places[:, ::-1] // CELL).astype(int).clip(0, CELLS - 1).T
    return fields[..., rows, columns]
