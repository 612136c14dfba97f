"""The same trees as scikit-learn's objects and as ours, for a peer and a reference."""

from collections.abc import Iterable
from copy import copy
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor
from sklearn.tree._tree import NODE_DTYPE, Tree

from ...engine.grades.domain_stage import Classifiers
from ...engine.grades.forest_estimates import Forests
from ...engine.grades.grade_model import FittedGradeModel
from ...engine.learners.lattice_evaluation import Lattice
from ...engine.learners.tree_evaluation import Trees
from ...engine.runtime.arrays import Floats

# Their names for our arrays, from `left` to `weight`.
_ARRAYS = {
    "left_child": np.int32,
    "right_child": np.int32,
    "feature": np.int32,
    "threshold": np.float64,
    "missing_go_to_left": np.uint8,
    "n_node_samples": np.int32,
    "weighted_n_node_samples": np.float64,
}


def from_scikit(estimators: Iterable[Any]) -> Trees:
    def converted(tree: Any) -> Trees:
        nodes, ends = tree.__getstate__()["nodes"], np.array([tree.node_count])
        arrays = [nodes[name].astype(kind) for name, kind in _ARRAYS.items()]
        depths = tree.compute_node_depths().astype(np.int32)
        values = sparse.csr_array(tree.value.reshape(tree.node_count, -1))
        return Trees._make([0 * ends, ends, *arrays, depths, values])

    return Trees.joined([converted(estimator.tree_) for estimator in estimators])


class ScikitForest:
    """Each class's probability is a target of its own."""

    def __init__(self, trees: Trees) -> None:
        self._trees, self._forest = trees, RandomForestRegressor(len(trees.roots), n_jobs=2)
        self._forest.n_outputs_ = trees.values.shape[1]
        self._forest.estimators_ = list(map(self._estimator, map(slice, trees.roots, trees.ends)))

    def means(self, lattice: Lattice) -> Floats:
        return self._forest.predict(lattice.features()).T.reshape(-1, *lattice.shape)

    def _estimator(self, own: slice) -> Any:
        values, estimator = self._trees.values[own].toarray(), DecisionTreeRegressor()
        nodes = np.zeros(len(values), NODE_DTYPE)
        for name, array in zip(_ARRAYS, self._trees[2:], strict=False):
            nodes[name] = array[own]
        estimator.n_outputs_ = width = values.shape[1]
        estimator.is_categorical_ = None
        no_categories = np.full(self._trees.feature.max() + 1, -1, np.intp)
        estimator.tree_ = Tree(len(no_categories), np.ones(width, np.intp), width, no_categories)
        sizes = {"max_depth": int(self._trees.depth[own].max()), "node_count": len(nodes)}
        estimator.tree_.__setstate__(sizes | {"nodes": nodes, "values": values[:, :, None]})
        return estimator


def scikit_twin(fitted: FittedGradeModel) -> FittedGradeModel:
    """A copy whose blocks are predicted by scikit-learn, from the very same trees."""
    twin = copy(fitted)
    twin.shapes, twin.estimator = copy(fitted.shapes), copy(fitted.estimator)
    assert isinstance(twin.estimator, Forests)
    twin.estimator.by_variable = list(map(copy, twin.estimator.by_variable))
    for estimator in twin.estimator.by_variable:
        vars(estimator)["on_lattice"] = ScikitForest(estimator.forest)
    if isinstance(twin.shapes, Classifiers):
        vars(twin.shapes)["_on_lattice"] = list(map(ScikitForest, twin.shapes.forests))
    return twin
