"""Ridge regression, with its penalty chosen by leaving each sample out."""

import numpy as np

from ..runtime.arrays import Floats

_PENALTIES = np.logspace(0, 4, 9)


class Ridge:
    """A fitted line. Features should be standardised, and NaN counts as their mean."""

    def __init__(self, features: Floats, values: Floats) -> None:
        from sklearn.linear_model import RidgeCV  # it is slow to load

        # A line would carry a freak value of a covariate on to a freak prediction.
        self._low, self._high = np.quantile(np.nan_to_num(features), [0.005, 0.995], axis=0)
        # With a scorer, cv_results_ holds the left-out predictions and not their errors.
        self._ridge = RidgeCV(_PENALTIES, scoring="neg_mean_squared_error", store_cv_results=True)
        self._ridge.fit(self._design(features), values)
        self._chosen = int(np.abs(_PENALTIES - self._ridge.alpha_).argmin())

    def predict(self, features: Floats) -> Floats:
        return self._design(features) @ self._ridge.coef_ + self._ridge.intercept_

    def cross_fitted(self) -> Floats:
        return self._ridge.cv_results_[:, self._chosen]

    def _design(self, features: Floats) -> Floats:
        known = np.where(np.isnan(features), 0, features)
        return np.clip(known, self._low, self._high).astype(float)
