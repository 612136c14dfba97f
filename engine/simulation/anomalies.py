"""Targets: the patches that probably exceed the threshold."""

import numpy as np
from scipy import ndimage

from ..arrays import Floats, Integers

# A smaller patch is one high sample, or the luck of the draw.
_FEWEST_CELLS = 4


def find_anomalies(
    exceedance: Floats, mean: Floats, least_probability: float, cell_size: float
) -> tuple[Integers, dict[str, np.ndarray]]:
    """Each cell's rank or 0, and columns that describe the patches by rank.

    They rank by probability times area, which is the area expected to be above the threshold.
    """
    patches, count = ndimage.label(exceedance >= np.float32(least_probability), np.ones((3, 3)))
    numbers, cells = np.arange(1, count + 1), np.bincount(patches.ravel())[1:]
    expected = ndimage.sum_labels(exceedance, patches, numbers)
    kept = numbers[np.argsort(-expected, kind="stable")]
    kept = kept[cells[kept - 1] >= _FEWEST_CELLS]
    ranks = np.zeros(count + 1, dtype=np.int32)
    ranks[kept] = np.arange(len(kept)) + 1
    return ranks[patches], {
        "rank": ranks[kept],
        "probability": expected[kept - 1] / cells[kept - 1],
        "area": cells[kept - 1] * float(cell_size) ** 2,
        "expected": expected[kept - 1] * cell_size**2,
        "mean": ndimage.sum_labels(mean, patches, kept) / cells[kept - 1],
        "peak": np.array(ndimage.maximum(mean, patches, kept) if len(kept) else [], dtype=float),
    }
