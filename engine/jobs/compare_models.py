"""orefield:comparemodels"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..covariate import CovariateLayer
from ..geostats.sites import find_sites
from ..map_area import MapArea
from ..mapping.comparison import compare_models
from ..mapping.comparison_tables import paired_test_rows, prediction_columns, score_rows
from ..mapping.layers import Layers
from ..mapping.model_maps import map_models
from ..mapping.patches import CovariatePatches
from ..runtime.progress import REPORTING, Progress
from ..samples import ReportRequest, Samples
from ..validation.knndm import MAP_POINTS
from .notes import note_repeats

_PREVIEW_CELLS = 9000


def run(
    samples: Samples,
    layers: Sequence[CovariateLayer],
    patches: CovariatePatches | None,
    area: MapArea,
    models: Sequence[str],
    published: bool,
    folds: int,
    seed: int,
    report: ReportRequest | None,
    progress: Progress,
) -> dict[str, Any]:
    """Return the "best" model, rows of "scores" and "tests", and columns of "predictions"."""
    covariates = Layers(layers, area.grid, patches)
    comparison = compare_models(
        covariates.at_samples(samples),
        samples.values,
        models,
        published=published,
        folds=folds,
        seed=seed,
        map_points=area.spread_points(MAP_POINTS),
        progress=progress.stage("Comparing the models", 0, 0.85 if report else 1),
    )
    note_repeats(len(samples.values), len(comparison.values), progress)
    scores, ties = comparison.ranked[comparison.best].scores, comparison.as_good_as_best()
    rivals = len(comparison.ranked) - 1
    progress.note(
        f"The best model is {comparison.best}: RMSE {scores.rmse:.4g}, R² {scores.r2:.3f}. "
        f"It is proven better than {rivals - len(ties)} of its {rivals} rivals."
    )
    if report:
        window = area.grid.thinned(_PREVIEW_CELLS)
        inside = area.inside(window)
        if not inside.any():  # a mask of slivers
            inside = np.ones_like(inside)
        stage = progress.stage("Mapping each model", 0.85, 0.95)
        model_maps = map_models(comparison, covariates.at_cells(window, inside), seed, stage)
        progress.stage(REPORTING, 0.95, 1)
        from ..report.comparison import write_report  # matplotlib is slow to load

        write_report(report, samples, comparison, model_maps, inside)
    site_of_sample = find_sites(samples.coordinates).of_sample
    columns = prediction_columns(comparison)
    return {
        "best": comparison.best,
        "scores": score_rows(comparison),
        "tests": paired_test_rows(comparison),
        "predictions": {name: column[site_of_sample] for name, column in columns.items()},
    }
