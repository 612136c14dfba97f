"""Random forests: one that a grid search can cut back, and one that judges itself out of bag."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import sklearn
from sklearn.model_selection import ParameterGrid
from sklearn.tree import DecisionTreeRegressor

from ..arrays import Flags, Floats
from ..parallel import parallel_map
from .learner import Inputs, Settings
from .tree_evaluation import Trees

UNTUNED = {"min_samples_split": [2], "min_samples_leaf": [3], "max_features": [1 / 3]}

_OUT_OF_BAG_FOREST = {"n_estimators": 200, "bootstrap": True}
_TREES_PER_TASK = 25
# Larger trees would only add local detail, which kriging supplies.
_MOST_SAMPLES_PER_TREE = 10_000


class GrownForest:
    """Fully grown trees, from which fewer, shallower or coarser ones are read off."""

    def __init__(self, features: Floats, values: Floats, settings: Settings, seed: int) -> None:
        count = settings["n_estimators"]
        seeds = np.random.SeedSequence(seed).generate_state(math.ceil(count / _TREES_PER_TASK))
        grow = partial(_grow, np.asfortranarray(features, np.float32), values, settings)
        grown = list(itertools.chain(*parallel_map(grow, seeds.tolist())))[:count]
        trees, in_bag = zip(*grown, strict=True)
        self.trees, self.in_bag = Trees.of(trees), np.array(in_bag)

    @staticmethod
    def shared_fit(candidate: Settings, feature_count: int) -> Settings:
        by_rule = {"sqrt": math.sqrt(feature_count), "log2": math.log2(feature_count)}
        per_split = max(int(by_rule.get(candidate["max_features"], feature_count)), 1)
        return candidate | {"max_depth": None, "min_samples_split": 2, "max_features": per_split}

    def cut_back(self, candidate: Settings) -> Trees:
        return self.trees.cut_back(
            candidate["n_estimators"], candidate.get("max_depth"), candidate["min_samples_split"]
        )

    def predict(self, features: Floats, candidates: Sequence[Settings]) -> list[Floats]:
        return [self.cut_back(candidate).mean(features) for candidate in candidates]


class OutOfBagForest:
    """The best of a grid by its out-of-bag error, which takes no inner folds and no refit."""

    def __init__(self, features: Floats, values: Floats, grid: Settings, seed: int) -> None:
        trials = []
        for shared in ParameterGrid(grid | {"min_samples_split": [2]}):
            forest = GrownForest(features, values, _OUT_OF_BAG_FOREST | shared, seed)
            for split in grid["min_samples_split"]:
                candidate = _OUT_OF_BAG_FOREST | shared | {"min_samples_split": split}
                trees = forest.cut_back(candidate)
                trials.append(
                    (trees.mean(features, forest.in_bag), candidate, trees, forest.in_bag)
                )
        self.cross_fitted, self.settings, self.trees, self._in_bag = min(
            trials, key=lambda trial: float(np.sum((trial[0] - values) ** 2))
        )

    def predict(self, inputs: Inputs) -> Floats:
        return self.trees.mean(inputs.features)

    def predict_out_of_bag(self, inputs: Inputs) -> Floats:
        """`inputs` has a row per training sample, predicted by the trees that never saw it."""
        return self.trees.mean(inputs.features, self._in_bag)


def _grow(
    features: Floats, values: Floats, settings: Settings, seed: int
) -> list[tuple[DecisionTreeRegressor, Flags]]:
    """Trees, and the samples that each saw.

    These are the trees that scikit-learn's forest grows. That class spends a millisecond on each,
    holding the GIL, which is most of the time taken on a survey of a few hundred samples.
    """
    random, count, grown = np.random.RandomState(seed), len(values), []
    # Checking the input is how scikit-learn learns of missing values.
    has_gaps = bool(np.isnan(features).any())
    with sklearn.config_context(skip_parameter_validation=True):
        for _ in range(_TREES_PER_TASK):
            weights = np.ones(count)
            if settings["bootstrap"]:
                drawn = random.randint(count, size=min(count, _MOST_SAMPLES_PER_TREE))
                weights = np.bincount(drawn, minlength=count).astype(float)
            tree = DecisionTreeRegressor(
                min_samples_leaf=settings["min_samples_leaf"],
                max_features=settings["max_features"],
                random_state=random,
            )
            grown.append((tree.fit(features, values, weights, check_input=has_gaps), weights > 0))
    return grown
