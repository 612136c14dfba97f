"""Bounds and probabilities for a new sample, calibrated on cross-validated errors.

Errors grow with the grade and with the distance from samples, so they are divided by a scale that
is fitted to both. What remains is kept as it was found, skew included.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from ..arrays import Flags, Floats

COVERAGE = 0.9
_QUANTILES = np.linspace(0, 1, 201)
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
        self._levels = np.quantile(held_out.predicted, _QUANTILES)
        self._near, self._far = np.median(held_out.distance), held_out.distance.max()
        errors = held_out.observed - held_out.predicted
        terms = self._terms(held_out.predicted, held_out.distance)
        self._centre = terms.mean(axis=0)
        # The offset stops a few near-perfect predictions from steering the fit.
        log_sizes = np.log(np.abs(errors) + (0.25 * np.abs(errors).mean() or 1.0))
        spread = np.where(np.ptp(terms, axis=0) > 0, terms.std(axis=0), 1.0)
        count = terms.shape[1]
        slopes = lsq_linear(
            np.vstack([(terms - self._centre) / spread, np.sqrt(_SHRINKAGE) * np.eye(count)]),
            np.concatenate([log_sizes - log_sizes.mean(), np.zeros(count)]),
            bounds=([-np.inf] * (count - 1) + [0], np.inf),  # farther is never surer
            method="bvls",
        ).x
        self._slopes = slopes / spread
        self._scaled = np.sort(errors / self._scale(held_out.predicted, held_out.distance))
        self._shares = np.arange(1, len(errors) + 1) / (len(errors) + 1)

    def bounds(self, predicted: Floats, distance: Floats) -> tuple[Floats, Floats]:
        tail = (1 - COVERAGE) / 2
        below, above = np.interp([tail, 1 - tail], self._shares, self._scaled)
        scale = self._scale(predicted, distance)
        lower = np.maximum(predicted + min(below, 0) * scale, self._floor)
        return lower, predicted + max(above, 0) * scale

    def exceedance(self, predicted: Floats, distance: Floats, threshold: float) -> Floats:
        """The probability that a new sample would be above `threshold`."""
        if threshold < self._floor:
            return np.ones(len(predicted))
        needed = (threshold - predicted) / self._scale(predicted, distance)
        return 1 - np.interp(needed, self._scaled, self._shares, left=0, right=1)

    def _scale(self, predicted: Floats, distance: Floats) -> Floats:
        return np.exp((self._terms(predicted, distance) - self._centre) @ self._slopes)

    def _terms(self, predicted: Floats, distance: Floats) -> Floats:
        """Beyond what was tested, the scale stays at its last tested value."""
        rank = np.interp(predicted, self._levels, _QUANTILES)
        level = np.clip(predicted, self._levels[0], self._levels[-2])
        return np.column_stack([rank, level, np.log(np.minimum(distance, self._far) + self._near)])
