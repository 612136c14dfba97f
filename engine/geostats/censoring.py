"""What assays beyond a laboratory's limits could have been, given the samples round them."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri

from ..runtime import limits
from ..runtime.arrays import Floats, Integers
from ..samples import ABOVE_LIMIT, BELOW_LIMIT
from .gaussian_simulation import nearest_weights
from .variogram import Variogram
from .variogram_fit import VariogramSettings, fit_variogram

_DRAWS, _SWEEPS_UNKEPT, _NEIGHBOURS = 16, 12, 12
# Samples that are redrawn at once can't see each other, so each sweep goes in parts.
_PARTS = 6
_FEWEST_FOR_A_SLOPE, _USUAL_SLOPE = 5, 1.0
_FARTHEST_SCORE = 4.0


def draw_censored(places: Floats, values: Floats, censored: Integers | None) -> Floats:
    """Rows of equally likely values at distinct places, or just `values` if none is censored.

    Each censored sample's normal score is drawn over and over beyond that of its limit, given its
    neighbours' (a Gibbs sampler). The draws are the same on every run.
    """
    if censored is None or not censored.any() or censored.all():
        return values[None]
    bounds = np.where(censored == BELOW_LIMIT, 2 * values, values)
    below, up_to = _shares(bounds, censored)
    scores = ndtri((below + up_to) / 2)
    edges = ndtri(below)
    slopes = np.where(
        censored == BELOW_LIMIT,
        _slope(values, scores, censored, BELOW_LIMIT),
        _slope(values, scores, censored, ABOVE_LIMIT),
    )
    density = np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
    start = np.where(censored, censored * density / ndtr(-censored * edges), scores)
    drawn = _gibbs(places, start, edges, censored)
    return np.where(censored, bounds * np.exp(slopes * (drawn - edges)), values)


def _shares(bounds: Floats, censored: Integers) -> tuple[Floats, Floats]:
    """Of the ground that is below each value, and not above it, by Kaplan and Meier's method."""
    from scipy import stats  # slow to load, and most surveys don't need it

    is_low, least = censored == BELOW_LIMIT, 0.5 / len(bounds)
    turned = stats.ecdf(stats.CensoredData(-bounds[~is_low], right=-bounds[is_low])).sf
    below, up_to = turned.evaluate(-bounds), turned.evaluate(np.nextafter(-bounds, -np.inf))
    return below.clip(least, 1 - least), up_to.clip(least, 1 - least)


def _slope(values: Floats, scores: Floats, censored: Integers, side: int) -> float:
    """How fast the logarithm rises with the score, among the measured half nearer that limit."""
    is_measured = (censored == 0) & (values > 0)
    values, scores = values[is_measured], scores[is_measured]
    nearer = side * scores >= np.median(side * scores) if len(scores) else is_measured[:0]
    if nearer.sum() < _FEWEST_FOR_A_SLOPE or not np.ptp(scores[nearer]):
        return _USUAL_SLOPE
    return float(np.polyfit(scores[nearer], np.log(values[nearer]), 1)[0])


def _gibbs(places: Floats, start: Floats, edges: Floats, sides: Integers) -> Floats:
    rng, unknown, scores = np.random.default_rng(0), np.flatnonzero(sides), start.copy()
    weights, deviations = _from_neighbours(places, start, unknown)
    parts = np.array_split(rng.permutation(len(unknown)), _PARTS)
    steps = [(unknown[part], weights[part], deviations[part]) for part in parts]
    kept = []
    for _ in range(_SWEEPS_UNKEPT + _DRAWS):
        for some, their_weights, deviation in steps:
            mean, side = their_weights @ scores, sides[some]
            beyond = ndtr(side * (mean - edges[some]) / deviation) * rng.random(len(some))
            drawn = side * mean - deviation * ndtri(beyond.clip(1e-300))
            scores[some] = side * drawn.clip(side * edges[some], _FARTHEST_SCORE)
        kept.append(scores.copy())
    return np.array(kept[: -_DRAWS - 1 : -1])


def _from_neighbours(places: Floats, scores: Floats, some: Integers) -> tuple[csr_array, Floats]:
    """The weights that give each of `some` from the others, and the error that is left."""
    variogram = Variogram(1.0)
    if len(places) >= limits.MIN_VARIOGRAM_SAMPLES:
        variogram = fit_variogram(places, scores, VariogramSettings("exponential")).variogram
    variogram = variogram.scaled(1 / variogram.sill)
    weights, variance = nearest_weights(variogram, places, places[some], _NEIGHBOURS, True)
    return weights, np.sqrt(variance + 1e-6)
