"""The paper's benchmark: the same three stages, with grid-searched support vector machines."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..learners.learner import Settings
from ..learners.svm import fit_svm, search_svm
from ..learners.tuning import INNER_FOLDS
from ..resources.shapes.domains import Domains
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import Samples
from ..validation.class_scores import class_scores, confusion_matrix
from .grade_model import Estimates, GradeModel
from .splits import hole_folds
from .training import Training

# An SVM's time grows with the square of its samples or worse, so neighbours in a hole are merged.
_MOST_SAMPLES, _MOST_PUBLISHED_SAMPLES = 2000, 5000


class SvmWorkflow:
    def __init__(self, model: GradeModel, samples: Samples) -> None:
        most = _MOST_SAMPLES if model.protocol.most_samples else _MOST_PUBLISHED_SAMPLES
        protocol = replace(
            model.protocol, most_samples=most, oblique=False, shaped=False, blended=False
        )
        samples = Training(samples, protocol, model.cap).samples.thinned(2 * most)
        self.domains, self._objective = Domains(samples), model.objective
        places, values = samples.coordinates, samples.values
        self._centre, self._spread = (
            places.mean(axis=0),
            np.where(np.ptp(places, axis=0), places.std(axis=0), 1),
        )
        self._mean, self._unit, self._floor = (
            values.mean(),
            values.std() or 1.0,
            samples.floor,
        )
        self._located = (places - self._centre) / self._spread
        self._folds = hole_folds(samples.hole_groups, INNER_FOLDS, model.seed)
        logged = self.domains.combinations[self.domains.filled_combinations(samples)]
        tuned = list(map(self._classifier, logged.T))
        self._classifiers = [classifier for classifier, _ in tuned]
        known = self._features(self._located, list(logged.T))
        predicted = self._features(self._located, [classes for _, classes in tuned])
        targets = (values - self._mean) / self._unit
        settings, _ = search_svm(
            partial(_held_out, known, predicted, targets),
            self._folds,
            lambda grades: -float(np.sum((grades - targets) ** 2)),
        )
        self._regressor = fit_svm(known, targets, settings)

    def predict(self, coordinates: Floats) -> Estimates:
        located = (coordinates - self._centre) / self._spread
        classes = [classifier.predict(located) for classifier in self._classifiers]
        grades = self._mean + self._unit * self._regressor.predict(self._features(located, classes))
        certain = self._one_hot(classes)
        return Estimates(
            np.maximum(grades, self._floor), self.domains.likeliest(certain, len(grades)), certain
        )

    def _classifier(self, classes: Integers) -> tuple[Any, Integers]:
        def score(predicted: Integers) -> float:
            return class_scores(confusion_matrix(classes, predicted, classes.max() + 1))[
                self._objective
            ]

        predict = partial(_held_out, self._located, self._located, classes)
        settings, cross_fitted = search_svm(predict, self._folds, score)
        return fit_svm(self._located, classes, settings), cross_fitted

    def _one_hot(self, classes: list[Integers]) -> list[Floats]:
        return [np.eye(len(names))[c] for names, c in zip(self.domains.names, classes, strict=True)]

    def _features(self, located: Floats, classes: list[Integers]) -> Floats:
        return np.hstack([located, *self._one_hot(classes)])


def _held_out(
    known: Floats, predicted: Floats, targets: np.ndarray, settings: Settings, fold: Flags
) -> np.ndarray:
    return fit_svm(known[~fold], targets[~fold], settings).predict(predicted[fold])
