"""Grid search in which one fit scores many settings.

A smaller ensemble is a prefix of a larger one, and a shallower tree a truncation of a deeper one.
So candidates are grouped by the one fit that holds them all.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..runtime.arrays import Floats, Integers
from .grids import candidates_of
from .learner import Inputs, Settings

INNER_FOLDS = 3


class Ensemble(Protocol):
    def __init__(self, features: Floats, values: Floats, settings: Settings, seed: int) -> None: ...

    @staticmethod
    def shared_fit(candidate: Settings, feature_count: int) -> Settings:
        """The settings of the fit that holds `candidate`, given enough estimators."""
        ...

    def predict(self, features: Floats, candidates: Sequence[Settings]) -> list[Floats]: ...


def inner_folds(count: int, seed: int) -> Integers:
    """Random, not spatial: residuals from spatial folds would count the local signal twice."""
    return np.random.default_rng(seed).permutation(count) % INNER_FOLDS


def predict_candidates(
    kind: type[Ensemble],
    candidates: Sequence[Settings],
    train: tuple[Floats, Floats],
    test: Floats,
    seed: int,
) -> Floats:
    """A row of predictions at `test` for each candidate, fitted to the features and values."""
    groups: dict[tuple, list[int]] = {}
    for number, candidate in enumerate(candidates):
        shared = kind.shared_fit(candidate, test.shape[1]) | {"n_estimators": None}
        groups.setdefault(tuple(shared.items()), []).append(number)
    predictions = np.empty((len(candidates), len(test)))
    for shared_items, numbers in groups.items():
        members = [candidates[number] for number in numbers]
        most = max(member["n_estimators"] for member in members)
        fitted = kind(*train, dict(shared_items, n_estimators=most), seed)
        predictions[numbers] = fitted.predict(test, members)
    return predictions


def best_candidate(out_of_fold: Floats, values: Floats, folds: Integers) -> int:
    """The row with the least mean squared error, averaged over folds as scikit-learn does."""
    return int(((out_of_fold - values) ** 2 @ (1 / np.bincount(folds)[folds])).argmin())


class TunedEnsemble:
    """The best of a grid by inner cross-validation, refitted on all the samples."""

    def __init__(
        self, kind: type[Ensemble], grid: Settings, features: Floats, values: Floats, seed: int
    ) -> None:
        candidates, folds = candidates_of(grid), inner_folds(len(values), seed)
        out_of_fold = np.empty((len(candidates), len(values)))
        for held_out in (folds == fold for fold in range(INNER_FOLDS)):
            train = features[~held_out], values[~held_out]
            out_of_fold[:, held_out] = predict_candidates(
                kind, candidates, train, features[held_out], seed
            )
        best = best_candidate(out_of_fold, values, folds)
        self.settings, self.cross_fitted = candidates[best], out_of_fold[best]
        self.ensemble = kind(
            features, values, kind.shared_fit(self.settings, features.shape[1]), seed
        )

    def predict(self, inputs: Inputs) -> Floats:
        return self.ensemble.predict(inputs.features, [self.settings])[0]
