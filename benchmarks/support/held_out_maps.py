"""The default map, plain kriging and plain forests, at samples that they never saw."""

import joblib
import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold

from ...engine.covariate import Covariate
from ...engine.geostats.kriging import ALL_SAMPLES, Kriging
from ...engine.geostats.variogram_fit import fit_variogram
from ...engine.mapping.points import Encoding, Points
from ...engine.mapping.regression_kriging import RegressionKriging, one_sample_per_site
from ...engine.parallel import limited_threads
from ...engine.runtime.arrays import Floats, Integers


def held_out(
    places: Floats, columns: Floats, covariates: tuple[Covariate, ...], assays: Floats, folds: int
) -> Floats:
    """Rows of the assays, the bounds, the distances to samples, and each method's estimates."""
    samples, values = one_sample_per_site(Points(places, columns, covariates), assays)
    splits = [
        split
        for repeat in range(3 if len(values) < 500 else 1)
        for split in KFold(5, shuffle=True, random_state=repeat).split(values)
    ]
    parts = joblib.Parallel(-1)(
        joblib.delayed(_predict)(samples, values, folds, *split) for split in splits
    )
    return np.concatenate(parts, axis=1)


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
