"""orefield:regressionkriging"""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Flags, Floats
from ..covariate import CovariateLayer
from ..grid import Window
from ..grid_file import GridValues
from ..map_area import MapArea, Predictor
from ..mapping.evidence import gather_evidence
from ..mapping.points import Points
from ..mapping.regression_kriging import MAPS, RegressionKriging
from ..progress import Progress
from ..samples import ReportRequest, Samples
from ..tiling import fill_maps
from ..validation.knndm import MAP_POINTS
from .notes import note_repeats

_PREVIEW_CELLS = 150_000


def run(
    samples: Samples,
    layers: Sequence[CovariateLayer],
    area: MapArea,
    outputs: Mapping[str, GridValues],
    model: str,
    folds: int,
    threshold: float | None,
    seed: int,
    report: ReportRequest | None,
    progress: Progress,
) -> dict[str, float]:
    """Fill the outputs, named as in `MAPS`. Return the map's RMSE and R², and the threshold."""

    def points(coordinates: Floats, columns: list[Floats]) -> Points:
        values = np.array(columns, dtype=float).reshape(len(layers), len(coordinates)).T
        return Points(coordinates, values, tuple(layer.covariate for layer in layers))

    def predictor(names: Sequence[str]) -> Predictor:
        def predict(window: Window, inside: Flags) -> dict[str, Floats]:
            columns = [layer.on_grid[window][inside] for layer in layers]
            return fitted.maps(points(area.grid.centres(window)[inside], columns), names, threshold)

        return predict

    map_points = area.spread_points(MAP_POINTS)
    fitted = RegressionKriging(model, folds, seed).fit(
        points(samples.coordinates, [layer.at_samples for layer in layers]),
        samples.values,
        map_points,
        progress.stage("Fitting and cross-validating for the mapped area", 0, 0.35),
    )
    note_repeats(len(samples.values), len(fitted.values), progress)
    scores = fitted.mapped_area.scores
    progress.note(f"Error of the map (kNNDM folds): RMSE {scores.rmse:.4g}, R² {scores.r2:.3f}.")
    if threshold is None:
        threshold = fitted.default_threshold
        if "exceedance" in outputs:
            progress.note(f"Exceedance is of {threshold:.6g}, the samples' 90th percentile.")

    mapping = progress.stage("Mapping", 0.35, 0.65 if report else 1)
    fill_maps(area, predictor(list(outputs)), outputs, mapping)
    if report:
        new_ground = fitted.validate_on_new_ground(
            progress.stage("Cross-validating for new ground", 0.65, 0.9)
        )
        progress.note(
            f"Error on new ground (K-means folds): RMSE {new_ground.scores.rmse:.4g}, "
            f"R² {new_ground.scores.r2:.3f}."
        )
        progress.stage("Writing the report", 0.9, 1)
        from ..report.regression_kriging import write_report  # matplotlib is slow to load

        window = area.grid.thinned(_PREVIEW_CELLS)
        previews = {name: outputs[name][window] for name in MAPS if name in outputs}
        if others := [name for name in MAPS if name not in outputs]:
            previews |= area.evaluate(predictor(others), window, others)
        evidence = gather_evidence(fitted, new_ground, map_points, previews, threshold)
        write_report(report, samples, area.grid, evidence)
    return {"rmse": scores.rmse, "r2": scores.r2, "threshold": threshold}
