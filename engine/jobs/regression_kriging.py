"""orefield:regressionkriging"""

from collections.abc import Sequence

import numpy as np

from ..contract.maps import MapResult, RegressionKrigingSpec
from ..geostats.outliers import cap_outliers
from ..grid import TILE_SIDE
from ..mapping.diagnostics import diagnose
from ..mapping.layers import Layers
from ..mapping.protocols import PROTOCOLS
from ..mapping.regression_kriging import MAPS, RegressionKriging
from ..runtime.progress import REPORTING, Progress
from ..runtime.tiling import Predictor, evaluate, fill
from ..validation.knndm import MAP_POINTS
from .notes import note_outliers, note_repeats

_PREVIEW_CELLS = 150_000


def run(spec: RegressionKrigingSpec, progress: Progress) -> MapResult:
    area, outputs, threshold = spec.area, spec.outputs, spec.threshold
    covariates, protocol = Layers(spec.layers, area.grid, spec.patches), PROTOCOLS[spec.protocol]

    def predictor(names: Sequence[str]) -> Predictor:
        return lambda window, inside: fitted.maps(
            covariates.at_cells(window, inside), names, threshold
        )

    map_points = area.spread_points(MAP_POINTS)
    fitted = RegressionKriging(spec.model, spec.folds, spec.seed, protocol).fit(
        covariates.at_samples(spec.samples),
        spec.samples.values,
        map_points,
        progress.stage("Fitting and cross-validating for the mapped area", 0, 0.35),
    )
    assayed = spec.samples.only(spec.samples.variables[0])
    note_repeats(len(assayed), len(fitted.values), progress)
    if spec.samples.others:
        helped = len(fitted.sites) - len(fitted.values)
        progress.note(f"The helpers give {assayed.name} at {helped:,} more places.")
    if fitted.model.blend_weights:
        note_outliers(
            fitted.values, cap_outliers(fitted.samples.coordinates, fitted.values), progress
        )
    scores = fitted.mapped_area.scores
    progress.note(
        f"Error of the map (kNNDM folds): RMSE {scores.rmse:.4g}, R² {scores.r2:.3f}, rank "
        f"correlation {fitted.mapped_area.skill.spearman:.2f}."
    )
    if threshold is None:
        threshold = fitted.default_threshold
        if "exceedance" in outputs:
            progress.note(f"Exceedance is of {threshold:.6g}, the samples' 90th percentile.")

    mapping = progress.stage(
        "Mapping", 0.35, 0.65 if spec.report or protocol.ranks_on_new_ground else 1
    )
    # Patches take 81 times the memory of plain covariates.
    tile_side = TILE_SIDE // 4 if spec.patches else TILE_SIDE
    fill(area, predictor(list(outputs)), outputs, mapping, area.grid.tiles(tile_side))
    if spec.report or protocol.ranks_on_new_ground:
        new_ground = fitted.validate_on_new_ground(
            progress.stage("Cross-validating for new ground", 0.65, 0.9)
        )
        away = new_ground.scores
        progress.note(
            f"Error on new ground (K-means folds): RMSE {away.rmse:.4g}, R² {away.r2:.3f}."
        )
        scores = away if protocol.ranks_on_new_ground else scores
    if spec.report:
        progress.stage(REPORTING, 0.9, 1)
        from ..report.regression_kriging import write_report  # matplotlib is slow to load

        window = area.grid.thinned(_PREVIEW_CELLS // (10 if spec.patches else 1))
        previews = {name: outputs[name][window] for name in MAPS if name in outputs}
        if others := [name for name in MAPS if name not in outputs]:
            previews |= evaluate(area, predictor(others), window, others)
        diagnostics = diagnose(fitted, new_ground, map_points, previews, threshold)
        write_report(spec.report, assayed, area.grid, diagnostics)
    filled = np.array(fitted.filled()) if spec.fills else None
    return MapResult(scores.rmse, scores.r2, threshold, filled)
