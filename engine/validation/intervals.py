"""Bounds and probabilities for a new sample, calibrated on cross-validated errors.

Errors grow with the grade and with the distance from samples, so they are divided by a scale that
is fitted to both. What remains is kept as it was found, skew included, and apart for low, middling
and high predictions: a low one can only be too low, and a high one has the longer tails.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from ..geostats.bounds import TAILS, LowestTies
from ..runtime.arrays import Flags, Floats

_RANKS = np.linspace(0, 1, 201)
_KNOTS = (0.1, 0.5, 0.9)
# Each knot borrows this many errors from the whole survey, which steadies a small one.
_BORROWED_ERRORS = 60
_REFITS = 5
# In samples' worth of evidence that errors are the same size everywhere.
_SHRINKAGE = 3.0


class HeldOut(NamedTuple):
    """Predictions of samples that the model never saw, and how far off its nearest sample was."""

    observed: Floats
    predicted: Floats
    distance: Floats

    @classmethod
    def joined(cls, parts: list[HeldOut]) -> HeldOut:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def subset(self, members: Flags) -> HeldOut:
        return HeldOut(*(column[members] for column in self))


class ErrorModel:
    def __init__(self, held_out: HeldOut, floor: float = -np.inf) -> None:
        self._floor = floor
        observed, predicted, distance = held_out
        self._ties = LowestTies.of(observed)
        self._levels = np.quantile(predicted, _RANKS)
        self._near, self._far = np.median(distance), distance.max()
        terms = self._terms(predicted, distance)
        self._centre = terms.mean(axis=0)
        self._slopes = _log_scale_slopes(terms - self._centre, np.abs(observed - predicted))
        scaled = (observed - predicted) / self._scale(predicted, distance)
        order = np.argsort(scaled)
        self._scaled = scaled[order]
        # The share of errors below each scaled error, among predictions near each knot.
        self._shares = []
        for nearness in self._nearness_to_knots(predicted[order]):
            weights = nearness + _BORROWED_ERRORS / len(scaled)
            self._shares.append(weights.cumsum() / (weights.sum() + 1))

    def bounds(self, predicted: Floats, distance: Floats) -> tuple[Floats, Floats]:
        at_knots = np.array([np.interp(TAILS, shares, self._scaled) for shares in self._shares])
        below, above = at_knots.T @ self._nearness_to_knots(predicted)
        scale = self._scale(predicted, distance)
        lower = np.maximum(predicted + np.minimum(below, 0) * scale, self._floor)
        return self._ties.reached_by(lower), predicted + np.maximum(above, 0) * scale

    def exceedance(self, predicted: Floats, distance: Floats, threshold: float) -> Floats:
        """The probability that a new sample would be above `threshold`."""
        if threshold < self._floor:
            return np.ones(len(predicted))
        needed = (threshold - predicted) / self._scale(predicted, distance)
        at_knots = [np.interp(needed, self._scaled, s, left=0, right=1) for s in self._shares]
        return np.clip(1 - np.sum(at_knots * self._nearness_to_knots(predicted), axis=0), 0, 1)

    def _scale(self, predicted: Floats, distance: Floats) -> Floats:
        return np.exp((self._terms(predicted, distance) - self._centre) @ self._slopes)

    def _terms(self, predicted: Floats, distance: Floats) -> Floats:
        """Beyond what was tested, the scale stays at its last tested value."""
        rank = np.interp(predicted, self._levels, _RANKS)
        low, high = self._levels[[1, -2]]
        level = np.clip(predicted, low, high)
        if low >= 0:  # errors in concentrations tend to be a share of the value
            level = np.log(level + (0.01 * high or 1.0))
        return np.column_stack([rank, level, np.log(np.minimum(distance, self._far) + self._near)])

    def _nearness_to_knots(self, predicted: Floats) -> Floats:
        """A row per knot. Each prediction's column adds up to 1."""
        rank = np.interp(predicted, self._levels, _RANKS)
        return np.array([np.interp(rank, _KNOTS, peak) for peak in np.eye(len(_KNOTS))])


def _log_scale_slopes(terms: Floats, sizes: Floats) -> Floats:
    """How the logarithm of an error's size rises with each centred term. The last is distance."""
    count = terms.shape[1]
    spread = np.where(np.ptp(terms, axis=0) > 0, terms.std(axis=0), 1.0)
    design = np.vstack([terms / spread, np.sqrt(_SHRINKAGE) * np.eye(count)])
    farther_is_never_surer = ([-np.inf] * (count - 1) + [0], np.inf)
    slopes = np.zeros(count)
    for _ in range(_REFITS):
        # An offset stops near-perfect predictions from steering the fit. It follows the scale.
        scale = np.exp(terms @ slopes)
        logs = np.log(sizes + scale * (0.5 * np.mean(sizes / scale) or 1.0))
        target = np.append(logs - logs.mean(), np.zeros(count))
        slopes = lsq_linear(design, target, farther_is_never_surer, "bvls").x / spread
    return slopes
