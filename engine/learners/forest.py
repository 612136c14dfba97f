"""The random forest."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeRegressor

from ..arrays import Flags, Floats, Integers
from ..parallel import parallel_map
from .tree_evaluation import Trees

TREES = 200
_TREES_PER_TASK = 25
_LEAF_SAMPLES = 3
_FEATURE_SHARE = 1 / 3
# Larger trees would only add local detail, which kriging supplies.
_MOST_SAMPLES_PER_TREE = 10_000


class Forest:
    """A fitted forest. Features may hold NaN, and should be standardised: trees use float32."""

    def __init__(self, features: Floats, values: Floats, seed: int) -> None:
        self._features, self._values, self._seed = features, values, seed
        self._centre, self._scale = values.mean(), values.std() or 1.0
        # Rounding makes ties between splits fall the same way in any unit.
        standardised = ((values - self._centre) / self._scale).astype(np.float32)
        seeds = np.random.SeedSequence(seed).generate_state(TREES // _TREES_PER_TASK).tolist()
        tasks = parallel_map(partial(_grow, np.asfortranarray(features), standardised), seeds)
        trees, in_bag = zip(*itertools.chain(*tasks), strict=True)
        self._trees, self._in_bag = Trees.of(trees), np.array(in_bag)

    def predict(self, features: Floats) -> Floats:
        return self._centre + self._scale * self._trees.mean(features)

    def cross_fitted(self) -> Floats:
        """Each sample's prediction by the trees that never saw it."""
        return self._out_of_bag(self._features)

    def importances(self, groups: Sequence[Integers]) -> Floats:
        """The rise in out-of-bag squared error when each group of feature columns is shuffled."""
        order = np.random.default_rng(self._seed).permutation(len(self._values))

        def error(columns: Integers) -> float:
            shuffled = self._features.copy()
            shuffled[:, columns] = self._features[:, columns][order]
            return float(np.mean((self._out_of_bag(shuffled) - self._values) ** 2))

        unshuffled = error(np.empty(0, dtype=int))
        return np.maximum([error(columns) - unshuffled for columns in groups], 0.0)

    def _out_of_bag(self, features: Floats) -> Floats:
        return self._centre + self._scale * self._trees.mean(features, self._in_bag)


def _grow(features: Floats, values: Floats, seed: int) -> list[tuple[DecisionTreeRegressor, Flags]]:
    """Trees, and the samples that each saw.

    These are the trees that scikit-learn's forest grows. That class spends a millisecond on each,
    holding the GIL, which is most of the time taken on a survey of a few hundred samples.
    """
    random, count, grown = np.random.RandomState(seed), len(values), []
    with sklearn.config_context(skip_parameter_validation=True):
        for _ in range(_TREES_PER_TASK):
            drawn = random.randint(count, size=min(count, _MOST_SAMPLES_PER_TREE))
            weights = np.bincount(drawn, minlength=count)
            tree = DecisionTreeRegressor(
                min_samples_leaf=_LEAF_SAMPLES, max_features=_FEATURE_SHARE, random_state=random
            )
            grown.append((tree.fit(features, values, weights), weights > 0))
    return grown
