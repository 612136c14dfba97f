"""The models of regression kriging. Each is a share of a trend, plus a kriged field."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from ..arrays import Floats
from ..errors import InputError
from ..geostats.declustering import declustering_weights
from ..geostats.interpolation import lowest_estimate
from ..geostats.kriging import FittedKriging, Kriging
from ..geostats.transforms import normal_scores
from ..geostats.variogram_fit import VariogramFit, fit_variogram
from ..learners.forest import Forest
from ..limits import MIN_VARIOGRAM_SAMPLES
from ..model_names import AUTOMATIC, MODELS
from .log_linear import LogLinear
from .points import Encoding, Points

_MEAN, _LOG_LINEAR = "Mean", "Log-linear trend + ordinary kriging"
_UNLOCATED = "Random forest on the covariates alone + ordinary kriging"
# With few samples, splits on location starve those on covariates, so a forest without them helps.
# With more, it gets no weight and would only cost time.
_SMALL_SURVEY = 700


class Prediction(NamedTuple):
    estimate: Floats
    trend: Floats


class Trend:
    """A forest on the encoded points."""

    def __init__(self, samples: Points, values: Floats, seed: int, located: bool = True) -> None:
        self._encoding = Encoding(samples)
        self._features = self._encoding.features if located else self._encoding.covariate_features
        self._forest = Forest(self._features(samples), values, seed)
        # Residuals from spatial folds would hold again the local signal that the forest has
        # already absorbed, and the map would overshoot. Out-of-bag ones don't.
        self.cross_fitted = self._forest.cross_fitted()

    def predict(self, points: Points) -> Floats:
        return self._forest.predict(self._features(points))

    def importances(self) -> Floats:
        """For location, then each covariate."""
        return self._forest.importances(self._encoding.feature_groups())


@dataclass(frozen=True)
class FittedModel:
    cross_fitted: Floats  # each sample's estimate from the others
    mean: float
    floor: float
    trend: Trend | None = None
    trend_share: float = 0.0
    mean_share: float = 0.0
    kriging: FittedKriging | None = None
    other_shares: tuple[tuple[float, Trend | LogLinear], ...] = ()
    variogram_fit: VariogramFit | None = None
    blend_weights: dict[str, float] = field(default_factory=dict)

    def predict(self, points: Points) -> Prediction:
        trend = self.trend.predict(points) if self.trend else np.full(len(points), self.mean)
        estimate = self.trend_share * trend + self.mean_share * self.mean
        if self.kriging:
            estimate += self.kriging.predict(points.coordinates, with_variance=False).estimate
        for share, other in self.other_shares:
            estimate += share * other.predict(points)
        return Prediction(np.maximum(estimate, self.floor), trend)


def fit_model(name: str, samples: Points, values: Floats, seed: int) -> FittedModel:
    """Fit one of `MODELS` to samples at distinct places."""
    if name not in MODELS:
        raise InputError(f"'{name}' is no model. Use one of {', '.join(MODELS)}.")
    mean, floor = float(values.mean()), lowest_estimate(values)
    # A fold can hold nearly all the samples, or every assay that is above detection.
    if np.ptp(values) == 0 or len(values) < MIN_VARIOGRAM_SAMPLES:
        return FittedModel(values, mean, floor, mean_share=1.0)
    if name == AUTOMATIC:
        return _blend(samples, values, seed)
    parts = name.split("-")
    trend = Trend(samples, values, seed) if "RF" in parts else None
    cross_fitted = trend.cross_fitted if trend else np.zeros(len(values))
    kriging = variogram_fit = None
    if parts[-1] in ("OK", "UK"):
        residuals, linear_drift = values - cross_fitted, parts[-1] == "UK"
        variogram_fit = fit_variogram(samples.coordinates, residuals, linear_drift=linear_drift)
        model = Kriging(variogram_fit.variogram, linear_drift=linear_drift)
        kriging = model.fit_distinct(samples.coordinates, residuals)
        cross_fitted = cross_fitted + kriging.leave_one_out().estimate
    return FittedModel(
        np.maximum(cross_fitted, floor),
        mean,
        floor,
        trend,
        trend_share=float(trend is not None),
        kriging=kriging,
        variogram_fit=variogram_fit,
    )


def _blend(samples: Points, values: Floats, seed: int) -> FittedModel:
    """The mix of models that best predicts each sample from the others.

    They share one variogram. Mixing kriging and a forest's hybrid is then kriging with the forest
    as an external drift whose slope can't leave 0 to 1, and needs one pass over the map.
    """
    places = samples.coordinates
    # Estimates depend on the variogram's shape alone, which ranks give more surely than assays.
    variogram_fit = fit_variogram(places, normal_scores(values))
    model = Kriging(variogram_fit.variogram)

    def with_kriged_residuals(trend: Floats) -> Floats:
        return trend + model.fit_distinct(places, values - trend).leave_one_out().estimate

    forest, log_linear = Trend(samples, values, seed), LogLinear(model, samples, values)
    hybrids = {MODELS["RF-OK"]: forest}
    if samples.covariates and len(values) <= _SMALL_SURVEY:
        hybrids[_UNLOCATED] = Trend(samples, values, seed, located=False)
    members = {
        _MEAN: (values.sum() - values) / (len(values) - 1),
        MODELS["RF"]: forest.cross_fitted,
        MODELS["OK"]: with_kriged_residuals(np.zeros(len(values))),
        **{name: with_kriged_residuals(trend.cross_fitted) for name, trend in hybrids.items()},
        _LOG_LINEAR: log_linear.cross_fitted,
    }
    predictions = np.column_stack(list(members.values()))
    # The map is judged by area, so a crowd of follow-up samples counts for its area alone.
    emphasis = np.sqrt(declustering_weights(places)) / values.std()
    weights = _convex_weights((predictions - values[:, None]) * emphasis[:, None])
    share = dict(zip(members, weights.tolist(), strict=True))

    to_krige = share[MODELS["OK"]] * values
    for name, trend in hybrids.items():
        to_krige = to_krige + share[name] * (values - trend.cross_fitted)
    others: dict[str, Trend | LogLinear] = {**hybrids, _LOG_LINEAR: log_linear}
    del others[MODELS["RF-OK"]]
    floor = lowest_estimate(values)
    return FittedModel(
        np.maximum(predictions @ weights, floor),
        float(values.mean()),
        floor,
        forest,
        trend_share=share[MODELS["RF"]] + share[MODELS["RF-OK"]],
        mean_share=share[_MEAN],
        kriging=model.fit_distinct(places, to_krige),
        other_shares=tuple((share[name], other) for name, other in others.items() if share[name]),
        variogram_fit=variogram_fit,
        blend_weights=share,
    )


def _convex_weights(errors: Floats) -> Floats:
    """The weights, none negative and adding up to 1, under which the mixed errors are least."""
    # Only the length of the answer depends on the extra row, so scaling it gives the exact optimum.
    system = np.vstack([errors, np.ones(errors.shape[1])])
    weights = nnls(system, np.append(np.zeros(len(errors)), 1.0))[0]
    return weights / weights.sum()
