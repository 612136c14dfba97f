"""SHAP values of the forest and of XGBoost."""

from importlib.util import find_spec

import numpy as np

from ..runtime.arrays import Floats
from .forest import GrownForest, OutOfBagForest
from .learner import Learner
from .tree_evaluation import Trees
from .tuning import TunedEnsemble


def shap_values(learner: Learner, features: Floats) -> Floats | None:
    """Each feature's share of each row's prediction. None if the learner or library has none."""
    if isinstance(learner, OutOfBagForest):
        return _of_trees(learner.trees, features)
    if not isinstance(learner, TunedEnsemble):
        return None
    if isinstance(learner.ensemble, GrownForest):
        return _of_trees(learner.ensemble.cut_back(learner.settings), features)
    native = getattr(learner.ensemble, "shap_values", None)
    return native(features) if native else None


def _of_trees(trees: Trees, features: Floats) -> Floats | None:
    if not find_spec("shap"):
        return None
    import shap

    described = []
    for root, end in zip(trees.roots, trees.ends, strict=True):
        nodes = slice(root, end)
        left = trees.left[nodes]
        right = np.where(left < 0, -1, trees.right[nodes])
        described.append(
            {
                "children_left": left,
                "children_right": right,
                "children_default": np.where(trees.missing_goes_left[nodes], left, right),
                "features": trees.feature[nodes],
                "thresholds": trees.threshold[nodes],
                "values": trees.values[nodes].toarray() / len(trees.roots),
                "node_sample_weight": trees.weight[nodes],
            }
        )
    explainer = shap.TreeExplainer({"trees": described, "input_dtype": np.float32})
    return explainer.shap_values(features, check_additivity=False)
