import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge as PlainRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from orefield.benchmarks.support.scikit_forests import from_scikit
from orefield.engine.learners.backbones import fit_backbone
from orefield.engine.learners.explanation import shap_values
from orefield.engine.learners.forest import UNTUNED, OutOfBagForest
from orefield.engine.learners.learner import Inputs
from orefield.engine.learners.ridge import Ridge


@pytest.fixture
def table(rng):
    features = rng.normal(size=(400, 6)).astype(np.float32)
    return features, np.sin(2 * features[:, 0]) + features[:, 1] + rng.normal(0, 0.2, 400)


def test_trees_equal_scikit_learn_with_missing_values_and_out_of_bag(table, rng):
    features, values = table
    features[:, :3][rng.random((400, 3)) < 0.15] = np.nan
    forest = RandomForestRegressor(40, oob_score=True, random_state=0).fit(features, values)
    trees, new = from_scikit(forest.estimators_), rng.normal(size=(20_000, 6))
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
    ours = OutOfBagForest(features[:300], values[:300], UNTUNED, 0).predict(Inputs(features[300:]))
    assert np.std(ours - peers[0]) < 1.3 * np.std(peers[1] - peers[0])


def test_a_sample_has_no_say_in_its_own_cross_fitted_value(table):
    features, values = table
    spiked = values.copy()
    spiked[7] += 1000
    before, after = (
        OutOfBagForest(features, v, UNTUNED, 0).cross_fitted[7] for v in (values, spiked)
    )
    assert after == pytest.approx(before, abs=0.3)


@pytest.mark.parametrize("name", ["RF", "XGB"])
def test_shap_values_add_up_to_predictions_and_find_what_matters(table, name):
    features, values = table[0][:150], table[1][:150]
    features[::9, 2] = np.nan
    learner = fit_backbone(name, Inputs(features), values, 0)
    shares = shap_values(learner, features[:40])
    assert np.ptp(learner.predict(Inputs(features[:40])) - shares.sum(axis=1)) < 1e-4
    assert set(np.argsort(np.abs(shares).mean(axis=0))[-2:]) == {0, 1}


def test_xgboost_takes_a_gap_that_it_never_met_as_the_mean(table):
    learner = fit_backbone("XGB", Inputs(table[0]), table[1], 0)
    gap, mean = learner.predict(Inputs(np.array([[np.nan] * 6, [0] * 6], dtype=np.float32)))
    assert gap == mean


def test_ridges_cross_fitted_values_are_leave_one_out_ones(rng):
    features = rng.integers(-1, 2, (80, 3)).astype(float)
    values = features @ [3, -2, 0] + 5 + rng.normal(0, 0.1, 80)
    expected = cross_val_predict(PlainRidge(1), features, values, cv=LeaveOneOut())
    ridge = Ridge(features, values)
    assert_allclose(ridge.cross_fitted(), expected, atol=1e-9)
    assert ridge.predict(np.array([[1e6, np.nan, 0]]))[0] == pytest.approx(8, abs=0.2)


def test_rows_that_are_alike_get_scikit_learns_values_too(table):
    features, values = table
    forest = RandomForestRegressor(10, random_state=0).fit(features, values)
    smooth = np.sin(np.linspace(0, 9, 20_000)[:, None] * np.arange(1, 7)).astype(np.float32)
    smooth[3000:3700, 1] = smooth[9000, 0] = np.nan
    assert_allclose(
        from_scikit(forest.estimators_).mean(smooth), forest.predict(smooth), atol=1e-12
    )
