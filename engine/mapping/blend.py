"""The Automatic model."""

import numpy as np

from ..geostats.declustering import declustering_weights
from ..geostats.interpolation import lowest_estimate
from ..geostats.kriging import Kriging
from ..geostats.sites import means_of_the_others
from ..geostats.transforms import normal_scores
from ..geostats.variogram_fit import fit_variogram
from ..learners.mixing import convex_weights
from ..runtime.arrays import Floats
from .fitted_model import FittedModel
from .log_linear import LogLinear
from .model_names import MEAN, MODELS
from .points import Points
from .trend import Trend

_LOG_LINEAR = "Log-linear trend + ordinary kriging"


def fit_blend(samples: Points, draws: Floats, seed: int) -> FittedModel:
    """The mix of models that best predicts each sample from the others.

    They share one variogram. Mixing kriging and a forest's hybrid is then kriging with the forest
    as an external drift whose slope can't leave 0 to 1, and needs one pass over the map. `draws`
    are rows of equally likely values, which differ where samples are censored.
    """
    places, values = samples.coordinates, draws.mean(axis=0)
    # Estimates depend on the variogram's shape alone, which ranks give more surely than assays.
    variogram_fit = fit_variogram(places, normal_scores(draws[0]))
    model = Kriging(variogram_fit.variogram)

    def with_kriged_residuals(trend: Floats) -> Floats:
        return trend + model.fit_distinct(places, values - trend).leave_one_out().estimate

    log_linear, forest = LogLinear(model, samples, values), None
    members = {
        MODELS[MEAN]: means_of_the_others(values),
        MODELS["OK"]: with_kriged_residuals(np.zeros(len(values))),
        _LOG_LINEAR: log_linear.cross_fitted,
    }
    if samples.fields:
        forest = Trend(None, samples, values, seed)
        members[MODELS["RF"]] = forest.cross_fitted
        members[MODELS["RF-OK"]] = with_kriged_residuals(forest.cross_fitted)
    predictions = np.column_stack(list(members.values()))
    # The map is judged by area, so a crowd of follow-up samples counts for its area alone.
    emphasis = np.sqrt(declustering_weights(places)) / values.std()
    weights = convex_weights((predictions - values[:, None]) * emphasis[:, None])
    share = dict(zip(members, weights.tolist(), strict=True))

    hybrid_share = share.get(MODELS["RF-OK"], 0.0)
    to_krige = share[MODELS["OK"]] * values
    if forest:
        to_krige += hybrid_share * (values - forest.cross_fitted)
    floor = lowest_estimate(values)
    return FittedModel(
        np.maximum(predictions @ weights, floor),
        float(values.mean()),
        floor,
        forest,
        trend_share=share.get(MODELS["RF"], 0.0) + hybrid_share,
        mean_share=share[MODELS[MEAN]],
        interpolator=model.fit_distinct(places, to_krige),
        log_linear=log_linear,
        log_linear_share=share[_LOG_LINEAR],
        variogram_fit=variogram_fit,
        blend_weights=share,
    )
