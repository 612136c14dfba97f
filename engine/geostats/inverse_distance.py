"""Inverse distance weighting, as a yardstick."""

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Floats
from .solvers.system import Kriged

_NEIGHBOURS, _POWER = 12, 2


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
        weights = np.maximum(distances / np.maximum(distances[:, -1:], 1e-300), 1e-12) ** -_POWER
        estimate = np.sum(weights * self._values[nearest], axis=1) / weights.sum(axis=1)
        return Kriged(estimate, np.full(len(estimate), np.nan))
