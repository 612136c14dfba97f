"""The grade model: domains from location, and then grade from both, each tuned on whole holes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..learners.forest_search import Search
from ..learners.growing import grow_forest
from ..learners.lattice_evaluation import Lattice, LatticeTrees
from ..learners.tuning import INNER_FOLDS
from .domain_stage import DomainStage
from .domains import UNLOGGED
from .grade_stage import GradeStage, GradeTuning
from .hole_samples import HoleSamples
from .recipes import RECOMMENDED, Recipe
from .splits import hole_folds
from .training import Training

_POINTS_PER_BLOCK_SIDE = 2


class Estimates(NamedTuple):
    """`combinations` index the model's `domains`. `probabilities` are by field, place and class."""

    grades: Floats
    combinations: Integers
    probabilities: list[Floats]


@dataclass(frozen=True)
class Tuned:
    classifiers: list[Search]
    sharpness: float
    regressor: Search
    blend: Floats


@dataclass(frozen=True)
class GradeModel:
    """Grades above `cap` are cut to it before anything is learnt. `objective` tunes the domains."""

    recipe: Recipe = RECOMMENDED
    objective: str = "balanced accuracy"
    cap: float | None = None
    seed: int = 0

    def fit(self, samples: HoleSamples, tuned: Tuned | None = None) -> FittedGradeModel:
        """Tune on these samples alone, unless `tuned` settings are given, and fit to them all."""
        training = Training(samples, self.recipe, self.cap)
        classifying = DomainStage(training)
        if tuned is None:
            folds = hole_folds(training.samples.holes, INNER_FOLDS, self.seed)
            searches, sharpness, shares = classifying.tune(folds, self.objective, self.seed)
            tuned = Tuned(
                searches, sharpness, *GradeTuning(training, folds, shares).tune(self.seed)
            )
        return FittedGradeModel(training, classifying, tuned, self.seed)


class FittedGradeModel:
    def __init__(
        self, training: Training, classifying: DomainStage, tuned: Tuned, seed: int
    ) -> None:
        self.training, self.tuned, self.domains = training, tuned, training.domains
        self._classifying, self._classifiers = (
            classifying,
            classifying.grow(tuned.classifiers, seed),
        )
        self._grading = GradeStage(training, np.ones(len(training.samples), dtype=bool))
        features, targets, weights = self._grading.labelled
        settings = training.recipe.final(tuned.regressor.settings)
        self._regressor = grow_forest(features, targets, settings, seed, weights)[0]

    def predict(self, coordinates: Floats, logged: Floats | None = None) -> Estimates:
        """At points. Blocks have no `logged` domains, so a score with them is only a ceiling."""
        located = self.training.locate(coordinates)
        probabilities = [forest.means(located) for forest in self._classifiers]
        shares = self._classifying.shares(probabilities, self.tuned.sharpness, len(located))
        if logged is not None:
            known = self.domains.logged_combinations(logged)
            shares[known != UNLOGGED] = np.eye(shares.shape[1])[known[known != UNLOGGED]]
        rows, mix = self._grading.rows(located, shares)
        by_forest = self._grading.forest_estimates(self._regressor.means(rows), mix)
        return self._blended(by_forest, coordinates, shares, probabilities)

    def predict_blocks(self, centres: Lattice, inside: Flags) -> Estimates:
        """The average grade of each block that is `inside`, in the domains of its centre."""
        training, (*classifiers, regressor) = self.training, self._on_lattice
        located = Lattice(
            training.locate(centres.origin), centres.steps @ training.directions.T, centres.shape
        )
        probabilities = [forest.means(located)[:, inside].T.clip(0, 1) for forest in classifiers]
        shares = self._classifying.shares(probabilities, self.tuned.sharpness, int(inside.sum()))
        indices, side = np.argwhere(inside), _POINTS_PER_BLOCK_SIDE
        outputs = np.zeros((training.targets.shape[1], len(indices), side**3))
        for combination in np.flatnonzero(shares.any(axis=0)):
            members = np.flatnonzero(shares[:, combination])
            low, high = indices[members].min(axis=0), indices[members].max(axis=0) + 1
            domain = self._grading.domain_features[combination]
            points = Lattice(
                np.append(located.origin + (low + 0.5 / side - 0.5) @ located.steps, domain),
                np.pad(located.steps / side, [(0, 0), (0, len(domain))]),
                tuple(side * (high - low)),
            )
            firsts = np.ravel_multi_index(side * (indices[members] - low).T, points.shape)
            offsets = np.ravel_multi_index(tuple(np.indices([side] * 3)), points.shape).ravel()
            by_point = regressor.means(points).reshape(len(outputs), -1)
            outputs[:, members] += (
                shares[members, combination, None] * by_point[:, firsts[:, None] + offsets]
            )
        by_forest = training.scale.estimates(outputs).mean(axis=2)
        return self._blended(
            by_forest, centres.origin + indices @ centres.steps, shares, probabilities
        )

    @cached_property
    def _on_lattice(self) -> list[LatticeTrees]:
        return [LatticeTrees(trees) for trees in (*self._classifiers, self._regressor)]

    def _blended(
        self, by_forest: Floats, coordinates: Floats, shares: Floats, probabilities: list[Floats]
    ) -> Estimates:
        blend = self.tuned.blend
        grades = blend[:-1] @ by_forest
        if blend[-1]:
            grades += blend[-1] * self._grading.kriged(coordinates, shares)
        return Estimates(
            np.maximum(grades, 0) + self.training.scale.floor,
            self.domains.likeliest(probabilities, len(grades)),
            probabilities[: len(self.domains.names)],
        )
