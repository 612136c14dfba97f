"""Weights that undo preferential sampling."""

import numpy as np

from ..runtime.arrays import Floats

_ORIGINS = 8


def declustering_weights(coordinates: Floats) -> Floats:
    """Cell declustering: the samples in a cell share its weight. The weights add up to 1.

    A cell is twice the spacing that the samples would have if spread evenly, and the weights
    are averaged over shifted origins. The values play no part, so no mean is being aimed at.
    """
    extent = np.ptp(coordinates, axis=0)
    spanned = extent[extent > extent.max() / len(coordinates)]
    cell = (spanned.prod() / len(coordinates)) ** (1 / len(spanned))
    in_cells = (coordinates - coordinates.min(axis=0)) / (2 * cell)
    weights = np.zeros(len(coordinates))
    for origin in (np.arange(_ORIGINS) + 0.5) / _ORIGINS:
        cells = np.floor(in_cells + origin).astype(np.int64)
        keys = np.ravel_multi_index(tuple(cells.T), cells.max(axis=0) + 1)
        _, cell_of_sample, counts = np.unique(keys, return_inverse=True, return_counts=True)
        weights += 1 / (counts[cell_of_sample] * len(counts))
    return weights / _ORIGINS
