"""Everything that a reader needs to judge a regression-kriging map."""

from dataclasses import dataclass

import numpy as np

from ..runtime.arrays import Floats
from .cross_validation import CrossValidation
from .regression_kriging import FittedRegressionKriging


@dataclass(frozen=True)
class MapDiagnostics:
    fitted: FittedRegressionKriging
    new_ground: CrossValidation
    previews: dict[str, Floats]
    threshold: float
    map_distances: Floats
    applicable_share: float
    coverage: float
    coverage_by_third: dict[str, list[float]]


def diagnose(
    fitted: FittedRegressionKriging,
    new_ground: CrossValidation,
    map_points: Floats,
    previews: dict[str, Floats],
    threshold: float,
) -> MapDiagnostics:
    within, held_out = fitted.held_out_within_bounds(), fitted.mapped_area.held_out

    def by_third(key: Floats) -> list[float]:
        thirds = np.array_split(np.argsort(key, kind="stable"), 3)
        return [float(within[third].mean()) for third in thirds]

    applicable = previews["applicability"]
    return MapDiagnostics(
        fitted,
        new_ground,
        previews,
        threshold,
        fitted.distance_to_samples(map_points),
        float(np.sum(applicable == 1) / max(np.sum(applicable >= 0), 1)),
        float(within.mean()),
        {
            "predicted value": by_third(held_out.predicted),
            "distance to samples": by_third(held_out.distance),
        },
    )
