"""Tests a grade model on whole holes that had no part in it, and fits the model to deliver."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..resources.shapes.domains import OTHER, Domains
from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.progress import SILENT, Progress
from ..samples import Samples
from ..validation.class_scores import class_scores, confusion_matrix
from ..validation.hold_out import Split, hold_out
from ..validation.scores import Scores
from .grade_model import FittedGradeModel, GradeModel
from .splits import OUTER_FOLDS, hole_folds

_TRAINING_SAMPLES_SCORED = 10_000
_TREES_FOR_BOUNDS = 50


class Predictions(NamedTuple):
    """Of some `samples`. `domains` are numbered as the logs are, with -1 for a rare class."""

    samples: Samples
    grades: Floats
    domains: Floats

    @classmethod
    def by(cls, fitted: FittedGradeModel, samples: Samples) -> Predictions:
        found = fitted.predict(samples.coordinates)
        classes = fitted.domains.as_logged(found.combinations)[:, : len(samples.fields)]
        return cls(samples, found.grades, classes)

    @classmethod
    def of_training(cls, fitted: FittedGradeModel, samples: Samples) -> Predictions:
        return cls.by(fitted, samples.thinned(_TRAINING_SAMPLES_SCORED))

    @classmethod
    def joined(cls, samples: Samples, splits: list[Flags], parts: list[Predictions]) -> Predictions:
        held_out = samples.subset(np.concatenate(list(map(np.flatnonzero, splits))))
        return cls(held_out, *(np.concatenate([part[i] for part in parts]) for i in (1, 2)))

    @property
    def scores(self) -> Scores:
        """Of the assayed composites. Barren core is easy to predict, and would flatter them."""
        is_assayed = self.samples.is_assayed
        return Scores.of(self.samples.values[is_assayed], self.grades[is_assayed])

    def confusions(self, domains: Domains) -> list[Confusion]:
        """For each field, with the classes that `domains` tells apart."""
        found = []
        for number, (field, kept) in enumerate(
            zip(self.samples.fields, domains.kept, strict=False)
        ):
            pairs = np.array([self.samples.domains[:, number], self.domains[:, number]])
            pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
            true, predicted = np.where(
                np.isin(pairs, kept), np.searchsorted(kept, pairs), len(kept)
            )
            names = [
                *domains.names[number][: len(kept)],
                *[OTHER] * (not np.isin(pairs, kept).all()),
            ]
            found.append(
                Confusion(field.name, names, confusion_matrix(true, predicted, len(names)))
            )
        return found


class Confusion(NamedTuple):
    field: str
    names: list[str]
    counts: Integers

    @property
    def scores(self) -> dict[str, float]:
        return class_scores(self.counts)


@dataclass(frozen=True)
class HoleValidation:
    """`training` is the first split's model at its own samples."""

    splits: list[Flags]
    by_split: list[Predictions]
    held_out: Predictions
    training: Predictions


def fit_and_validate(
    model: GradeModel, samples: Samples, splits: list[Flags], progress: Progress = SILENT
) -> tuple[FittedGradeModel, HoleValidation]:
    """With one split, as in the paper, its settings are kept. With more, all holes tune anew."""

    is_kept = len(splits) == 1
    # Only the first grade is scored, so the others matter only if the settings are kept.
    scored = samples if is_kept else replace(samples, others=())

    def trial(model: GradeModel, split: Split) -> Any:
        if not split.held_out.any():
            return model.fit(samples)
        fitted = model.fit(split.train)
        is_first = split.number == (not is_kept)
        own = Predictions.of_training(fitted, split.train) if is_first else None
        return fitted.tuned, Predictions.by(fitted, split.test), own

    tried = splits if is_kept else [np.zeros(len(samples), dtype=bool), *splits]
    results = [result for *_, result in hold_out(trial, [model], scored, tried, progress)]
    tuned, by_split, (training, *_) = zip(*results[-len(splits) :], strict=True)
    held_out = Predictions.joined(samples, splits, list(by_split))
    validation = HoleValidation(splits, list(by_split), held_out, training)
    return model.fit(samples, tuned[0]) if is_kept else results[0], validation


def errors_for_bounds(
    model: GradeModel, fitted: FittedGradeModel, samples: Samples
) -> list[tuple[Flags, Floats]]:
    """Splits and their held-out grades. The paper's one split has too few holes for this."""
    quick = replace(model, protocol=replace(model.protocol, final_trees=_TREES_FOR_BOUNDS))
    tuned, samples = fitted.tuned, replace(samples, others=())

    def predict(model: GradeModel, split: Split) -> Floats:
        return model.fit(split.train, tuned).predict(split.test.coordinates).grades

    splits = hole_folds(samples.hole_groups, OUTER_FOLDS, model.seed)
    return [result[1:] for result in hold_out(predict, [quick], samples, splits)]
