"""AdaBoost. Fewer stages are a prefix of more."""

import copy
from collections.abc import Sequence

import numpy as np
import sklearn
from sklearn.ensemble import AdaBoostRegressor
from sklearn.tree import DecisionTreeRegressor

from ..runtime.arrays import Floats
from .learner import Settings

_SPLIT, _LEAF, _DEPTH = (
    f"estimator__{n}" for n in ("min_samples_split", "min_samples_leaf", "max_depth")
)


class AdaBoost:
    """It takes no missing values, so they count as the mean."""

    def __init__(self, features: Floats, values: Floats, settings: Settings, seed: int) -> None:
        model = AdaBoostRegressor(DecisionTreeRegressor(), random_state=seed).set_params(**settings)
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            self._model = model.fit(np.nan_to_num(features), values)

    @staticmethod
    def shared_fit(candidate: Settings, feature_count: int) -> Settings:
        """The least node to split is moot for a stump, or when two leaves need as many samples."""
        is_moot = candidate[_DEPTH] == 1 or candidate[_SPLIT] <= 2 * candidate[_LEAF]
        return candidate | {_SPLIT: 2} if is_moot else candidate

    def predict(self, features: Floats, candidates: Sequence[Settings]) -> list[Floats]:
        predictions = []
        for candidate in candidates:
            prefix = copy.copy(self._model)
            prefix.estimators_ = prefix.estimators_[: candidate["n_estimators"]]
            predictions.append(prefix.predict(np.nan_to_num(features)))
        return predictions
