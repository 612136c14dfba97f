"""The default map at samples that it never saw, beside plain kriging and plain forests."""

from typing import Any, NamedTuple

import joblib
import numpy as np
from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold

from ..engine.arrays import Floats, Integers
from ..engine.geostats.kriging import ALL_SAMPLES, Kriging
from ..engine.geostats.variogram_fit import fit_variogram
from ..engine.mapping.points import Encoding, Points
from ..engine.mapping.regression_kriging import RegressionKriging, one_sample_per_site
from ..engine.parallel import limited_threads
from ..provider.covariates import Covariates
from ..provider.request import Request
from ..provider.samples import read_samples
from ..scripts.headless import start_qgis
from .surveys import real_surveys
from .timing import header, row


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
    samples, values = _read(inputs)
    splits = [
        split
        for repeat in range(3 if len(values) < 500 else 1)
        for split in KFold(5, shuffle=True, random_state=repeat).split(values)
    ]
    held_out = joblib.Parallel(-1)(
        joblib.delayed(_predict)(samples, values, folds, *split) for split in splits
    )
    observed, lower, upper, distance, *estimates = np.concatenate(held_out, axis=1)
    ours, kriging, *forests = np.sqrt(np.mean((estimates - observed) ** 2, axis=1)).tolist()
    within = (lower <= observed) & (observed <= upper)
    thirds = [t for key in (estimates[0], distance) for t in np.array_split(np.argsort(key), 3)]
    return Accuracy(ours, kriging, min(forests), within.mean(), [within[t].mean() for t in thirds])


def _read(inputs: dict[str, Any]) -> tuple[Points, Floats]:
    start_qgis()
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(
        "orefield:regressionkriging"
    )
    request = Request(algorithm, inputs, QgsProcessingContext(), QgsProcessingFeedback())
    samples, frame = read_samples(request)
    covariates, columns = zip(
        *Covariates(request, samples.coordinates, frame).at_samples(), strict=True
    )
    points = Points(samples.coordinates, np.column_stack(columns).astype(float), covariates)
    return one_sample_per_site(points, samples.values)


def _predict(
    samples: Points, values: Floats, folds: int, train: Integers, test: Integers
) -> Floats:
    known, hidden, assays = samples.subset(train), samples.subset(test), values[train]
    with limited_threads(1):
        fitted = RegressionKriging(folds=folds).fit(known, assays)
        maps = fitted.maps(hidden, ["lower", "upper", "estimate"])
        variogram = fit_variogram(known.coordinates, assays).variogram
        kriging = Kriging(variogram, ALL_SAMPLES).fit(known.coordinates, assays)
    encoding = Encoding(known)
    seen, unseen = (
        np.column_stack(
            [points.coordinates - known.coordinates[0], encoding.covariate_features(points)]
        )
        for points in (known, hidden)
    )
    # scikit-learn's defaults, and those of R's randomForest. The better one counts.
    forests = [
        RandomForestRegressor(random_state=0),
        RandomForestRegressor(200, min_samples_split=6, max_features=1 / 3, random_state=0),
    ]
    return np.array(
        [
            *(values[test], maps["lower"], maps["upper"]),
            fitted.distance_to_samples(hidden.coordinates),
            maps["estimate"],
            kriging.predict(hidden.coordinates).estimate,
            *(forest.fit(seen, assays).predict(unseen) for forest in forests),
        ]
    )
