import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge as PlainRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from orefield.engine.learners.forest import Forest
from orefield.engine.learners.ridge import Ridge
from orefield.engine.learners.tree_evaluation import Trees


@pytest.fixture
def table(rng):
    features = rng.normal(size=(400, 6)).astype(np.float32)
    return features, np.sin(2 * features[:, 0]) + features[:, 1] + rng.normal(0, 0.2, 400)


def test_trees_equal_scikit_learn_with_missing_values_and_out_of_bag(table, rng):
    features, values = table
    features[:, :3][rng.random((400, 3)) < 0.15] = np.nan
    forest = RandomForestRegressor(40, oob_score=True, random_state=0).fit(features, values)
    trees, new = Trees.of(forest.estimators_), rng.normal(size=(20_000, 6))
    new[rng.random(new.shape) < 0.1] = np.nan
    assert_allclose(trees.mean(new), forest.predict(new), atol=1e-12)
    in_bag = np.array([np.isin(range(400), drawn) for drawn in forest.estimators_samples_])
    assert_allclose(trees.mean(features, in_bag), forest.oob_prediction_, atol=1e-12)


def test_the_forest_is_scikit_learns_within_seed_noise(table):
    features, values = table
    peers = [
        RandomForestRegressor(200, min_samples_leaf=3, max_features=1 / 3, random_state=seed)
        .fit(features[:300], values[:300])
        .predict(features[300:])
        for seed in (0, 1)
    ]
    ours = Forest(features[:300], values[:300], 0).predict(features[300:])
    assert np.std(ours - peers[0]) < 1.3 * np.std(peers[1] - peers[0])


def test_a_sample_has_no_say_in_its_own_cross_fitted_value(table):
    features, values = table
    spiked = values.copy()
    spiked[7] += 1000
    before, after = (Forest(features, v, 0).cross_fitted()[7] for v in (values, spiked))
    assert after == pytest.approx(before, abs=0.3)


def test_importance_finds_the_columns_that_matter(table):
    importances = Forest(*table, 0).importances([np.array([0]), np.array([1]), np.arange(2, 6)])
    assert min(importances[:2]) > 10 * importances[2]


def test_ridges_cross_fitted_values_are_leave_one_out_ones(rng):
    features = rng.integers(-1, 2, (80, 3)).astype(float)
    values = features @ [3, -2, 0] + 5 + rng.normal(0, 0.1, 80)
    expected = cross_val_predict(PlainRidge(1), features, values, cv=LeaveOneOut())
    ridge = Ridge(features, values)
    assert_allclose(ridge.cross_fitted(), expected, atol=1e-9)
    assert ridge.predict(np.array([[1e6, np.nan, 0]]))[0] == pytest.approx(8, abs=0.2)
