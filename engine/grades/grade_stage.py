"""Stage 3: grade from location and domains, by a forest and, when blended, by kriging too."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..geostats.kriging import FittedKriging
from ..learners.forest_search import InnerFold, Labelled, Search, SharedForests
from ..learners.mixing import convex_weights
from ..resources.shapes.domains import group_means
from ..runtime.arrays import Flags, Floats, Integers
from .hole_kriging import in_runs, krige_holes
from .training import Training

# Among many directions, a split would seldom be offered a domain that stood in one column.
_DOMAIN_COLUMNS = 2
_LEAST_WEIGHT = 0.03
_BACKGROUND = 0.1
# Barren core is assumed, not measured, so it has little say in the blend.
_BARREN_WEIGHT = 0.01


class GradeStage:
    """What some of the training samples teach. `shares` are by place and domain."""

    def __init__(self, training: Training, members: Flags) -> None:
        self._training, self._samples = training, training.samples.subset(members)
        domains = training.domains
        targets, weights = training.targets[members], training.weights[members]
        self._combinations = domains.filled_combinations(self._samples)
        ranks = domains.ranked(self._combinations, targets[:, 0], weights)
        copies = (
            math.ceil(_DOMAIN_COLUMNS / max(ranks.shape[1], 1)) if training.protocol.oblique else 1
        )
        self.domain_features = np.tile(ranks, copies)
        everyone = np.arange(len(ranks))
        self.shifts = training.apart(training.features, everyone)
        self._slots = training.apart(training.samples.coordinates, everyone)
        features = self._features(training.features[members], self._combinations)
        self.labelled = Labelled(features, targets, weights)
        above = self._samples.values - training.scale.floor
        self._means = group_means(self._combinations, len(ranks), above, weights)
        # Ratios to a barren domain's mean would be all noise.
        self._background = _BACKGROUND * above.mean() or 1.0
        self._means += self._background
        self._ratios = replace(
            self._samples,
            coordinates=self._samples.coordinates + self._slots[self._combinations],
            values=(above + self._background) / self._means[self._combinations],
            holes=self._samples.holes * len(ranks) + training.groups[self._combinations],
            domains=self._samples.domains[:, :0],
        )

    def rows(self, located: Floats, shares: Floats) -> tuple[Floats, tuple[Integers, Floats]]:
        """Features for each domain that each place may be in, and each row's place and share."""
        places, combinations = map(np.ascontiguousarray, np.nonzero(shares))
        return self._features(located[places], combinations), (places, shares[places, combinations])

    def forest_estimates(self, by_row: Floats, mix: tuple[Integers, Floats]) -> Floats:
        places, shares = mix
        by_domain = self._training.scale.estimates(by_row.T)
        return np.array([np.bincount(places, shares * each) for each in by_domain])

    def kriged(self, coordinates: Floats, shares: Floats) -> Floats:
        """The domains' mean grades, times the kriged ratio to them. Less the floor, as the rest."""
        groups, grades = self._training.groups, np.zeros(len(coordinates))
        for group in np.unique(groups[shares.any(axis=0)]):
            own = np.flatnonzero(groups == group)
            places = np.flatnonzero(shares[:, own].any(axis=1))
            moved = coordinates[places] + self._slots[own[0]]
            ratios = self._kriging.predict(moved, with_variance=False).estimate
            by_domain = np.maximum(ratios[:, None] * self._means[own] - self._background, 0)
            grades[places] += (shares[places][:, own] * by_domain).sum(axis=1)
        return grades

    @cached_property
    def _kriging(self) -> FittedKriging:
        variogram = self._training.variogram
        return krige_holes(in_runs(self._ratios, variogram, self._training.run_length), variogram)

    def _features(self, located: Floats, combinations: Integers) -> Floats:
        moved = located + self.shifts[combinations]
        return np.hstack([moved, self.domain_features[combinations]], dtype=np.float32)


class GradeTuning:
    """Inner validation holes get the domains that were predicted for them, as blocks will."""

    def __init__(self, training: Training, folds: list[Flags], shares: list[Floats]) -> None:
        self._training, self._folds, self._shares = training, folds, shares
        self._stages = [GradeStage(training, ~held_out) for held_out in folds]
        self._inner, self._mixes = [], []
        for stage, held_out, share in zip(self._stages, folds, shares, strict=True):
            rows, mix = stage.rows(training.features[held_out], share)
            scored = Labelled(rows, training.targets[held_out], training.weights[held_out])
            self._inner.append(InnerFold(stage.labelled, scored, mix))
            self._mixes.append(mix)

    def shared_forests(self, seed: int) -> SharedForests:
        protocol, features = self._training.protocol, self._inner[0].train.features.shape[1]
        space = protocol.search_space(features)
        return SharedForests(self._inner, space, protocol.forest, seed)

    def tune(self, seed: int) -> tuple[Search, Floats]:
        """The search, and the weights of the forest's estimates and then of kriging."""
        training, forests = self._training, self.shared_forests(seed)
        search = forests.search(training.protocol.swarm, seed)
        if not training.protocol.blended:
            return search, np.array([1.0, 0.0])
        estimates, values, weights = [], [], []
        for fold, by_row in enumerate(forests.cross_fitted(search.settings)):
            stage, held_out = self._stages[fold], training.samples.subset(self._folds[fold])
            mix = self._mixes[fold]
            kriged = stage.kriged(held_out.coordinates, self._shares[fold])
            estimates.append(np.vstack([stage.forest_estimates(by_row, mix), kriged]))
            values.append(held_out.values - training.scale.floor)
            weights.append(held_out.lengths * np.where(held_out.is_assayed, 1, _BARREN_WEIGHT))
        return search, _blend(np.hstack(estimates), np.hstack(values), np.hstack(weights))


def _blend(estimates: Floats, values: Floats, lengths: Floats) -> Floats:
    """The weights of the mix that best fits the held-out grades.

    A squared mean of roots runs low, so it is first raised to the held-out metal, though never past
    the plain mean's, as a few rich holes could ask for that. Errors grow with the grade, so each
    counts against it, or those holes would set the weights too.
    """
    metal, raised = estimates @ lengths, np.ones(len(estimates))
    if metal.all():
        raised[1:-1] = np.maximum(min(values @ lengths, metal[0]) / metal[1:-1], 1)
    level = estimates.mean(axis=0)
    emphasis = np.sqrt(lengths / (level + (0.2 * level.mean() or 1.0)))
    errors = (estimates.T * raised - values[:, None]) * emphasis[:, None]
    weights = convex_weights(errors / (np.abs(errors).max() or 1.0))
    weights[weights < _LEAST_WEIGHT] = 0
    return raised * weights / weights.sum()
