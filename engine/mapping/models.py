"""Fits models by name, under either protocol."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..geostats.censoring import draw_censored
from ..geostats.drift import spans_a_plane
from ..geostats.interpolation import lowest_estimate
from ..geostats.inverse_distance import InverseDistance
from ..geostats.kriging import Kriging
from ..geostats.outliers import cap_outliers
from ..geostats.sites import means_of_the_others
from ..geostats.variogram_fit import VariogramFit, fit_variogram
from ..learners.backbones import missing_library
from ..runtime import limits
from ..runtime.arrays import Floats
from .blend import fit_blend
from .fitted_model import FittedModel, Interpolator, Prediction
from .helpers import fill_from_helpers
from .model_names import (
    AUTOMATIC,
    INVERSE_DISTANCE,
    MEAN,
    MODELS,
    backbone_of,
    kriging_of,
    uses_patches,
)
from .points import Points
from .protocols import RECOMMENDED, MapProtocol
from .trend import Trend


def obstacle(name: str, samples: Points) -> str | None:
    """Why the model can't be fitted here, if it can't."""
    if name not in MODELS:
        return f"it is none of {', '.join(MODELS)}"
    if library := missing_library(backbone_of(name)):
        return f"the library {library} isn't installed"
    if uses_patches(name) and samples.patches is None:
        return "it reads patches of covariates, and none were given"
    return None


def require_fit_for(names: Sequence[str], samples: Points, protocol: MapProtocol) -> None:
    for name in names:
        if reason := obstacle(name, samples):
            raise InputError(f"The model '{name}' can't be used: {reason}.")
    remedy = "The paper's libraries hold every pair in memory: use the Recommended protocol."
    limits.refuse_above(protocol.most_samples, len(samples), "samples", remedy)


def families(names: Sequence[str]) -> list[list[str]]:
    """The models, grouped by the backbone that they share."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(backbone_of(name) or name, []).append(name)
    return list(groups.values())


def fit_model(
    name: str, samples: Points, values: Floats, seed: int, protocol: MapProtocol = RECOMMENDED
) -> FittedModel:
    """Fit one of `MODELS` to samples at distinct places."""
    return fit_family([name], samples, values, seed, protocol)[name]


def fit_family(
    names: Sequence[str],
    samples: Points,
    values: Floats,
    seed: int,
    protocol: MapProtocol = RECOMMENDED,
) -> dict[str, FittedModel]:
    """Fit one of the `families`. Its backbone is tuned and fitted once.

    Values that are NaN are first estimated from the samples' further variables.
    """
    require_fit_for(names, samples, protocol)
    if np.isnan(values).any():
        samples, values = _with_helpers(samples, values)
    mean, floor = float(values.mean()), lowest_estimate(values)
    # A fold can hold nearly all the samples, or every assay that is above detection.
    if MEAN in names or np.ptp(values) == 0 or len(values) < limits.MIN_VARIOGRAM_SAMPLES:
        left_out = means_of_the_others(values)
        return dict.fromkeys(names, FittedModel(left_out, mean, floor, mean_share=1.0))
    places = samples.coordinates
    if AUTOMATIC in names:
        draws = draw_censored(places, cap_outliers(places, values), samples.censored)
        return {AUTOMATIC: fit_blend(samples, draws, seed)}
    if protocol.draws_censored:
        values = draw_censored(places, values, samples.censored).mean(axis=0)
    alone = FittedModel(np.zeros(len(values)), mean, floor)
    if backbone := backbone_of(names[0]):
        trend = Trend(backbone, samples, values, seed, protocol)
        alone = replace(alone, cross_fitted=trend.cross_fitted, trend=trend, trend_share=1.0)
    residuals, models = values - alone.cross_fitted, {}
    for name in names:
        interpolator, variogram_fit = _interpolator(name, places, residuals, protocol)
        added = interpolator.leave_one_out().estimate if interpolator else 0.0
        models[name] = replace(
            alone,
            cross_fitted=np.maximum(alone.cross_fitted + added, floor),
            interpolator=interpolator,
            variogram_fit=variogram_fit,
        )
    return models


def _with_helpers(samples: Points, values: Floats) -> tuple[Points, Floats]:
    known = ~np.isnan(values)
    if known.sum() >= limits.MIN_VARIOGRAM_SAMPLES and np.ptp(values[known]):
        return samples, fill_from_helpers(samples, values).estimate
    return samples, np.where(known, values, values[known].mean() if known.any() else 0)


def predict_family(models: dict[str, FittedModel], points: Points) -> dict[str, Prediction]:
    predictions, trend = {}, None
    for name, model in models.items():
        predictions[name] = model.predict(points, trend)
        trend = predictions[name].trend
    return predictions


def _interpolator(
    name: str, places: Floats, residuals: Floats, protocol: MapProtocol
) -> tuple[Interpolator | None, VariogramFit | None]:
    if name == INVERSE_DISTANCE:
        return InverseDistance(places, residuals), None
    if not kriging_of(name) or np.ptp(residuals) <= 1e-9 * np.abs(residuals).max():
        return None, None
    # Samples on one line, as a fold may leave, have no plane to fit.
    universal = kriging_of(name) == "UK" and spans_a_plane(places)
    if protocol.uses_pykrige:
        from ..geostats.published import PublishedKriging, published_variogram

        fit = published_variogram(places, residuals)
        return PublishedKriging(fit.variogram, places, residuals, universal), fit
    fit = fit_variogram(places, residuals, linear_drift=universal)
    return Kriging(fit.variogram, linear_drift=universal).fit_distinct(places, residuals), fit
