"""How good predicted classes are.

Each score takes, along the last axis, every class's weight that was predicted rightly, that was
predicted, and that is true. Balanced accuracy and F1 are over the classes that truly occur.
"""

import numpy as np

from ..runtime.arrays import Floats, Integers


def overall_accuracy(right: Floats, predicted: Floats, true: Floats) -> Floats:
    return _ratio(right.sum(axis=-1), true.sum())


def balanced_accuracy(right: Floats, predicted: Floats, true: Floats) -> Floats:
    return _ratio(_ratio(right, true).sum(axis=-1), np.count_nonzero(true))


def macro_f1(right: Floats, predicted: Floats, true: Floats) -> Floats:
    return _ratio(_ratio(2 * right, predicted + true).sum(axis=-1), np.count_nonzero(true))


def weighted_f1(right: Floats, predicted: Floats, true: Floats) -> Floats:
    return _ratio(_ratio(2 * right, predicted + true) @ true, true.sum())


def kappa(right: Floats, predicted: Floats, true: Floats) -> Floats:
    by_chance = _ratio(predicted @ true, true.sum() ** 2)
    return _ratio(overall_accuracy(right, predicted, true) - by_chance, 1 - by_chance)


CLASS_SCORES = {
    "accuracy": overall_accuracy,
    "balanced accuracy": balanced_accuracy,
    "macro f1": macro_f1,
    "weighted f1": weighted_f1,
    "kappa": kappa,
}


def confusion_matrix(true: Integers, predicted: Integers, classes: int) -> Integers:
    """A row per true class."""
    return np.bincount(true * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_scores(confusion: Integers) -> dict[str, float]:
    tallies = np.array([confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1)], float)
    return {name: float(score(*tallies)) for name, score in CLASS_SCORES.items()}


def _ratio(part: Floats, whole: Floats | float | np.number) -> Floats:
    return part / np.where(whole > 1e-9, whole, np.inf)
