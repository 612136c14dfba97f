"""The paper's tree grids on 272 samples, beside scikit-learn's grid search on the same folds."""

import time
from functools import partial

import numpy as np
from scipy.spatial import KDTree
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from ..engine.covariate import Covariate
from ..engine.learners import grids
from ..engine.learners.backbones import fit_backbone
from ..engine.learners.learner import Inputs
from ..engine.learners.tuning import inner_folds
from ..engine.mapping.points import Encoding, Points
from ..engine.parallel import spread
from ..engine.runtime.arrays import Flags, Floats
from ..engine.validation.folds import spatial_folds
from .support.timing import header, row
from .surveys import SIDE, random_survey

_OUTER_FOLDS_TIMED = 2  # of ten: all ten would keep the peer busy for half an hour
_PEERS = {
    "RF": RandomForestRegressor(random_state=0),
    "XGB": XGBRegressor(random_state=0, n_jobs=1),
    "ADA": AdaBoostRegressor(DecisionTreeRegressor(), random_state=0),
}


def main() -> None:
    samples, values = paper_sized_survey()
    features, values = Encoding(samples).features(samples), (values - values.mean()) / values.std()
    folds = spatial_folds(samples.coordinates, "kmeans", 10)
    outer = [folds == fold for fold in range(_OUTER_FOLDS_TIMED)]
    header("Grid", "OreField", "GridSearchCV(n_jobs=2)", "Speed-up")
    totals = np.zeros(2)
    for name in _PEERS:
        list(spread(_warm_up, range(2), in_processes=True))
        start = time.perf_counter()
        list(spread(partial(_ours, name, features, values), outer, in_processes=True))
        middle = time.perf_counter()
        for held_out in outer:
            inner = PredefinedSplit(inner_folds(int(np.sum(~held_out)), 0))
            search = GridSearchCV(
                _PEERS[name],
                grids.PUBLISHED[name],
                scoring="neg_mean_squared_error",
                n_jobs=2,
                cv=inner,
            )
            search.fit(features[~held_out], values[~held_out]).predict(features[held_out])
        seconds = np.array([middle - start, time.perf_counter() - middle])
        totals += seconds
        _show(name, seconds)
    _show("All three", totals)


def _show(name: str, seconds: Floats) -> None:
    row(name, f"{seconds[0]:.0f} s", f"{seconds[1]:.0f} s", f"{seconds[1] / seconds[0]:.1f}×")


def _warm_up(_: int = 0) -> None:
    """Both sides are timed with their processes started and their libraries loaded."""
    features = np.random.default_rng(0).random((30, 3), dtype=np.float32)
    fit_backbone("RF", Inputs(features), features[:, 0].astype(float), 0)


def _ours(name: str, features: Floats, values: Floats, held_out: Flags) -> Floats:
    learner = fit_backbone(
        name, Inputs(features[~held_out]), values[~held_out], 0, grids.PUBLISHED, False
    )
    return learner.predict(Inputs(features[held_out]))


def paper_sized_survey() -> tuple[Points, Floats]:
    """As the paper's: 272 samples, five measured covariates, and 30 classes of rock."""
    places, values = random_survey(272)
    rng = np.random.default_rng(1)
    measured = np.log(values)[:, None] * np.linspace(0, 1, 5) + rng.normal(size=(272, 5))
    rock = KDTree(rng.uniform(0, SIDE, (30, 2))).query(places)[1]
    covariates = (
        *(Covariate(f"covariate {i}") for i in range(5)),
        Covariate("rock", is_class=True),
    )
    return Points(places, np.column_stack([measured, rock]), covariates), values
