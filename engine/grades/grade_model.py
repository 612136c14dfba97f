"""The grade model: domains from location, and then grade from both, each tuned on whole holes."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..learners.forest_search import Search
from ..learners.growing import grow_forest
from ..learners.lattice_evaluation import Lattice, LatticeTrees
from ..learners.tuning import INNER_FOLDS
from ..resources.shapes.geology import Geology
from ..resources.shapes.geometry import Geometry, GeometryTuning, Logs
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import Samples
from .domain_stage import Classifiers, DomainStage
from .grade_stage import GradeStage, GradeTuning
from .protocols import RECOMMENDED, GradeProtocol
from .splits import hole_folds
from .training import Training

_POINTS_PER_BLOCK_SIDE = 2


class Estimates(NamedTuple):
    """`combinations` index the model's `domains`. `probabilities` are by field, place and class.

    `others` has a row for each further variable.
    """

    grades: Floats
    combinations: Integers
    probabilities: list[Floats]
    others: Floats = np.empty((0, 0))


@dataclass(frozen=True)
class Tuned:
    """`domains` are the shapes' settings, or each field's search. `grades` are by variable."""

    domains: GeometryTuning | list[Search]
    grades: list[tuple[Search, Floats]]


@dataclass(frozen=True)
class GradeModel:
    """Grades above `cap` are cut to it before anything is learnt.

    `objective` tunes the paper's classifiers of the domains.

    >>> from orefield.engine import read_composites
    >>> hole, depth = np.divmod(np.arange(90), 10)
    >>> table = {"hole": hole, "x": hole % 3 * 50, "y": hole // 3 * 50, "z": -2 * depth}
    >>> fitted = GradeModel().fit(read_composites(table | {"Cu": depth}, "Cu")[0])
    >>> round(fitted.predict(np.array([[25, 25, -10.0]])).grades.item())
    5
    """

    protocol: GradeProtocol = RECOMMENDED
    objective: str = "balanced accuracy"
    cap: float | None = None
    seed: int = 0

    def fit(self, samples: Samples, tuned: Tuned | None = None) -> FittedGradeModel:
        """Tune on these samples alone, unless `tuned` settings are given, and fit to them all."""
        training = Training(samples, self.protocol, self.cap)
        trainings = [training, *training.of_others()]
        if tuned is None:
            folds, domains, shares = self._tune_domains(training)
            grades = [GradeTuning(each, folds, shares).tune(self.seed) for each in trainings]
            tuned = Tuned(domains, grades)
        return FittedGradeModel(trainings, tuned, self.seed)

    def fit_geology(self, samples: Samples) -> Geology:
        """What the realisations need, and no more. It is the same as a fitted model's."""
        training = Training(samples, self.protocol, self.cap)
        tuning = _logs(training, self.seed).tune(self._folds(training))[0]
        return _geology(training, tuning, self.seed)

    def _folds(self, training: Training) -> list[Flags]:
        return hole_folds(training.samples.hole_groups, INNER_FOLDS, self.seed)

    def _tune_domains(
        self, training: Training
    ) -> tuple[list[Flags], GeometryTuning | list[Search], list[Floats]]:
        folds = self._folds(training)
        if self.protocol.shaped:
            return folds, *_logs(training, self.seed).tune(folds)
        return folds, *DomainStage(training).tune(folds, self.objective, self.seed)


class FittedGradeModel:
    """Its `shapes` are a `Geology` or, as published, the paper's `Classifiers`."""

    def __init__(self, trainings: list[Training], tuned: Tuned, seed: int) -> None:
        self.training, self.tuned, self.domains = trainings[0], tuned, trainings[0].domains
        self.shapes = (
            _geology(self.training, tuned.domains, seed)
            if isinstance(tuned.domains, GeometryTuning)
            else Classifiers(DomainStage(self.training), tuned.domains, seed)
        )
        self.estimators = [
            GradeEstimator(training, *settings, seed)
            for training, settings in zip(trainings, tuned.grades, strict=False)
        ]

    def predict(self, coordinates: Floats, logged: Floats | None = None) -> Estimates:
        """At points. Blocks have no `logged` domains, so a score with them is only a ceiling."""
        if isinstance(self.shapes, Geology):
            shares = self.shapes.geometry.shares(coordinates)
            likeliest, probabilities = shares.argmax(axis=1), self.domains.by_field(shares)
        else:
            shares, probabilities = self.shapes.at(coordinates)
            likeliest = shares.argmax(axis=1)
        if logged is not None:
            shares = self.domains.given(logged, shares)
        first, *others = (each.at(coordinates, shares) for each in self.estimators)
        return Estimates(first, likeliest, probabilities, np.array(others))

    def within(self, coordinates: Floats, domains: Integers) -> Floats:
        """The first grade at points, if each were in the given domain."""
        return self.estimators[0].at(coordinates, np.eye(len(self.domains.combinations))[domains])

    def notes(self) -> list[str]:
        """What was chosen about the domains."""
        shapes = self.shapes.notes() if isinstance(self.shapes, Geology) else []
        return self.domains.notes(self.training.composites) + shapes


class GradeEstimator:
    """One variable's forest and kriging, blended. `shares` weight the domains at each place."""

    def __init__(self, training: Training, search: Search, blend: Floats, seed: int) -> None:
        self._training, self._blend = training, blend
        self._stage = GradeStage(training, np.ones(len(training.samples), dtype=bool))
        features, targets, weights = self._stage.labelled
        settings = training.protocol.final(search.settings)
        self.forest = grow_forest(features, targets, settings, seed, weights)[0]

    def at(self, coordinates: Floats, shares: Floats) -> Floats:
        rows, mix = self._stage.rows(self._training.locate(coordinates), shares)
        by_forest = self._stage.forest_estimates(self.forest.means(rows), mix)
        return self._blended(by_forest, coordinates, shares)

    def in_blocks(self, centres: Lattice, inside: Flags, shares: Floats) -> Floats:
        """The average grade of each block that is `inside`."""
        training, located = self._training, self._training.locate_lattice(centres)
        indices, side = np.argwhere(inside), _POINTS_PER_BLOCK_SIDE
        by_forest = np.zeros((len(self._blend) - 1, len(indices)))
        for combination in np.flatnonzero(shares.any(axis=0)).tolist():
            members = np.flatnonzero(shares[:, combination])
            low, high = indices[members].min(axis=0), indices[members].max(axis=0) + 1
            domain = self._stage.domain_features[combination]
            origin = located.origin + self._stage.shifts[combination]
            points = Lattice(
                np.append(origin + (low + 0.5 / side - 0.5) @ located.steps, domain),
                np.pad(located.steps / side, [(0, 0), (0, len(domain))]),
                tuple(side * (high - low)),
            )
            firsts = np.ravel_multi_index(tuple(side * (indices[members] - low).T), points.shape)
            offsets = np.ravel_multi_index(tuple(np.indices([side] * 3)), points.shape).ravel()
            by_point = self.on_lattice.means(points).reshape(training.targets.shape[1], -1)
            estimates = training.scale.estimates(by_point[:, firsts[:, None] + offsets])
            by_forest[:, members] += shares[members, combination] * estimates.mean(axis=2)
        return self._blended(by_forest, centres.origin + indices @ centres.steps, shares)

    @cached_property
    def on_lattice(self) -> LatticeTrees:
        return LatticeTrees(self.forest)

    def _blended(self, by_forest: Floats, coordinates: Floats, shares: Floats) -> Floats:
        grades = self._blend[:-1] @ by_forest
        if self._blend[-1]:
            grades += self._blend[-1] * self._stage.kriged(coordinates, shares)
        return np.maximum(grades, 0) + self._training.scale.floor


def _logs(training: Training, seed: int) -> Logs:
    return Logs(training.samples, training.domains, training.locate, seed)


def _geology(training: Training, tuning: GeometryTuning, seed: int) -> Geology:
    geometry = Geometry(_logs(training, seed), tuning)
    return Geology(
        training.composites, training.labels, training.runs.of_sample, training.groups, geometry
    )
