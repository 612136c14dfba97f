"""Fits variogram models to experimental ones, with gstat's weights of pairs / distance².

Only ranges and directions are searched for. Given those, the nugget and sills follow exactly, by
non-negative least squares.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares, nnls

from ...runtime.arrays import Floats
from ..covariance import unit_semivariances
from ..variogram import Structure, Variogram
from .experimental import SECTORS, ExperimentalVariogram, Lags

_LONGEST_RANGE_IN_CUTOFFS = 5.0
_GREATEST_ANISOTROPY = 6.0
# A Gaussian model with no nugget overshoots wildly between close samples.
_LEAST_GAUSSIAN_NUGGET = 0.01


class Fit(NamedTuple):
    variogram: Variogram
    misfit: float


def fit_isotropic(experimental: ExperimentalVariogram, shapes: Sequence[str]) -> Fit:
    """A nugget and one structure for each of `shapes`."""
    lags = experimental.omnidirectional()
    low, high = _log_range_bounds(lags)

    def structures(log_ranges: Floats) -> list[Structure]:
        ranges = np.exp(np.sort(log_ranges)).tolist()
        return [Structure(shape, 1.0, (r,)) for shape, r in zip(shapes, ranges, strict=True)]

    trials = np.linspace(low, high, 24 // len(shapes) + 2)[1:-1]
    starts = np.array(list(itertools.combinations(trials, len(shapes))))
    return _fit(lags, np.zeros(len(lags.pairs)), structures, starts, (low, high))


def fit_anisotropic(experimental: ExperimentalVariogram, isotropic: Variogram) -> Fit:
    """The isotropic model's structures, stretched along one azimuth and fitted to every sector."""
    by_sector = [experimental.directional(sector, 0) for sector in range(SECTORS)]
    lags = Lags(*map(np.concatenate, zip(*by_sector, strict=True)))
    azimuths = np.repeat(experimental.azimuths, [len(sector.pairs) for sector in by_sector])
    low, high = _log_range_bounds(experimental.omnidirectional())
    count, most = len(isotropic.structures), math.log(_GREATEST_ANISOTROPY) / 2

    def structures(parameters: Floats) -> list[Structure]:
        angle, log_stretch, *log_ranges = parameters.tolist()
        return [
            replace(
                structure,
                ranges=(math.exp(log_range + log_stretch), math.exp(log_range - log_stretch)),
                azimuth=math.degrees(angle) % 180,
            )
            for structure, log_range in zip(isotropic.structures, log_ranges, strict=True)
        ]

    log_ranges = np.clip([math.log(part.ranges[0]) for part in isotropic.structures], low, high)
    starts = np.array([[angle, most / 3, *log_ranges] for angle in np.radians(range(0, 180, 20))])
    bounds = ([-math.pi, 0] + [low] * count, [2 * math.pi, most] + [high] * count)
    return _fit(lags, azimuths, structures, starts, bounds)


def _log_range_bounds(lags: Lags) -> tuple[float, float]:
    return math.log(lags.distance[0]), math.log(_LONGEST_RANGE_IN_CUTOFFS * lags.distance[-1])


def _fit(
    lags: Lags,
    azimuths: Floats,
    structures: Callable[[Floats], list[Structure]],
    starts: Floats,
    bounds: tuple[float, float] | tuple[list[float], list[float]],
) -> Fit:
    angles = np.radians(azimuths)
    lag_axes = lags.distance * np.array([np.sin(angles), np.cos(angles), 0 * angles])
    weights = np.sqrt(lags.pairs) / lags.distance
    unit = float(np.linalg.norm(weights * lags.semivariance))
    target = weights * lags.semivariance / unit
    weights_norm = float(np.linalg.norm(weights))

    def solve(parameters: Floats) -> tuple[Floats, Floats]:
        parts = structures(parameters)
        floors = [_nugget_floor(part) for part in parts]
        curves = [unit_semivariances(part, lag_axes) for part in parts]
        basis = np.column_stack([np.ones(len(weights)), *curves]) + [0, *floors]
        basis *= weights[:, None] / weights_norm
        sills = nnls(basis, target)[0]
        residuals = basis @ sills - target
        sills[0] += sills[1:] @ floors
        return sills * unit / weights_norm, residuals

    # Steps from the best start, so that the search doesn't depend on the unit of length.
    start = min(starts, key=lambda parameters: float(np.sum(solve(parameters)[1] ** 2)))
    found = least_squares(
        lambda step: solve(start + step - 1)[1],
        np.ones(len(start)),
        bounds=(bounds[0] - start + 1, bounds[1] - start + 1),
        max_nfev=40,
    )
    parameters = start + found.x - 1
    nugget, *sills = solve(parameters)[0].tolist()
    parts = zip(structures(parameters), sills, strict=True)
    kept = tuple(replace(part, sill=sill) for part, sill in parts if sill > 1e-9 * nugget)
    return Fit(Variogram(nugget, kept), float(found.cost))


def _nugget_floor(structure: Structure) -> float:
    return _LEAST_GAUSSIAN_NUGGET if structure.shape == "gaussian" else 0.0
