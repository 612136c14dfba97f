"""A fitted model: a share of a trend, plus an interpolated field."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from ..geostats.solvers.system import Kriged
from ..geostats.variogram_fit import VariogramFit
from ..runtime.arrays import Floats
from .log_linear import LogLinear
from .points import Points
from .trend import Trend


class Interpolator(Protocol):
    def predict(self, coordinates: Floats, *, with_variance: bool = True) -> Kriged: ...

    def leave_one_out(self) -> Kriged: ...


class Prediction(NamedTuple):
    estimate: Floats
    trend: Floats


@dataclass(frozen=True)
class FittedModel:
    cross_fitted: Floats  # each sample's estimate from the others
    mean: float
    floor: float
    trend: Trend | None = None
    trend_share: float = 0.0
    mean_share: float = 0.0
    interpolator: Interpolator | None = None
    log_linear: LogLinear | None = None
    log_linear_share: float = 0.0
    variogram_fit: VariogramFit | None = None
    blend_weights: dict[str, float] = field(default_factory=dict)

    def predict(self, points: Points, trend: Floats | None = None) -> Prediction:
        """Models that share a trend can pass on its prediction."""
        if trend is None:
            trend = self.trend.predict(points) if self.trend else np.full(len(points), self.mean)
        estimate = self.trend_share * trend + self.mean_share * self.mean
        if self.interpolator:
            estimate += self.interpolator.predict(points.coordinates, with_variance=False).estimate
        if self.log_linear and self.log_linear_share:
            estimate += self.log_linear_share * self.log_linear.predict(points)
        return Prediction(np.maximum(estimate, self.floor), trend)
