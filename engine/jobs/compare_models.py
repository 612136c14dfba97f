"""orefield:comparemodels"""

import numpy as np

from ..contract.maps import ComparisonResult, ComparisonSpec
from ..geostats.sites import find_sites
from ..mapping.comparison import compare_models
from ..mapping.comparison_tables import paired_test_rows, prediction_columns, score_rows
from ..mapping.layers import Layers
from ..mapping.model_maps import map_models
from ..mapping.protocols import PROTOCOLS
from ..runtime.progress import REPORTING, Progress
from ..validation.knndm import MAP_POINTS
from .notes import note_repeats

_PREVIEW_CELLS = 9000


def run(spec: ComparisonSpec, progress: Progress) -> ComparisonResult:
    samples = spec.samples
    covariates = Layers(spec.layers, spec.area.grid, spec.patches)
    comparison = compare_models(
        covariates.at_samples(samples),
        samples.values,
        spec.models,
        protocol=PROTOCOLS[spec.protocol],
        folds=spec.folds,
        seed=spec.seed,
        map_points=spec.area.spread_points(MAP_POINTS),
        progress=progress.stage("Comparing the models", 0, 0.85 if spec.report else 1),
    )
    note_repeats(len(samples.values), len(comparison.values), progress)
    scores, ties = comparison.ranked[comparison.best].scores, comparison.as_good_as_best()
    rivals = len(comparison.ranked) - 1
    progress.note(
        f"The best model is {comparison.best}: RMSE {scores.rmse:.4g}, R² {scores.r2:.3f}. "
        f"It is proven better than {rivals - len(ties)} of its {rivals} rivals."
    )
    if spec.report:
        window = spec.area.grid.thinned(_PREVIEW_CELLS)
        inside = spec.area.inside(window)
        if not inside.any():  # a mask of slivers
            inside = np.ones_like(inside)
        stage = progress.stage("Mapping each model", 0.85, 0.95)
        model_maps = map_models(comparison, covariates.at_cells(window, inside), spec.seed, stage)
        progress.stage(REPORTING, 0.95, 1)
        from ..report.comparison import write_report  # matplotlib is slow to load

        write_report(spec.report, samples, comparison, model_maps, inside)
    site_of_sample = find_sites(samples.coordinates).of_sample
    columns = prediction_columns(comparison)
    predictions = {name: column[site_of_sample] for name, column in columns.items()}
    rows = score_rows(comparison), paired_test_rows(comparison)
    return ComparisonResult(comparison.best, *rows, predictions)
