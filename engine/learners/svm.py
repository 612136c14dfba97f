"""Support vector machines with a radial kernel, tuned by grid search."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC, SVR

from ..parallel import spread
from ..runtime.arrays import Flags, Floats
from .grids import candidates_of
from .learner import Settings

# For standardised features and targets.
_GRID = candidates_of({"C": [0.3, 3, 30], "gamma": [0.1, 1, 10, 100]})


def fit_svm(features: Floats, targets: np.ndarray, settings: Settings) -> Any:
    """A classifier if the targets are whole numbers."""
    if targets.dtype.kind == "f":
        return SVR(**settings).fit(features, targets)
    return (SVC(**settings) if np.ptp(targets) else DummyClassifier()).fit(features, targets)


def search_svm(
    predict: Callable[[Settings, Flags], np.ndarray],
    folds: list[Flags],
    score: Callable[[np.ndarray], float],
) -> tuple[Settings, np.ndarray]:
    """The best settings, and their cross-fitted predictions. `predict` holds out one fold."""
    order = np.argsort(np.concatenate(list(map(np.flatnonzero, folds))))

    def cross_fitted(settings: Settings) -> np.ndarray:
        return np.concatenate([predict(settings, held_out) for held_out in folds])[order]

    trials = zip(_GRID, spread(cross_fitted, _GRID), strict=True)
    return max(trials, key=lambda trial: score(trial[1]))
