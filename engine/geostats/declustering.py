"""Weights that undo preferential sampling: each sample counts for the ground it stands for."""

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Floats

_ORIGINS = 8


def nearest_ground(places: Floats, ground: Floats, sizes: Floats | None = None) -> Floats:
    """Where the ground to be described is known, as points of these sizes: each place's part."""
    return np.bincount(KDTree(places).query(ground)[1], sizes, len(places)).astype(float)


def declustering_weights(coordinates: Floats) -> Floats:
    """Where it is not, the samples in a cell share its weight. The weights add up to 1.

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
