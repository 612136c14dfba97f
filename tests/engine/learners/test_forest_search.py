"""Shared forests, the swarm, class scores and lattices, against scikit-learn."""

import itertools

import numpy as np
import pytest
from sklearn import metrics
from sklearn.ensemble import ExtraTreesClassifier, RandomForestRegressor

from orefield.benchmarks.support.scikit_forests import from_scikit
from orefield.engine.learners.forest_search import InnerFold, Labelled, SearchSpace, SharedForests
from orefield.engine.learners.growing import grow_forest
from orefield.engine.learners.lattice_evaluation import Lattice, LatticeTrees
from orefield.engine.learners.swarm import Swarm
from orefield.engine.validation.class_scores import CLASS_SCORES, class_scores, confusion_matrix

SPACE, BAGGED = SearchSpace(range(10, 41), range(2, 12), range(2, 11), [1, 3]), {"bootstrap": True}


def test_class_scores_are_scikit_learns(rng):
    true = rng.choice(4, 300, p=[0.6, 0.3, 0.08, 0.02])
    predicted = np.where(rng.random(300) < 0.6, true, rng.choice(3, 300))
    assert class_scores(confusion_matrix(true, predicted, 5)) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(true, predicted),
            "balanced accuracy": metrics.balanced_accuracy_score(true, predicted),
            "macro f1": metrics.f1_score(true, predicted, average="macro"),
            "weighted f1": metrics.f1_score(true, predicted, average="weighted"),
            "kappa": metrics.cohen_kappa_score(true, predicted),
        }
    )


@pytest.mark.parametrize("classes", [0, 4])
def test_one_forest_scores_every_setting_and_the_swarm_finds_the_best(rng, classes):
    features = rng.uniform(size=(600, 3))
    signal = np.sin(5 * features[:, 0]) + features[:, 1] + rng.normal(0, 0.3, 600)
    targets = np.digitize(signal, [0, 0.8, 1.6]) if classes else signal[:, None]
    train, test = (
        Labelled(features[s], targets[s], np.ones(300)) for s in (slice(300), slice(300, None))
    )
    objective = CLASS_SCORES["kappa"] if classes else None
    forests = SharedForests([InnerFold(train, test)], SPACE, BAGGED, 0, classes, objective)
    whole = BAGGED | {"n_estimators": 40, "max_features": 3, "max_depth": 11}
    trees = grow_forest(*train[:2], whole, 0, train.weights, classes)[0]
    for count, depth, split in [(10, 2, 2), (23, 6, 9), (40, 11, 4)]:
        outputs = trees.cut_back(count, depth, split).means(test.features)
        expected = (
            metrics.cohen_kappa_score(test.targets, outputs.argmax(axis=1))
            if classes
            else metrics.r2_score(test.targets, outputs)
        )
        assert forests.scores(depth, split, 3)[count - 10] == pytest.approx(expected, abs=1e-9)
        settings = dict(zip(SearchSpace._fields, (count, depth, split, 3), strict=True))
        np.testing.assert_allclose(forests.cross_fitted(settings)[0], outputs, atol=1e-12)
    best = max(forests.scores(*limits).max() for limits in itertools.product(*SPACE[1:]))
    assert 0.995 * best <= forests.search(Swarm(), 0).history[-1] <= best


def test_the_swarm_climbs_stays_in_its_box_and_stops_on_a_stall():
    seen = []

    def score(cell):
        seen.append(cell)
        return -np.sum((np.array(cell) - [150, 0, 33]) ** 2)

    best, history = Swarm().maximise(score, [200, 30, 34], seed=1)
    assert best == (150, 0, 33)
    assert (np.diff(history) >= 0).all() and len(history) < 200
    assert np.min(seen) == 0 and (np.max(seen, axis=0) < [200, 30, 34]).all()


@pytest.mark.parametrize("oblique", [False, True])
def test_lattices_give_scikit_learns_values(rng, oblique):
    # Whole numbers put points exactly on thresholds. The last feature is constant, as a domain is.
    features = rng.integers(0, 30, (500, 4)).astype(float)
    values = features @ [1, -2, 0.5, 1] + rng.normal(size=500)
    steps = np.array([[0, 0, -1.5, 0], [0, -0.5, 0, 0], [1, 0, 0, 0]])
    if oblique:
        steps[:, :3] += rng.normal(0, 0.3, (3, 3))
    lattice = Lattice(np.array([-2.0, 29, 31, 7]), steps, (21, 60, 35))
    regressor = RandomForestRegressor(8, random_state=0).fit(features, values)
    found = LatticeTrees(from_scikit(regressor.estimators_)).means(lattice)
    np.testing.assert_allclose(found.ravel(), regressor.predict(lattice.features()), 0, 1e-9)
    classifier = ExtraTreesClassifier(8, min_samples_split=9).fit(
        features, np.digitize(values, [0, 20])
    )
    classes = classifier.predict_proba(lattice.features())
    found = LatticeTrees(from_scikit(classifier.estimators_)).means(lattice)
    np.testing.assert_allclose(found.reshape(3, -1).T, classes, 0, 1e-9)
