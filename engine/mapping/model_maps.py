"""What each compared model looks like when it is fitted to all the samples."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..geostats.variogram_fit import VariogramFit
from ..learners.backbones import library_of
from ..learners.learner import Settings
from ..parallel import spread
from ..runtime.arrays import Floats
from ..runtime.progress import SILENT, Progress
from .comparison import Comparison
from .cross_validation import holds_the_gil
from .model_names import AUTOMATIC, backbone_of
from .models import families, fit_family, predict_family
from .points import Points
from .protocols import MapProtocol

# Explaining one sample takes time in proportion to the samples that the trees were grown on.
_EXPLAINED_SAMPLES, _EXPLAINED_TIMES_ALL = (80, 300), 100_000


@dataclass(frozen=True)
class ModelMap:
    estimate: Floats
    residual: Floats  # what kriging adds to the trend
    variogram_fit: VariogramFit | None
    settings: Settings
    shap_values: Floats | None  # of `explained_samples`, for location and then each covariate


def explained_samples(samples: Points) -> Points:
    count = np.clip(_EXPLAINED_TIMES_ALL // len(samples), *_EXPLAINED_SAMPLES)
    return samples.subset(np.random.default_rng(0).permutation(len(samples))[:count])


def map_models(
    comparison: Comparison, cells: Points, seed: int, progress: Progress = SILENT
) -> dict[str, ModelMap]:
    names, protocol = list(comparison.ranked), comparison.protocol
    task = partial(_map_family, comparison.samples, comparison.values, cells, seed, protocol)
    parts = spread(
        task,
        families(names),
        progress,
        holds_the_gil(names, protocol),
        lambda family: library_of(backbone_of(family[0])),
    )
    return {name: model_map for part in parts for name, model_map in part.items()}


def _map_family(
    samples: Points,
    values: Floats,
    cells: Points,
    seed: int,
    protocol: MapProtocol,
    family: list[str],
) -> dict[str, ModelMap]:
    models = fit_family(family, samples, values, seed, protocol)
    trend = None if AUTOMATIC in family else models[family[0]].trend
    shap_values = trend.shap_values(explained_samples(samples)) if trend else None
    settings = trend.learner.settings if trend else {}
    return {
        name: ModelMap(estimate, estimate - part, models[name].variogram_fit, settings, shap_values)
        for name, (estimate, part) in predict_family(models, cells).items()
    }
