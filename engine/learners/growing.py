"""Grows the trees that scikit-learn's forests grow.

Those classes spend a millisecond on each tree, holding the GIL, which is most of the time taken on
a few hundred samples.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..arrays import Flags, Floats, Integers
from ..parallel import parallel_map
from .learner import Settings
from .tree_evaluation import Trees

_TREES_PER_TASK = 25
_OF_A_TREE = ("splitter", "max_depth", "min_samples_split", "min_samples_leaf", "max_features")


def grow_forest(
    features: Floats,
    targets: Floats | Integers,
    settings: Settings,
    seed: int,
    weights: Floats | None = None,
    classes: int = 0,
) -> tuple[Trees, Flags]:
    """The trees, and the samples that each saw. With `classes`, the targets number those.

    The settings are named as scikit-learn's forests and trees name them.
    """
    features = np.asfortranarray(features, np.float32)
    # Checking the input is how scikit-learn learns of missing values.
    has_gaps, count = bool(np.isnan(features).any()), len(targets)
    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    shape = {name: settings[name] for name in _OF_A_TREE if name in settings}
    in_bag = np.ones((settings["n_estimators"], count), dtype=bool)
    starts = range(0, len(in_bag), _TREES_PER_TASK)
    seeds = np.random.SeedSequence(seed).generate_state(len(starts)).tolist()

    def estimators(task: int) -> Iterator[Any]:
        random = np.random.RandomState(seeds[task])
        for seen in in_bag[starts[task] : starts[task] + _TREES_PER_TASK]:
            shares = np.ones(count) if weights is None else weights
            if settings["bootstrap"]:
                drawn = random.randint(count, size=min(count, settings.get("max_samples", count)))
                shares = shares * np.bincount(drawn, minlength=count)
                seen[:] = shares > 0
            yield kind(**shape, random_state=random).fit(features, targets, shares, has_gaps)

    def grow(task: int) -> Trees:
        with sklearn.config_context(skip_parameter_validation=True):
            return Trees.of(estimators(task), classes)

    return Trees.joined(parallel_map(grow, range(len(starts)))), in_bag
