"""Our trees against scikit-learn's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from orefield.engine.learners.growing import grow_forest
from orefield.engine.parallel import limited_threads

KINDS = ["one target", "three targets", "classes"]


def problem(rng, kind, count=400):
    """With gaps, repeated values, a class code and a constant."""
    features = rng.normal(size=(count, 6)).astype(np.float32)
    signal = np.sin(2 * features[:, 0]) + features[:, 1] + (features[:, 3] > 0)
    targets = signal[:, None] * [1, -0.5, 2] + rng.normal(0, 0.4, (count, 3))
    features[:, 2], features[:, 3], features[:, 4] = features[:, 2].round(), features[:, 3] > 0, 7
    features[:, :2][rng.random((count, 2)) < 0.1] = np.nan
    if kind == "classes":
        return features, np.digitize(targets[:, 0], [-0.5, 0.5, 1.5]), 4
    return features, targets if kind == "three targets" else targets[:, :1], 0


def outputs(peer, features):
    predict = getattr(peer, "predict_proba", peer.predict)
    return predict(features).reshape(len(features), -1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("limit", [{}, {"max_depth": 3}, {"min_samples_split": 60}])
def test_a_tree_is_scikit_learns_node_for_node(rng, kind, limit):
    features, targets, classes = problem(rng, kind)
    limits, weights = limit | {"min_samples_leaf": 12}, rng.uniform(0.5, 2, 400)
    weights[::7] = 0
    settings = limits | {"n_estimators": 1, "bootstrap": False}
    trees, seen = grow_forest(features, targets, settings, 0, weights, classes)
    peer = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(**limits, random_state=0)
    peer.fit(features, targets, weights)
    new = problem(rng, kind)[0]
    new[::5, 5] = np.nan  # a gap that training never met
    assert_array_equal(seen[0], weights > 0)
    assert_array_equal(trees.samples, peer.tree_.n_node_samples)
    assert_allclose(trees.weight, peer.tree_.weighted_n_node_samples)
    assert_allclose(trees.means(new), outputs(peer, new), atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_random_cuts_are_scikit_learns_within_seed_noise(rng, kind):
    (features, targets, classes), new = problem(rng, kind), problem(rng, kind)[0]
    shape = {"n_estimators": 60, "min_samples_split": 6, "max_features": 3, "bootstrap": False}
    ours = grow_forest(features, targets, shape | {"splitter": "random"}, 0, None, classes)[0]
    forest = ExtraTreesClassifier if classes else ExtraTreesRegressor
    first, second = (
        outputs(forest(**shape, random_state=seed).fit(features, targets.squeeze()), new)
        for seed in (0, 1)
    )
    assert np.std(ours.means(new) - first) < 1.2 * np.std(second - first)


def test_bags_are_bootstraps_and_no_tree_depends_on_threads(rng):
    features, targets, _ = problem(rng, "one target")
    settings = {"n_estimators": 120, "bootstrap": True, "max_features": 1 / 3}
    trees, seen = grow_forest(features, targets, settings, 3)
    with limited_threads(1):
        assert_array_equal(
            grow_forest(features, targets, settings, 3)[0].threshold, trees.threshold
        )
    assert seen.mean() == pytest.approx(1 - np.exp(-1), abs=0.01)
    assert_array_equal(trees.weight[trees.roots], 400)
    assert_array_equal(trees.samples[trees.roots], seen.sum(axis=1))
    capped = grow_forest(features, targets, settings | {"max_samples": 50}, 3)[0]
    assert_array_equal(capped.weight[capped.roots], 50)
