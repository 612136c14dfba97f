"""Inverse distance weighting, as a yardstick."""

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Flags, Floats
from .solvers.system import Kriged

_NEIGHBOURS = 12


class InverseDistance:
    """It answers as kriging does, but has no variance."""

    def __init__(self, places: Floats, values: Floats) -> None:
        self._tree, self._values = KDTree(places), values

    def predict(self, coordinates: Floats, *, with_variance: bool = True) -> Kriged:
        return self._weighted(coordinates, first=1)

    def leave_one_out(self) -> Kriged:
        return self._weighted(self._tree.data, first=2)

    def _weighted(self, coordinates: Floats, first: int) -> Kriged:
        ranks = range(first, min(first + _NEIGHBOURS, self._tree.n + 1))
        distances, nearest = self._tree.query(coordinates, list(ranks))
        estimate = np.sum(inverse_square_weights(distances) * self._values[nearest], axis=1)
        return Kriged(estimate, np.full(len(estimate), np.nan))


def inverse_square_weights(distances: Floats, is_used: Flags | bool = True) -> Floats:
    """Each row adds up to 1."""
    farthest = np.maximum(distances.max(axis=1, keepdims=True), 1e-300)
    weights = is_used / np.maximum(distances / farthest, 1e-12) ** 2
    return weights / weights.sum(axis=1, keepdims=True)
