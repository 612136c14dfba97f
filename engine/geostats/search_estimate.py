"""Ordinary block kriging and inverse distance, from the samples that a `Search` finds."""

from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Floats, Integers
from .covariance import as_axes, block_covariance, point_covariance
from .inverse_distance import inverse_square_weights
from .kriging import block_points
from .search import Found, Search
from .sites import find_sites
from .solvers.nearest_solver import NearestSolver
from .solvers.system import System, Targets
from .variogram import Variogram


class Searched(NamedTuple):
    """`estimates` have a column for each variable. Only kriging has a `variance` and a `slope`."""

    estimates: Floats
    variance: Floats
    slope: Floats
    samples: Floats
    holes: Floats
    passes: Floats


class SearchEstimator:
    """With a `variogram` it is ordinary kriging, and without one inverse distance squared.

    All columns of `values` share their weights, which keeps the ratios between metals.

    >>> from orefield.engine import parse_variogram
    >>> variogram = parse_variogram("1 spherical(50)")
    >>> places, values = np.array([[0, 0, 0], [20, 0, 0.0]]), np.array([[1.0], [3.0]])
    >>> search = Search(variogram.structures[0])
    >>> kriging = SearchEstimator(places, np.array([0, 1]), values, search, variogram)
    >>> round(kriging.at(np.array([[10, 0, 0.0]]), 10 * np.eye(3)).estimates.item(), 5)
    2.0
    """

    def __init__(
        self,
        places: Floats,
        holes: Integers,
        values: Floats,
        search: Search,
        variogram: Variogram | None = None,
    ) -> None:
        sites = find_sites(places)
        self.search, self.variogram = search, variogram
        self._places, self._values = sites.coordinates, sites.average(values)
        self._holes = holes[sites.first_samples()].astype(np.int64)
        if variogram:
            self._metric, extent = variogram.to_search_space(), float(np.ptp(places, axis=0).max())
            self._point = point_covariance(variogram, np.linalg.inv(self._metric), extent or 1)
            ones = np.ones((len(sites), 2))
            self._solver = NearestSolver(System(self._axes(self._places), ones, self._point), 0)

    def at(self, targets: Floats, edges: Floats | None = None) -> Searched:
        """At points, or of the blocks round them whose three edges are the rows of `edges`."""
        found = self.search.around(self._places, self._holes, targets)
        if self.variogram:
            by_step = self._kriged(found, targets[found.path], edges)
        else:
            is_used = np.arange(found.members.shape[1]) < found.counts[:, None]
            weights = inverse_square_weights(np.sqrt(found.squares), is_used)
            estimates = np.einsum("ij,ijk->ik", weights, self._values[found.members])
            by_step = estimates, np.full(len(targets), np.nan), np.full(len(targets), np.nan)
        order = np.argsort(found.path)
        columns = *by_step, found.counts, found.holes, found.passes
        return Searched(*(column[order].astype(float) for column in columns))

    def _kriged(
        self, found: Found, centres: Floats, edges: Floats | None
    ) -> tuple[Floats, Floats, Floats]:
        support = self._point
        if edges is not None:
            support = block_covariance(support, self._metric @ (block_points((1, 1, 1)) @ edges).T)
        targets = Targets(self._axes(centres), np.ones((len(centres), 1)), support, True)
        estimates = np.empty((len(centres), self._values.shape[1]))
        variance, multiplier = np.empty((2, len(centres)))
        for count in np.unique(found.counts):
            some = np.flatnonzero(found.counts == count)
            weights, variance[some], multiplier[some] = self._solver.weights_along(
                targets.subset(some), np.arange(len(some)), found.members[some, :count]
            )
            estimates[some] = weights @ self._values
        with_truth = support.variance - variance + multiplier
        return estimates, np.maximum(variance, 0), with_truth / (with_truth + multiplier)

    def _axes(self, places: Floats) -> Floats:
        return self._metric @ as_axes(places - self._places[0])
