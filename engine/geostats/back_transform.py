"""From kriged scores to means and bounds in the assays' unit."""

from statistics import NormalDist
from typing import Protocol

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.special import ndtri

from ..runtime.arrays import Floats
from .bounds import COVERAGE, TAILS, Bounds, LowestTies
from .solvers.system import Kriged
from .transforms import NormalScores, Transform

_REACH = NormalDist().inv_cdf(TAILS[1])
_SHARES = (np.arange(100) + 0.5) / 100
# The tables have a row for each level, and a column for each multiple of the usual error.
_ROWS, _DEVIATIONS = 57, np.append(0, np.geomspace(0.1, 30, 31))
# A level is a normal score among the samples. Beyond this one, too few estimates were tested.
_STEADY_LEVEL = 1.5
# In samples' worth of evidence that errors are the same size at every level.
_SHRINKAGE = 10
_STEP_FACTORS = (0.5, 1.5)
# Of the assays' range. A smooth variogram can carry a slope far beyond the highest sample.
_OVERSHOOT = 0.25


class BackTransform(Protocol):
    def back(self, kriged: Kriged) -> Kriged: ...

    def bounds(self, kriged: Kriged) -> Bounds: ...


class Textbook:
    """Errors are normal on the transformed scale, with `factor` times the kriging variance.

    Where they aren't, as when many assays sit at the detection limit, the mean can be missed
    several times over. The factor is 1 unless leave-one-out estimates show such a bias, and
    otherwise the one that removes it.
    """

    def __init__(self, transform: Transform, factor: float = 1.0) -> None:
        self._transform, self.factor = transform, factor

    @classmethod
    def unbiased(cls, transform: Transform, values: Floats, left_out: Kriged) -> Textbook:
        def errors(factor: float) -> Floats:
            return cls(transform, factor).back(left_out).estimate - values

        plain = errors(1.0)
        if abs(plain.mean()) <= 2 * errors(0.0).std() / len(values) ** 0.5:
            return cls(transform)
        factors = np.linspace(0.02, 1, 50) if plain.mean() > 0 else np.linspace(1, 2, 21)
        return cls(transform, float(min(factors, key=lambda factor: abs(errors(factor).mean()))))

    def back(self, kriged: Kriged) -> Kriged:
        return self._transform.back(Kriged(kriged.estimate, self.factor * kriged.variance))

    def bounds(self, kriged: Kriged) -> Bounds:
        reach = _REACH * np.sqrt(kriged.variance)
        return Bounds(*map(self._transform.values_at, kriged.estimate + [-reach, reach]))


class Calibrated:
    """Errors are like those of samples left out in turn, whose bias and size follow the level.

    The variance is that of a normal error with the same 90% range, since a skewed error's own is
    all but decided by its rarest values.
    """

    def __init__(self, transform: Transform, scores: Floats, left_out: Kriged) -> None:
        self._transform = transform
        deviation = np.sqrt(left_out.variance)
        self._deviations = _DEVIATIONS * np.median(deviation)
        scale = NormalScores.of(scores)
        rows = np.linspace(scale.scores[0], scale.scores[-1], _ROWS)
        self._knots, levels = scale.values_at(rows), scale.forward(left_out.estimate)
        errors = _errors_by_level((scores - left_out.estimate) / deviation, levels, rows)
        possible = transform.values_at(
            self._knots[:, None, None] + self._deviations[:, None] * errors[:, None]
        )
        # Far from samples, a logarithm's errors would reach values that no assay comes near.
        least, most = transform.values_at(np.array([scores.min(), scores.max()]))
        possible = np.minimum(possible, 2 * most - least)
        self._ties = LowestTies.of(transform.values_at(scores))
        self._ceiling = most + _OVERSHOOT * (most - least)
        mean, median = possible.mean(axis=-1), transform.values_at(self._knots)[:, None]
        # As steps from the median, which vanish at a sample, so that the map honours it.
        self._mean = mean - median
        self._bounds = np.quantile(possible, TAILS, axis=-1, method="hazen") - median
        self._error = np.quantile(np.abs(possible - mean[..., None]), COVERAGE, axis=-1) / _REACH
        # With a very long tail, small flaws in the errors' shape move the mean. This takes it back.
        needed = np.mean(transform.values_at(scores) - transform.values_at(left_out.estimate))
        given = self._look_up(left_out, self._mean)[0].mean()
        self._mean *= np.clip(needed / (given or 1), *_STEP_FACTORS)

    def back(self, kriged: Kriged) -> Kriged:
        step, error = self._look_up(kriged, self._mean, self._error)
        median = self._transform.values_at(kriged.estimate)
        return Kriged(np.minimum(median + step, self._ceiling), error**2)

    def bounds(self, kriged: Kriged) -> Bounds:
        steps = self._look_up(kriged, *self._bounds)
        lower, upper = self._transform.values_at(kriged.estimate) + steps
        return Bounds(self._ties.reached_by(lower), upper)

    def _look_up(self, kriged: Kriged, *tables: Floats) -> list[Floats]:
        rows = np.interp(kriged.estimate, self._knots, np.arange(_ROWS))
        columns = np.interp(np.sqrt(kriged.variance), self._deviations, np.arange(len(_DEVIATIONS)))
        return [map_coordinates(each, (rows, columns), order=1, mode="nearest") for each in tables]


def _errors_by_level(errors: Floats, levels: Floats, rows: Floats) -> Floats:
    """Equally likely standardised errors, for each level among `rows`."""
    count, centre = len(errors), levels.clip(-_STEADY_LEVEL, _STEADY_LEVEL).mean()
    levels, rows = (each.clip(-_STEADY_LEVEL, _STEADY_LEVEL) - centre for each in (levels, rows))

    def slope(of: Floats) -> float:
        return float(levels @ of / (levels @ levels + _SHRINKAGE))

    bias, tilt = errors.mean(), slope(errors)
    errors = errors - bias - tilt * levels
    growth = slope(np.abs(errors) / (np.abs(errors).mean() or 1))
    errors = errors / np.exp(growth * levels)
    # A few samples can't show the shape of their errors, so normal ones fill in.
    shape = count * np.quantile(errors, _SHARES) + _SHRINKAGE * errors.std() * ndtri(_SHARES)
    shape = (shape - shape.mean()) * errors.std() / (shape.std() or 1)
    return (bias + tilt * rows)[:, None] + np.exp(growth * rows)[:, None] * shape
