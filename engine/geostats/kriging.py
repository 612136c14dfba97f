"""Ordinary and universal kriging of points or blocks, in two or three dimensions."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..parallel import parallel_map, thread_count
from ..runtime import limits
from ..runtime.arrays import Floats, Integers
from .covariance import Covariance, as_axes, block_covariance, point_covariance
from .drift import drift_terms, least_squares_drift
from .sites import Sites, average_by_site
from .solvers.global_solver import GlobalSolver
from .solvers.nearest_solver import NearestSolver
from .solvers.patch_solver import PatchSolver
from .solvers.system import Kriged, Solver, System, Targets
from .variogram import Variogram

ALL_SAMPLES = 0
# Global kriging costs the square of this per cell, and above it patches are as accurate.
AUTOMATIC_GLOBAL_SAMPLES = 1000
_NEIGHBOURS_LIKE_A_PATCH = 48
_POINTS_PER_BLOCK_SIDE = 4
_TARGETS_PER_TASK = 2**16
_FEWEST_TARGETS_TO_SHARE = 4096


@dataclass(frozen=True)
class Kriging:
    """A kriging model. Use it where the variogram is known; `fit_variogram` finds one.

    `neighbours` is the number of nearest samples to use, or 0 for all. None chooses: all of a
    small survey, and a seamless moving neighbourhood for a large one. `linear_drift` makes it
    universal kriging.

    >>> from orefield.engine.geostats.variogram_text import parse_variogram
    >>> model = Kriging(parse_variogram("1 spherical(10)"))
    >>> fitted = model.fit(np.array([[0, 0], [4, 0], [2, 50]]), np.array([1, 3, 2]))
    >>> fitted.predict(np.array([[0, 0], [2, 0]])).estimate.round(6).tolist()
    [1.0, 2.0]
    """

    variogram: Variogram
    neighbours: int | None = None
    linear_drift: bool = False

    def fit(
        self, coordinates: Floats, values: Floats, external_drift: Floats | None = None
    ) -> FittedKriging:
        """Samples at one place are averaged. `external_drift` has a column per drift variable."""
        sites, site_values = average_by_site(coordinates, values)
        external = None if external_drift is None else sites.average(external_drift)
        return FittedKriging(self, sites, site_values, external)

    def fit_distinct(self, places: Floats, values: Floats) -> FittedKriging:
        """`fit` without the search for repeats, for samples that are averaged already."""
        return FittedKriging(self, Sites(np.arange(len(places)), places), values, None)


class FittedKriging:
    def __init__(
        self, model: Kriging, sites: Sites, site_values: Floats, external: Floats | None
    ) -> None:
        self.model, self.sites = model, sites
        self.sites.require(limits.MIN_KRIGING_SAMPLES, "kriging")
        places = self.sites.coordinates
        self._centre = places.mean(axis=0)
        self._to_search_space = model.variogram.to_search_space()

        terms = drift_terms(places, model.linear_drift, external)
        self._drift = least_squares_drift(terms, site_values)
        self._site_trend = self._drift.at(terms)
        in_patches = model.neighbours is None and len(places) > AUTOMATIC_GLOBAL_SAMPLES
        # A patch is too small to judge a regional trend, so it keeps the least-squares one.
        self._solved_terms = 1 if in_patches else terms.shape[1]

        self._system = System(
            self._axes(places),
            np.column_stack([self._solver_drift(terms), site_values - self._site_trend]),
            point_covariance(
                model.variogram,
                np.linalg.inv(self._to_search_space),
                float(np.ptp(places, axis=0).max()),
            ),
        )
        self._solver = PatchSolver(self._system) if in_patches else self._plain_solver()

    @property
    def neighbourhood(self) -> str:
        """The neighbourhood in use, in words."""
        if isinstance(self._solver, PatchSolver):
            return "a seamless moving neighbourhood"
        if isinstance(self._solver, NearestSolver):
            return f"the {self.model.neighbours} nearest samples"
        return "all samples"

    def predict(
        self,
        coordinates: Floats,
        external_drift: Floats | None = None,
        *,
        block: tuple[float, ...] | None = None,
        with_variance: bool = True,
    ) -> Kriged:
        """Krige at points, or the averages of blocks of size `block` that are centred on them."""
        coordinates = np.asarray(coordinates, dtype=float)
        terms = drift_terms(coordinates, self.model.linear_drift, external_drift)
        if coordinates.shape[1] != len(self._centre) or terms.shape[1] != len(self._drift.centre):
            raise InputError("Targets need the same coordinates and drift columns as the samples.")
        if not len(coordinates):
            return Kriged(np.empty(0), np.empty(0))
        if not np.isfinite(coordinates).all():
            raise InputError("Some targets have no finite coordinates. Leave them out.")
        targets = Targets(
            self._axes(coordinates), self._solver_drift(terms), self._support(block), with_variance
        )
        tasks = [targets.subset(part) for part in _even_slices(len(coordinates))]
        estimates, variances = zip(*parallel_map(self._solver.solve, tasks), strict=True)
        estimate = np.concatenate(estimates) + self._drift.at(terms)
        return Kriged(estimate, np.maximum(np.concatenate(variances), 0.0))

    def leave_one_out(self) -> Kriged:
        """Each sample's estimate from the samples at other places, with the same variogram."""
        estimate, variance = self._solver.leave_one_out()
        site = self.sites.of_sample
        return Kriged((estimate + self._site_trend)[site], variance[site])

    def leave_some_out(self, site_numbers: Integers) -> Kriged:
        """`leave_one_out` at some sites only. The nearest samples stand in for patches."""
        if isinstance(self._solver, PatchSolver):
            nearest = NearestSolver(self._system, _NEIGHBOURS_LIKE_A_PATCH)
            parts = np.array_split(site_numbers, min(thread_count(), len(site_numbers)))
            estimate, variance = np.hstack(parallel_map(nearest.leave_one_out, parts))
        else:
            estimate, variance = (part[site_numbers] for part in self._solver.leave_one_out())
        return Kriged(estimate + self._site_trend[site_numbers], variance)

    def _plain_solver(self) -> Solver:
        neighbours, count = self.model.neighbours or ALL_SAMPLES, len(self.sites)
        if neighbours < 0:
            raise InputError("The number of neighbours can't be negative. Use 0 for all samples.")
        remedy = "Leave the number of neighbours unset, to have it chosen."
        if ALL_SAMPLES < neighbours < count:
            limits.refuse_above(limits.MAX_NEIGHBOURS, neighbours, "neighbours", remedy)
            return NearestSolver(self._system, neighbours)
        limits.refuse_above(limits.MAX_GLOBAL_SAMPLES, count, "samples to use at once", remedy)
        return GlobalSolver(self._system)

    def _axes(self, coordinates: Floats) -> Floats:
        return self._to_search_space @ as_axes(coordinates - self._centre)

    def _solver_drift(self, terms: Floats) -> Floats:
        return np.ascontiguousarray(self._drift.standardised(terms)[:, : self._solved_terms])

    def _support(self, block: tuple[float, ...] | None) -> Covariance:
        if block is None:
            return self._system.covariance
        offsets = self._to_search_space @ as_axes(block_points(block))
        return block_covariance(self._system.covariance, offsets)


def block_points(block: tuple[float, ...]) -> Floats:
    """The evenly spread points that stand for a block, from its centre."""
    along_side = (np.arange(_POINTS_PER_BLOCK_SIDE) + 0.5) / _POINTS_PER_BLOCK_SIDE - 0.5
    return np.array(list(itertools.product(along_side, repeat=len(block)))) * block


def _even_slices(count: int) -> list[slice]:
    threads = thread_count() if count >= _FEWEST_TARGETS_TO_SHARE else 1
    tasks = threads * math.ceil(count / (threads * _TARGETS_PER_TASK))
    return [slice(count * task // tasks, count * (task + 1) // tasks) for task in range(tasks)]
