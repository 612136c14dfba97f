"""Transforms that tame skewed assays, and the way back to a mean in the original unit."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import ndtri

from ..arrays import Floats
from ..errors import InputError
from .declustering import declustering_weights
from .system import Kriged

_QUADRATURE_POINTS = np.linspace(-4.5, 4.5, 61)
_QUADRATURE_WEIGHTS = (
    np.exp(-(_QUADRATURE_POINTS**2) / 2) / np.exp(-(_QUADRATURE_POINTS**2) / 2).sum()
)


class Transform(Protocol):
    def forward(self, values: Floats) -> Floats: ...

    def back(self, kriged: Kriged) -> Kriged:
        """The mean and variance, in the original unit, of a normal variable on this scale."""
        ...

    def describe(self, name: str) -> str: ...


@dataclass(frozen=True)
class Logarithm:
    """The natural logarithm of the value plus `shift`, which makes room for zeros."""

    shift: float

    @classmethod
    def of(cls, values: Floats) -> Logarithm:
        if values.min() < 0:
            raise InputError(
                f"The log transform needs values of zero or more, and the least is "
                f"{values.min():g}. Use the normal-score transform."
            )
        return cls(float(values[values > 0].min()) / 2 if values.min() == 0 else 0.0)

    def forward(self, values: Floats) -> Floats:
        return np.log(values + self.shift)

    def back(self, kriged: Kriged) -> Kriged:
        mean = np.exp(kriged.estimate + kriged.variance / 2)
        return Kriged(mean - self.shift, mean**2 * np.expm1(kriged.variance))

    def describe(self, name: str) -> str:
        return f"ln({name} + {self.shift:g})" if self.shift else f"ln({name})"


@dataclass(frozen=True)
class NormalScores:
    """Each distinct value's quantile in a standard normal. Equal values share a score."""

    values: Floats
    scores: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats | None = None) -> NormalScores:
        distinct, position = np.unique(values, return_inverse=True)
        shares = np.bincount(position, weights)
        return cls(distinct, ndtri((shares.cumsum() - shares / 2) / shares.sum()))

    def forward(self, values: Floats) -> Floats:
        return np.interp(values, self.values, self.scores)

    def values_at(self, scores: Floats) -> Floats:
        return np.interp(scores, self.scores, self.values)

    def back(self, kriged: Kriged) -> Kriged:
        deviation = np.sqrt(kriged.variance)
        median = self.values_at(kriged.estimate)
        first, second = np.zeros((2, len(median)))
        for point, weight in zip(_QUADRATURE_POINTS, _QUADRATURE_WEIGHTS, strict=True):
            excess = self.values_at(kriged.estimate + point * deviation) - median
            first += weight * excess
            second += weight * excess**2
        return Kriged(median + first, np.maximum(second - first**2, 0.0))

    def describe(self, name: str) -> str:
        return f"normal scores of {name}"


def normal_scores(values: Floats) -> Floats:
    return NormalScores.of(values).forward(values)


def fit_transform(name: str, coordinates: Floats, values: Floats) -> Transform | None:
    """`name` is "none", "log" or "normal score". The scores are declustered."""
    if name == "none":
        return None
    if name == "log":
        return Logarithm.of(values)
    if name == "normal score":
        return NormalScores.of(values, declustering_weights(coordinates))
    raise InputError(f"'{name}' is no transform. Use none, log or normal score.")


def unbiased_variance_factor(transform: Transform, values: Floats, left_out: Kriged) -> float:
    """What to multiply kriging variances by, so that back-transformed means are not biased.

    The way back assumes normal errors. Where they aren't, as when many assays sit at the detection
    limit, it can miss the mean several times over. The factor is 1 unless leave-one-out estimates
    show such a bias, and otherwise the one that removes it.
    """

    def errors(factor: float) -> Floats:
        scaled = Kriged(left_out.estimate, factor * left_out.variance)
        return transform.back(scaled).estimate - values

    plain = errors(1.0)
    if abs(plain.mean()) <= 2 * errors(0.0).std() / math.sqrt(len(values)):
        return 1.0
    factors = np.linspace(0.02, 1, 50) if plain.mean() > 0 else np.linspace(1, 2, 21)
    return float(min(factors, key=lambda factor: abs(errors(factor).mean())))
