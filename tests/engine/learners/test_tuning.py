"""One shared fit scores each point of a grid as a fit of its own would."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.model_selection import GridSearchCV, ParameterGrid, PredefinedSplit
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from orefield.benchmarks.support.scikit_forests import from_scikit
from orefield.engine.learners import grids
from orefield.engine.learners.backbones import ensemble_kind
from orefield.engine.learners.learner import Inputs
from orefield.engine.learners.tuning import TunedEnsemble, inner_folds, predict_candidates

PEERS = {
    "XGB": lambda: XGBRegressor(random_state=5, n_jobs=1, tree_method="exact"),
    "ADA": lambda: AdaBoostRegressor(DecisionTreeRegressor(), random_state=5),
}


@pytest.fixture
def problem(rng):
    features = rng.normal(size=(300, 8)).astype(np.float32)
    values = np.sin(2 * features[:, 0]) + features[:, 1] * features[:, 2] + rng.normal(0, 0.2, 300)
    return (features[:100], values[:100]), features[100:]


def test_the_published_grids_are_the_size_of_table_2():
    sizes = {name: len(ParameterGrid(grid)) for name, grid in grids.PUBLISHED.items()}
    assert sizes == {"RF": 144, "XGB": 192, "ADA": 144, "ResNet": 4, "UNet": 4, "STN": 4}


@pytest.mark.parametrize("name", PEERS)
def test_boosting_prefixes_equal_separate_fits(problem, name):
    train, test = problem
    candidates = list(ParameterGrid(grids.PUBLISHED[name] | {"n_estimators": [3, 7]}))
    shared = predict_candidates(ensemble_kind(name), candidates, train, test, 5)
    separate = [PEERS[name]().set_params(**c).fit(*train).predict(test) for c in candidates]
    assert_array_equal(shared, separate)


@pytest.mark.parametrize(("depth", "split"), [(3, 2), (None, 9), (4, 6)])
def test_a_cut_back_tree_is_the_tree_grown_under_those_limits(problem, depth, split):
    (features, values), test = problem
    one_feature, limits = features[:, :1], {"max_depth": depth, "min_samples_split": split}
    full = from_scikit([DecisionTreeRegressor().fit(one_feature, values)])
    expected = DecisionTreeRegressor(**limits).fit(one_feature, values).predict(test[:, :1])
    assert_allclose(full.cut_back(1, depth, split).mean(test[:, :1]), expected)


def test_cut_back_forests_equal_separate_fits_within_seed_noise(problem):
    train, test = problem
    grid = grids.PUBLISHED["RF"] | {"n_estimators": [20, 50], "max_depth": [None, 3]}
    candidates = list(ParameterGrid(grid))[::3]
    # One seed's luck is common to all its candidates, so several are averaged.
    shared = [predict_candidates(ensemble_kind("RF"), candidates, train, test, s) for s in range(5)]
    first, *others = (
        np.array(
            [
                RandomForestRegressor(**c, random_state=offset + seed).fit(*train).predict(test)
                for seed, c in enumerate(candidates)
            ]
        )
        for offset in range(0, 5000, 1000)
    )
    ours, noise = (np.std(fits - first, axis=2).mean(axis=0) for fits in (shared, others))
    assert (ours < 2.5 * noise + 0.01).all()
    assert ours.mean() == pytest.approx(noise.mean(), rel=0.1)


def test_the_search_picks_what_scikit_learns_does(problem):
    train, test = problem
    grid = {"n_estimators": [5, 20, 60], "max_depth": [1, 4], "learning_rate": [0.05, 0.9]}
    folds = PredefinedSplit(inner_folds(100, 5))
    peer = GridSearchCV(PEERS["XGB"](), grid, scoring="neg_mean_squared_error", cv=folds).fit(
        *train
    )
    tuned = TunedEnsemble(ensemble_kind("XGB"), grid, *train, 5)
    assert tuned.settings == peer.best_params_
    assert_array_equal(tuned.predict(Inputs(test)), peer.predict(test))
