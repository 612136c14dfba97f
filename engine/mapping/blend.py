"""The Automatic model."""

import numpy as np

from ..arrays import Floats
from ..geostats.declustering import declustering_weights
from ..geostats.interpolation import lowest_estimate
from ..geostats.kriging import Kriging
from ..geostats.sites import means_of_the_others
from ..geostats.transforms import normal_scores
from ..geostats.variogram_fit import fit_variogram
from ..learners.mixing import convex_weights
from ..model_names import MEAN, MODELS
from .fitted_model import FittedModel
from .log_linear import LogLinear
from .points import Points
from .trend import Trend

_LOG_LINEAR = "Log-linear trend + ordinary kriging"
_UNLOCATED = "Random forest on the covariates alone + ordinary kriging"
# With few samples, splits on location starve those on covariates, so a forest without them helps.
# With more, it gets no weight and would only cost time.
_SMALL_SURVEY = 700


def fit_blend(samples: Points, values: Floats, seed: int) -> FittedModel:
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

    forest, log_linear = Trend(None, samples, values, seed), LogLinear(model, samples, values)
    hybrids = {MODELS["RF-OK"]: forest}
    if samples.covariates and len(values) <= _SMALL_SURVEY:
        hybrids[_UNLOCATED] = Trend(None, samples, values, seed, located=False)
    members = {
        MODELS[MEAN]: means_of_the_others(values),
        MODELS["RF"]: forest.cross_fitted,
        MODELS["OK"]: with_kriged_residuals(np.zeros(len(values))),
        **{name: with_kriged_residuals(trend.cross_fitted) for name, trend in hybrids.items()},
        _LOG_LINEAR: log_linear.cross_fitted,
    }
    predictions = np.column_stack(list(members.values()))
    # The map is judged by area, so a crowd of follow-up samples counts for its area alone.
    emphasis = np.sqrt(declustering_weights(places)) / values.std()
    weights = convex_weights((predictions - values[:, None]) * emphasis[:, None])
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
        mean_share=share[MODELS[MEAN]],
        interpolator=model.fit_distinct(places, to_krige),
        other_shares=tuple((share[name], other) for name, other in others.items() if share[name]),
        variogram_fit=variogram_fit,
        blend_weights=share,
    )
