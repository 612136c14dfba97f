"""Transforms that tame skewed assays, and the way back to a mean in the original unit."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import ndtri

from ..errors import InputError
from ..runtime.arrays import Floats
from .declustering import declustering_weights
from .solvers.system import Kriged

_GREATEST_LOG = 200.0
_QUADRATURE_POINTS = np.linspace(-4.5, 4.5, 61)
_QUADRATURE_WEIGHTS = (
    np.exp(-(_QUADRATURE_POINTS**2) / 2) / np.exp(-(_QUADRATURE_POINTS**2) / 2).sum()
)


class Transform(Protocol):
    def forward(self, values: Floats) -> Floats: ...

    def values_at(self, scores: Floats) -> Floats: ...

    def back(self, kriged: Kriged) -> Kriged:
        """The mean and variance, in the original unit, of a normal variable on this scale."""
        ...

    def describe(self, name: str) -> str: ...


class Unchanged:
    def forward(self, values: Floats) -> Floats:
        return values

    def values_at(self, scores: Floats) -> Floats:
        return scores

    def back(self, kriged: Kriged) -> Kriged:
        return kriged

    def describe(self, name: str) -> str:
        return name


class SquareRoot:
    def forward(self, values: Floats) -> Floats:
        return np.sqrt(values)

    def values_at(self, scores: Floats) -> Floats:
        return scores.clip(0) ** 2

    def back(self, kriged: Kriged) -> Kriged:
        median, variance = self.values_at(kriged.estimate), kriged.variance
        return Kriged(median + variance, 4 * median * variance + 2 * variance**2)

    def describe(self, name: str) -> str:
        return f"square roots of {name}"


@dataclass(frozen=True)
class Logarithm:
    """The natural logarithm of the value plus `shift`, which makes room for zeros."""

    shift: float

    def forward(self, values: Floats) -> Floats:
        return np.log(values + self.shift)

    def values_at(self, scores: Floats) -> Floats:
        return np.exp(scores.clip(max=_GREATEST_LOG)) - self.shift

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

    def score_to_exceed(self, threshold: float) -> float:
        """No value lies beyond the samples' range."""
        if threshold >= self.values[-1]:
            return np.inf
        return float(np.interp(threshold, self.values, self.scores, left=-np.inf))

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


def fit_transform(name: str, coordinates: Floats, values: Floats) -> Transform:
    """Normal scores are declustered."""
    if name in ("log", "square root") and values.min() < 0:
        raise InputError(
            f"The {name} transform needs values of zero or more, and the least is "
            f"{values.min():g}. Use the normal-score transform."
        )
    match name:
        case "none":
            return Unchanged()
        case "square root":
            return SquareRoot()
        case "log":
            return Logarithm(float(values[values > 0].min()) / 2 if values.min() == 0 else 0.0)
        case "normal score":
            return NormalScores.of(values, declustering_weights(coordinates))
    raise InputError(f"'{name}' is no transform. Use none, log, square root or normal score.")
