"""The area of applicability (Meyer and Pebesma 2021): where the cross-validated error holds.

A place is inside it when, in standardised and importance-weighted predictors, it is no farther
from its nearest sample than held-out samples usually were from theirs.
"""

import numpy as np

from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.compiled import compiled

_MOST_SAMPLES = 5000


class Applicability:
    """`predictors` are standardised; those marked `is_class` hold whole class numbers."""

    def __init__(
        self, predictors: Floats, is_class: Flags, weights: Floats, folds: Integers
    ) -> None:
        # The weightiest columns come first, so that a hopeless sample is given up on early.
        self._order = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        # Two classes differ as their one-hot codes would, whatever their numbers.
        self._weights = np.where(is_class, np.sqrt(2), 1.0)[self._order] * weights[self._order]
        self._caps = np.where(is_class[self._order], self._weights**2, np.inf)
        kept = np.random.default_rng(0).permutation(len(folds))[:_MOST_SAMPLES]
        self._samples, folds = self._weighted(predictors[kept]), folds[kept]
        squares = [
            _nearest_squares(
                self._samples[folds == fold], self._samples[folds != fold], self._caps, 0.0, np.inf
            )
            for fold in np.unique(folds)
        ]
        first, third = np.quantile(np.sqrt(np.concatenate(squares)), [0.25, 0.75])
        self.threshold = float(third + 1.5 * (third - first))

    def covers(self, predictors: Floats) -> Flags:
        limit = self.threshold**2
        beyond = float(np.nextafter(limit, np.inf))
        points = self._weighted(predictors)
        return _nearest_squares(points, self._samples, self._caps, limit, beyond) <= limit

    def _weighted(self, predictors: Floats) -> Floats:
        return np.ascontiguousarray(predictors[:, self._order] * self._weights)


@compiled
def _nearest_squares(
    points: Floats, samples: Floats, caps: Floats, near_enough: float, at_most: float
) -> Floats:
    """Squared distances to the nearest sample, or to the first found that is `near_enough`."""
    squares = np.empty(len(points))
    best = 0
    for point in range(len(points)):
        least, sample = at_most, best  # the last point's sample usually serves this one too
        for _ in range(len(samples)):
            square = 0.0
            for column in range(len(caps)):
                square += min((points[point, column] - samples[sample, column]) ** 2, caps[column])
                if square >= least:
                    break
            if square < least:
                least, best = square, sample
                if least <= near_enough:
                    break
            sample = sample + 1 if sample + 1 < len(samples) else 0
        squares[point] = least
    return squares
