"""The classes that a model tells apart, and the combinations of them that were logged."""

import numpy as np
from scipy.spatial import KDTree

from ...runtime.arrays import Floats, Integers
from ...samples import Samples
from ...tables.names import listed
from ..stored import domain_titles

UNLOGGED = -1
OTHER = "Other (rare classes)"
# A class in one hole can't be learnt and tested, and a poor sliver would only add noise.
_FEWEST_HOLES, _LEAST_SHARE = 2, 0.002
_MOST_CLASSES, _MOST_COMBINATIONS = 40, 128
# A class's mean grade borrows this many samples from the deposit's.
_BORROWED_SAMPLES = 3


class Domains:
    """Each field's rare classes are pooled, as its last class."""

    def __init__(self, samples: Samples) -> None:
        self.kept = [_common_classes(samples, column) for column in samples.domains.T]
        self.names: list[tuple[str, ...]] = []
        for field, kept, column in zip(samples.fields, self.kept, samples.domains.T, strict=True):
            has_others = not len(kept) or not np.isin(column[~np.isnan(column)], kept).all()
            self.names.append((*map(field.class_name, kept), *[OTHER] * has_others))
        found, members = np.unique(self._filled(samples), axis=0, return_inverse=True)
        commonest = np.argsort(-np.bincount(members.ravel(), samples.lengths), kind="stable")
        self.combinations: Integers = found[np.sort(commonest[:_MOST_COMBINATIONS])]

    def classes(self, logged: Floats) -> Integers:
        """The model's own class numbers. One that it has no place for counts as unlogged."""
        classes = np.full(logged.shape, UNLOGGED)
        for field, (kept, column) in enumerate(zip(self.kept, logged.T, strict=False)):
            numbers = np.where(np.isin(column, kept), np.searchsorted(kept, column), len(kept))
            is_known = ~np.isnan(column) & (numbers < len(self.names[field]))
            classes[is_known, field] = numbers[is_known]
        return classes

    def as_logged(self, combinations: Integers) -> Floats:
        """The class numbers of the logs, with -1 for the pool of rare ones."""
        classes = self.combinations[combinations]
        logged = np.empty(classes.shape)
        for field, kept in enumerate(self.kept):
            logged[:, field] = np.append(kept, -1)[classes[:, field]]
        return logged

    def logged_combinations(self, logged: Floats) -> Integers:
        return self._numbered(self.classes(logged))

    def filled_combinations(self, samples: Samples) -> Integers:
        """An unlogged sample takes the domain of the nearest logged one, so its grade counts."""
        return _fill(self._numbered(self._filled(samples)), samples.coordinates)

    def likeliest(self, probabilities: list[Floats], count: int) -> Integers:
        """Each field's likeliest class at each place, unless those were never logged together."""
        fits = np.zeros((count, len(self.combinations)))
        for by_class, classes in zip(probabilities, self.combinations.T, strict=False):
            fits += np.log(by_class.round(9) + 1e-6)[:, classes]
        return fits.argmax(axis=1)

    def by_field(self, shares: Floats) -> list[Floats]:
        """From shares by place and combination, each field's shares by place and class."""
        return [
            shares @ np.eye(len(names))[classes]
            for names, classes in zip(self.names, self.combinations.T, strict=True)
        ]

    def given(self, logged: Floats, shares: Floats) -> Floats:
        """The shares, once it is known what was logged in the first fields."""
        classes = self.classes(logged)[:, None]
        fits = (classes == self.combinations[:, : logged.shape[1]]).all(axis=2)
        known = np.where(fits.any(axis=1, keepdims=True), fits * (shares + 1e-9), shares)
        return known / known.sum(axis=1, keepdims=True)

    def labels(self) -> list[list[str]]:
        """Each combination's class in each field."""
        return [
            [names[c] for names, c in zip(self.names, row, strict=True)]
            for row in self.combinations
        ]

    def titles(self) -> list[str]:
        return domain_titles(self.labels())

    def notes(self, samples: Samples) -> list[str]:
        notes = []
        for field, kept, column in zip(samples.fields, self.kept, samples.domains.T, strict=True):
            if unlogged := np.isnan(column).sum():
                notes.append(
                    f"{field.name}: {unlogged:,} composites are unlogged. Their grades count, in "
                    "the domain of the nearest logged one."
                )
            if rare := list(
                map(field.class_name, np.setdiff1d(column[~np.isnan(column)], kept).tolist())
            ):
                notes.append(f"{field.name}: these rare classes are pooled: {listed(rare)}.")
        return notes

    def ranked(self, combinations: Integers, values: Floats, weights: Floats) -> Floats:
        """For each combination, its classes' mean grades: an order that one split can cut."""
        means = np.empty(self.combinations.shape)
        for field, classes in enumerate(self.combinations.T):
            count = len(self.names[field])
            means[:, field] = group_means(classes[combinations], count, values, weights)[classes]
        return means

    def _filled(self, samples: Samples) -> Integers:
        classes = self.classes(samples.domains)
        for column in classes.T:
            column[:] = _fill(column, samples.coordinates)
        return classes

    def _numbered(self, classes: Integers) -> Integers:
        numbers = np.full(len(classes), UNLOGGED)
        for number, combination in enumerate(self.combinations):
            numbers[(classes == combination).all(axis=1)] = number
        return numbers


def group_means(groups: Integers, count: int, values: Floats, weights: Floats) -> Floats:
    borrowed = _BORROWED_SAMPLES * weights.mean()
    totals = np.bincount(groups, values * weights, count)
    totals += borrowed * np.average(values, weights=weights)
    return totals / (np.bincount(groups, weights, count) + borrowed)


def _common_classes(samples: Samples, column: Floats) -> Integers:
    is_logged = ~np.isnan(column)
    classes, holes = column[is_logged].astype(int), samples.holes[is_logged]
    lengths = np.bincount(classes, samples.lengths[is_logged])
    hole_counts = np.bincount(np.unique([classes, holes], axis=1)[0], minlength=len(lengths))
    metal = np.bincount(classes, (samples.lengths * np.abs(samples.values))[is_logged])
    shares = np.maximum(lengths / (lengths.sum() or 1), metal / (metal.sum() or 1))
    common = np.flatnonzero((hole_counts >= _FEWEST_HOLES) & (shares >= _LEAST_SHARE))
    return np.sort(common[np.argsort(-shares[common], kind="stable")[:_MOST_CLASSES]])


def _fill(numbers: Integers, places: Floats) -> Integers:
    known, filled = numbers != UNLOGGED, np.maximum(numbers, 0)
    if known.any() and not known.all():
        filled[~known] = numbers[known][KDTree(places[known]).query(places[~known])[1]]
    return filled
