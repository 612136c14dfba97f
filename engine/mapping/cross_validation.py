"""Predicts each fold from a model that is fitted, start to finish, on the other folds."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..parallel import parallel_map
from ..progress import SILENT, Progress
from ..validation.intervals import HeldOut
from ..validation.knndm import held_out_distances
from ..validation.scores import Scores
from .models import fit_model
from .points import Points


@dataclass(frozen=True)
class CrossValidation:
    folds: Integers
    held_out: HeldOut

    @property
    def scores(self) -> Scores:
        return Scores.of(self.held_out.observed, self.held_out.predicted)


def cross_validate(
    model: str,
    samples: Points,
    values: Floats,
    folds: Integers,
    seed: int,
    progress: Progress = SILENT,
) -> CrossValidation:
    predicted = np.empty(len(values))

    def predict_fold(fold: int) -> None:
        held_out = folds == fold
        fitted = fit_model(model, samples.subset(~held_out), values[~held_out], seed)
        predicted[held_out] = fitted.predict(samples.subset(held_out)).estimate

    parallel_map(predict_fold, np.unique(folds).tolist(), progress)
    distances = held_out_distances(samples.coordinates, folds)
    return CrossValidation(folds, HeldOut(values, predicted, distances))
