"""XGBoost. Fewer rounds are a prefix of more."""

from collections.abc import Sequence

import numpy as np
import xgboost

from ..parallel import thread_count
from ..runtime.arrays import Floats
from .learner import Settings

# Histograms cost more than they save on a small survey.
_MOST_SAMPLES_FOR_EXACT_SPLITS = 1500


class GradientBoosting:
    def __init__(self, features: Floats, values: Floats, settings: Settings, seed: int) -> None:
        method = "exact" if len(values) <= _MOST_SAMPLES_FOR_EXACT_SPLITS else "hist"
        options = settings | {"tree_method": method, "seed": seed, "nthread": 1}
        self._knows_gaps = np.isnan(features).any(axis=0)
        rounds = options.pop("n_estimators")
        self._booster = xgboost.train(options, xgboost.DMatrix(features, values, nthread=1), rounds)

    @staticmethod
    def shared_fit(candidate: Settings, feature_count: int) -> Settings:
        return candidate

    def predict(self, features: Floats, candidates: Sequence[Settings]) -> list[Floats]:
        # Where training had no gaps, XGBoost would treat one as an extreme value. Use the mean.
        features = np.where(np.isnan(features) & ~self._knows_gaps, 0, features)
        rows = xgboost.DMatrix(features, nthread=thread_count())
        return [
            self._booster.predict(rows, iteration_range=(0, candidate["n_estimators"])).astype(
                float
            )
            for candidate in candidates
        ]

    def shap_values(self, features: Floats) -> Floats:
        return self._booster.predict(xgboost.DMatrix(features), pred_contribs=True)[:, :-1]
