"""The default map at samples that it never saw, beside plain kriging and plain forests."""

from typing import Any, NamedTuple

import numpy as np
from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback

from ..engine.covariate import Covariate
from ..engine.runtime.arrays import Floats
from ..provider.framework.request import Request
from ..provider.read.covariates import Covariates
from ..provider.read.samples import read_samples
from ..scripts.headless import start_qgis
from .support.timing import header, row
from .surveys import real_surveys
from .two_pythons import in_engine


class Accuracy(NamedTuple):
    rmse: float
    kriging_rmse: float
    forest_rmse: float
    coverage: float
    coverage_by_third: list[float]  # by predicted value, then by distance to samples

    @property
    def ratio(self) -> float:
        return self.rmse / min(self.kriging_rmse, self.forest_rmse)


def main() -> None:
    if not real_surveys():
        print("Skipped: set OREFIELD_DATA to the folder of public data.")
        return
    header("Variable", "RMSE", "Kriging", "Forest", "Ratio", "Coverage", "Worst third")
    results = []
    for survey, (inputs, fields) in real_surveys().items():
        for field in fields:
            results.append(result := measure({**inputs, "FIELD": field}))
            errors = (f"{rmse:.4g}" for rmse in result[:3])
            shares = (f"{s:.0%}" for s in (result.coverage, min(result.coverage_by_third)))
            row(f"{survey} {field}", *errors, f"{result.ratio:.3f}", *shares)
    ratio, coverage = np.mean([(result.ratio, result.coverage) for result in results], axis=0)
    row("Mean", "", "", "", f"{ratio:.3f}", f"{coverage:.0%}", "")


def measure(inputs: dict[str, Any], folds: int = 10) -> Accuracy:
    """Random five-fold splits by place, repeated for a small survey. `folds` are the map's own."""
    held_out = in_engine("benchmarks.support.held_out_maps:held_out", *_read(inputs), folds)
    observed, lower, upper, distance, *estimates = held_out
    ours, kriging, *forests = np.sqrt(np.mean((estimates - observed) ** 2, axis=1)).tolist()
    within = (lower <= observed) & (observed <= upper)
    thirds = [t for key in (estimates[0], distance) for t in np.array_split(np.argsort(key), 3)]
    return Accuracy(ours, kriging, min(forests), within.mean(), [within[t].mean() for t in thirds])


def _read(inputs: dict[str, Any]) -> tuple[Floats, Floats, tuple[Covariate, ...], Floats]:
    start_qgis()
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(
        "orefield:regressionkriging"
    )
    request = Request(algorithm, inputs, QgsProcessingContext(), QgsProcessingFeedback())
    samples, frame = read_samples(request)
    covariates, columns = zip(
        *Covariates(request, samples.coordinates, frame).at_samples(), strict=True
    )
    return samples.coordinates, np.column_stack(columns).astype(float), covariates, samples.values
