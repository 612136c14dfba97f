"""Classical regression kriging: a linear trend of the logarithms, plus its kriged residuals.

A forest needs many samples to follow a smooth, steady dependence on a covariate, and flattens it at
both ends. This follows it with few, which also helps on new ground.
"""

import numpy as np

from ..geostats.kriging import Kriging
from ..learners.ridge import Ridge
from ..runtime.arrays import Floats
from .points import Encoding, Points

# The shift keeps assays at the detection limit from lying far below the rest.
_SHIFT_IN_MEDIANS = 0.25


class LogLinear:
    """Values that go below zero are no concentrations, and keep their own scale."""

    def __init__(self, kriging: Kriging, samples: Points, values: Floats) -> None:
        self._encoding = Encoding(samples)
        features = self._encoding.covariate_features(samples)
        self._is_log = values.min() >= 0
        self._shift = _SHIFT_IN_MEDIANS * np.median(values[values > 0]) if self._is_log else 0.0
        scores = np.log(values + self._shift) if self._is_log else values
        self._score_range = scores.min(), scores.max()
        self._ridge = Ridge(features, scores) if features.shape[1] else None
        trend = self._ridge.cross_fitted() if self._ridge else np.zeros(len(values))
        self._kriging = kriging.fit_distinct(samples.coordinates, scores - trend)
        left_out = np.clip(trend + self._kriging.leave_one_out().estimate, *self._score_range)
        # What comes back from logarithms is a median. This makes it a mean.
        self._to_mean = (
            np.mean(values + self._shift) / np.exp(left_out).mean() if self._is_log else 1.0
        )
        self.cross_fitted = self._back(left_out)

    def predict(self, points: Points) -> Floats:
        trend = (
            self._ridge.predict(self._encoding.covariate_features(points)) if self._ridge else 0.0
        )
        residual = self._kriging.predict(points.coordinates, with_variance=False).estimate
        return self._back(np.clip(trend + residual, *self._score_range))

    def _back(self, scores: Floats) -> Floats:
        return self._to_mean * np.exp(scores) - self._shift if self._is_log else scores
