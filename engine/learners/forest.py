"""Random forests: one that a grid search can cut back, and one that judges itself out of bag."""

import math
from collections.abc import Sequence

import numpy as np

from ..runtime.arrays import Floats
from .grids import candidates_of
from .growing import grow_forest
from .learner import Inputs, Settings
from .tree_evaluation import Trees

UNTUNED = {"min_samples_split": [2], "min_samples_leaf": [3], "max_features": [1 / 3]}

_OUT_OF_BAG_FOREST = {"n_estimators": 200, "bootstrap": True}
# Larger trees would only add local detail, which kriging supplies.
_MOST_SAMPLES_PER_TREE = 10_000


class GrownForest:
    """Fully grown trees, from which fewer, shallower or coarser ones are read off."""

    def __init__(self, features: Floats, values: Floats, settings: Settings, seed: int) -> None:
        grown = settings | {"max_depth": None, "min_samples_split": 2}
        capped = grown | {"max_samples": _MOST_SAMPLES_PER_TREE}
        self.trees, self.in_bag = grow_forest(features, values, capped, seed)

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
        for shared in candidates_of(grid | {"min_samples_split": [2]}):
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
