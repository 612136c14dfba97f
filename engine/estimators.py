"""The engine in scikit-learn's style, for its pipelines, `cross_val_score` and the like.

The first columns of X are the coordinates. They must be planar, not degrees.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils.validation import check_is_fitted, validate_data

from .covariate import Covariate
from .geostats.interpolation import AUTO, Interpolation
from .geostats.variogram_text import parse_variogram
from .mapping.model_names import AUTOMATIC
from .mapping.models import fit_model
from .mapping.points import Points
from .mapping.regression_kriging import one_sample_per_site
from .runtime.arrays import Flags, Floats
from .validation.folds import spatial_folds


class KrigingRegressor(RegressorMixin, BaseEstimator):
    """Kriging of two or three coordinates. `variogram` is text, or None to have it fitted.

    >>> X = np.random.default_rng(0).uniform(0, 100, (60, 3))
    >>> KrigingRegressor().fit(X[:40, :2], X[:40, 0]).score(X[40:, :2], X[40:, 0]) > 0.9
    True
    """

    def __init__(
        self,
        variogram: str | None = None,
        neighbours: int | None = None,
        linear_drift: bool = False,
        value_transform: str = AUTO,
    ) -> None:
        self.variogram = variogram
        self.neighbours = neighbours
        self.linear_drift = linear_drift
        self.value_transform = value_transform

    def fit(self, X: ArrayLike, y: ArrayLike) -> KrigingRegressor:
        variogram = parse_variogram(self.variogram) if self.variogram else None
        model = Interpolation(variogram, self.neighbours, self.linear_drift, self.value_transform)
        self.fitted_ = model.fit(*validate_data(self, X, y, y_numeric=True))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._krige(X, with_variance=False)[0]

    def predict_with_std(self, X: ArrayLike) -> tuple[Floats, Floats]:
        estimate, variance = self._krige(X, with_variance=True)
        return estimate, np.sqrt(variance)

    def _krige(self, X: ArrayLike, with_variance: bool) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        return self.fitted_.predict(validate_data(self, X, reset=False), None, with_variance)


class RegressionKrigingRegressor(RegressorMixin, BaseEstimator):
    """X is x, y and then covariates, which may be NaN. `class_columns` of X hold class codes.

    >>> X = np.random.default_rng(0).uniform(0, 100, (60, 3))
    >>> RegressionKrigingRegressor().fit(X[:40], X[:40, 2]).score(X[40:], X[40:, 2]) > 0.9
    True
    """

    def __init__(
        self, model: str = AUTOMATIC, class_columns: Sequence[int] = (), random_state: int = 0
    ) -> None:
        self.model = model
        self.class_columns = class_columns
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> RegressionKrigingRegressor:
        table, values = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        samples, values = one_sample_per_site(self._points(table), values)
        self.fitted_ = fit_model(self.model, samples, values, self.random_state)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        table = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        return self.fitted_.predict(self._points(table)).estimate

    def _points(self, table: Floats) -> Points:
        columns = range(2, table.shape[1])
        covariates = tuple(Covariate(f"column {i}", i in self.class_columns) for i in columns)
        return Points(table[:, :2], table[:, 2:], covariates)


class SpatialKFold(BaseCrossValidator):
    """Folds from X's first two columns. `method` is one of `spatial_folds`'s.

    >>> X = [[0, 0], [0, 1], [90, 0], [90, 1]]
    >>> sorted(test.tolist() for _, test in SpatialKFold(2).split(X))
    [[0, 1], [2, 3]]
    """

    def __init__(self, n_splits: int = 10, method: str = "kmeans", random_state: int = 0) -> None:
        self.n_splits = n_splits
        self.method = method
        self.random_state = random_state

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return self.n_splits

    def _iter_test_masks(
        self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None
    ) -> Iterator[Flags]:
        folds = spatial_folds(
            np.asarray(X)[:, :2].astype(float),
            self.method,
            self.n_splits,
            self.random_state,
            groups=None if groups is None else np.asarray(groups),
        )
        return (folds == fold for fold in range(self.n_splits))
