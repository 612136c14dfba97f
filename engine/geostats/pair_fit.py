"""The 3D variogram of drill-hole grades, and kriging with it.

Holes are too few and too parallel to fill directional bins, so the model is fitted to the pairs
themselves, by their composite likelihood, on normal scores.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import KDTree

from ..arrays import Floats, Integers
from ..geostats.kriging import FittedKriging, Kriging
from ..geostats.transforms import normal_scores
from ..geostats.variogram import Structure, Variogram
from .hole_samples import HoleSamples

_ANCHORS, _PARTNERS = 1500, 6
_THINNINGS = (1, 3, 9, 27, 81)
# They far outnumber the rest, and it is between holes that grades are estimated.
_SHARE_OF_PAIRS_IN_ONE_HOLE = 0.15
_LONG_OVER_SHORT = 6.0
_GREATEST_ANISOTROPY = 12.0
# Per pair. It holds a direction that the holes say nothing about to the other two.
_PULL_TO_ISOTROPY = 2e-3
_NEIGHBOURS = 40
_LOWER = np.tril_indices(3, -1)


def fit_hole_variogram(
    samples: HoleSamples, share_in_one_hole: float = _SHARE_OF_PAIRS_IN_ONE_HOLE
) -> Variogram:
    """A nugget and two exponential structures that share one ellipsoid."""
    first, second = _pairs(samples.coordinates)
    is_kept = np.random.default_rng(0).random(len(first)) < share_in_one_hole
    is_kept |= samples.holes[first] != samples.holes[second]
    first, second = first[is_kept], second[is_kept]
    lags = samples.coordinates[first] - samples.coordinates[second]
    unit = float(np.median(np.linalg.norm(lags, axis=1)))
    scores = normal_scores(samples.values)
    halves, lags = (scores[first] - scores[second]) ** 2 / 2, lags / unit
    # Holes differ in campaign, laboratory and survey, which would pass for continuity along them.
    apart = (samples.holes[first] != samples.holes[second]).astype(float)

    def matrix(parameters: Floats) -> Floats:
        shear = np.eye(3)
        shear[_LOWER] = parameters[7:]
        return np.exp(parameters[4:7, None]) * shear

    def misfit(parameters: Floats) -> tuple[float, Floats]:
        sills, stretch = np.exp(parameters[:4]), matrix(parameters)
        stretched = lags @ stretch.T
        distance = np.sqrt(np.einsum("ij,ij->i", stretched, stretched))
        short, long = np.exp(-distance), np.exp(-distance / _LONG_OVER_SHORT)
        parts = np.array([np.ones(len(apart)), apart, 1 - short, 1 - long])
        expected = sills @ parts
        slope = (1 - halves / expected) / expected / len(halves)
        pull = slope * (sills[2] * short + sills[3] * long / _LONG_OVER_SHORT) / distance
        by_entry = (stretched * pull[:, None]).T @ lags
        by_scale = (by_entry * stretch).sum(axis=1)
        by_shear = (by_entry * stretch.diagonal()[:, None])[_LOWER]
        bends = np.concatenate([[0] * 4, parameters[4:7] - parameters[4:7].mean(), parameters[7:]])
        value = (
            np.mean(np.log(expected) + halves / expected) + _PULL_TO_ISOTROPY * bends @ bends / 2
        )
        gradient = np.concatenate([sills * (parts @ slope), by_scale, by_shear])
        return value, gradient + _PULL_TO_ISOTROPY * bends

    start = np.concatenate([np.log([0.2, 0.05, 0.4, 0.4]), np.zeros(6)])
    bounds = [(-4, 0)] * 4 + [(-1.5, 3)] * 3 + [(-6, 6)] * 3
    # Rounded, so that a shift of the origin or a change of unit gives the very same trees.
    found = minimize(misfit, start, jac=True, method="L-BFGS-B", bounds=bounds).x.round(2)
    nugget, between_holes, short_sill, long_sill = np.exp(found[:4]).tolist()
    short = Structure.stretched("exponential", short_sill, matrix(found) / (3 * unit))
    ranges = np.minimum(short.ranges, _GREATEST_ANISOTROPY * short.ranges[-1])
    short = replace(short, ranges=tuple(ranges.tolist()))
    long = replace(short, sill=long_sill, ranges=tuple((ranges * _LONG_OVER_SHORT).tolist()))
    return Variogram(nugget + between_holes, (short, long))


def run_length(samples: HoleSamples, variogram: Variogram) -> float:
    """In the variogram's search space: long enough that a neighbourhood holds several holes."""
    spacing = samples.hole_spacing(1, variogram.to_search_space())
    return float(0.75 * np.quantile(spacing, 0.25) or spacing.max() or 1.0)


def in_runs(samples: HoleSamples, variogram: Variogram, length: float) -> HoleSamples:
    return samples.with_fields([]).runs(length, variogram.to_search_space()).merged()


def krige_holes(runs: HoleSamples, variogram: Variogram) -> FittedKriging:
    return Kriging(variogram, _NEIGHBOURS).fit(runs.coordinates, runs.values)


def _pairs(places: Floats) -> tuple[Integers, Integers]:
    """Each anchor's nearest samples in ever thinner subsets, so that every scale has pairs."""
    rng = np.random.default_rng(0)
    anchors, order = rng.permutation(len(places))[:_ANCHORS], rng.permutation(len(places))
    subsets = [order[::step] for step in _THINNINGS if step == 1 or len(order) > step * _PARTNERS]
    ranks = list(range(1, min(_PARTNERS, len(places)) + 1))
    partners = np.hstack(
        [some[KDTree(places[some]).query(places[anchors], ranks)[1]] for some in subsets]
    )
    first, second = np.repeat(anchors, partners.shape[1]), partners.ravel()
    differ = (places[first] != places[second]).any(axis=1)
    return first[differ], second[differ]
