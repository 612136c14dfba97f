"""Predicts each fold from models that are tuned and fitted, start to finish, on the other folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..learners.backbones import library_of
from ..runtime.arrays import Floats, Integers
from ..runtime.progress import SILENT, Progress
from ..validation.hold_out import Split, hold_out
from ..validation.intervals import HeldOut
from ..validation.knndm import held_out_distances
from ..validation.scores import Scores
from ..validation.skill import Skill
from .model_names import backbone_of
from .models import families, fit_family, predict_family
from .points import Points
from .protocols import RECOMMENDED, MapProtocol


@dataclass(frozen=True)
class CrossValidation:
    folds: Integers
    held_out: HeldOut

    @property
    def scores(self) -> Scores:
        """Pooled over the folds."""
        return Scores.of(self.held_out.observed, self.held_out.predicted)

    @property
    def skill(self) -> Skill:
        return Skill.of(self.held_out.observed, self.held_out.predicted)

    def by_fold(self, score: str) -> Floats:
        """One of `Scores`, in each fold."""
        parts = [self.held_out.subset(self.folds == fold) for fold in np.unique(self.folds)]
        return np.array([getattr(Scores.of(*part[:2]), score) for part in parts])


def cross_validate(
    names: Sequence[str],
    samples: Points,
    values: Floats,
    folds: Integers,
    seed: int,
    protocol: MapProtocol = RECOMMENDED,
    progress: Progress = SILENT,
) -> dict[str, CrossValidation]:
    results = hold_out(
        partial(_predict_fold, seed, protocol),
        families(names),
        replace(samples, values=values),
        [folds == fold for fold in np.unique(folds)],
        progress,
        holds_the_gil(names, protocol),
        lambda family: library_of(backbone_of(family[0])),
    )
    predicted = {name: np.empty(len(values)) for name in names}
    for _, held_out, estimates in results:
        for name, estimate in estimates.items():
            predicted[name][held_out] = estimate
    distances = held_out_distances(samples.coordinates, folds)
    known = ~np.isnan(values)
    return {
        n: CrossValidation(folds[known], HeldOut(values, predicted[n], distances).subset(known))
        for n in names
    }


def holds_the_gil(names: Sequence[str], protocol: MapProtocol) -> bool:
    """Boosting, networks and full grids spend their time in Python, where threads gain nothing."""
    return not protocol.is_out_of_bag or any(
        backbone_of(name) not in (None, "RF") for name in names
    )


def _predict_fold(
    seed: int, protocol: MapProtocol, family: list[str], split: Split[Points]
) -> dict[str, Floats]:
    train = split.train
    predictions = predict_family(
        fit_family(family, train, train.values, seed, protocol), split.test
    )
    return {name: prediction.estimate for name, prediction in predictions.items()}
