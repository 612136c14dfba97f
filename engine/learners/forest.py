"""The random forest."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from ..arrays import Floats, Integers
from ..parallel import thread_count
from .tree_evaluation import Trees

TREES = 200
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
        forest = RandomForestRegressor(
            TREES,
            min_samples_leaf=_LEAF_SAMPLES,
            max_features=_FEATURE_SHARE,
            max_samples=min(len(values), _MOST_SAMPLES_PER_TREE),
            random_state=seed,
            n_jobs=thread_count(),
        ).fit(features, standardised)
        self._trees = Trees.of(forest.estimators_)
        self._in_bag = np.zeros((TREES, len(values)), dtype=bool)
        for tree, drawn in enumerate(forest.estimators_samples_):
            self._in_bag[tree, drawn] = True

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
