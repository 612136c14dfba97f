"""The grade model: domains from location, and then grade from both, each tuned on whole holes."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..learners.forest_search import Search
from ..learners.tuning import INNER_FOLDS
from ..resources.shapes.geology import Geology
from ..resources.shapes.geometry import Geometry, GeometryTuning, Logs
from ..resources.solids.filling import Solids
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import Samples
from .check_estimates import CheckEstimator
from .domain_stage import Classifiers, DomainStage
from .estimation import FOREST, SEARCHING, Estimation
from .forest_estimates import Forests
from .grade_stage import GradeTuning
from .protocols import RECOMMENDED, GradeProtocol
from .splits import hole_folds
from .training import Training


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

    `objective` tunes the paper's classifiers of the domains. With `solids`, the samples' domains
    must be those of `within_solids`.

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
    estimation: Estimation = Estimation()
    solids: Solids | None = None

    def training(self, samples: Samples) -> Training:
        protocol = self.protocol
        if self.estimation.method == FOREST:
            protocol = replace(protocol, blended=False)
        return Training(samples, protocol, self.cap, self.estimation, self.solids is not None)

    def fit(self, samples: Samples, tuned: Tuned | None = None) -> FittedGradeModel:
        """Tune on these samples alone, unless `tuned` settings are given, and fit to them all."""
        training, is_searched = self.training(samples), self.estimation.method in SEARCHING
        trainings = [] if is_searched else [training, *training.of_others()]
        if tuned is None:
            folds, domains, shares = self._tune_domains(training)
            grades = [GradeTuning(each, folds, shares).tune(self.seed) for each in trainings]
            tuned = Tuned(domains, grades)
        estimator = (
            CheckEstimator(training, self.estimation)
            if is_searched
            else Forests(trainings, tuned.grades, self.seed)
        )
        return FittedGradeModel(training, tuned, estimator, self.seed)

    def fit_geology(self, samples: Samples) -> Geology:
        """What the realisations need, and no more. It is the same as a fitted model's."""
        return self.geology_of(self.training(samples))

    def geology_of(self, training: Training) -> Geology:
        tuning = _logs(training, self.seed).tune(self._folds(training), self.solids)[0]
        return _geology(training, tuning, self.seed)

    def _folds(self, training: Training) -> list[Flags]:
        return hole_folds(training.samples.hole_groups, INNER_FOLDS, self.seed)

    def _tune_domains(
        self, training: Training
    ) -> tuple[list[Flags], GeometryTuning | list[Search], list[Floats]]:
        folds = self._folds(training)
        if self.protocol.shaped:
            return folds, *_logs(training, self.seed).tune(folds, self.solids)
        return folds, *DomainStage(training).tune(folds, self.objective, self.seed)


class FittedGradeModel:
    """Its `shapes` are a `Geology` or, as published, the paper's `Classifiers`."""

    def __init__(
        self, training: Training, tuned: Tuned, estimator: Forests | CheckEstimator, seed: int
    ) -> None:
        self.training, self.tuned, self.domains = training, tuned, training.domains
        self.estimator = estimator
        self.shapes = (
            _geology(self.training, tuned.domains, seed)
            if isinstance(tuned.domains, GeometryTuning)
            else Classifiers(DomainStage(self.training), tuned.domains, seed)
        )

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
        grades = self.estimator.at(coordinates, shares / shares.sum(axis=1, keepdims=True))
        return Estimates(grades[0], likeliest, probabilities, grades[1:])

    def within(self, coordinates: Floats, domains: Integers) -> Floats:
        """The first grade at points, if each were in the given domain."""
        return self.estimator.at(
            coordinates, np.eye(len(self.domains.combinations))[domains], most=1
        )[0]

    def notes(self) -> list[str]:
        """What was chosen about the domains."""
        shapes = self.shapes.notes() if isinstance(self.shapes, Geology) else []
        return self.domains.notes(self.training.composites) + shapes


def _logs(training: Training, seed: int) -> Logs:
    return Logs(training.samples, training.domains, training.locate, seed)


def _geology(training: Training, tuning: GeometryTuning, seed: int) -> Geology:
    geometry = Geometry(_logs(training, seed), tuning)
    labels, runs, typed = training.labels, training.runs.of_sample, training.typed_variograms
    return Geology(training.composites, labels, runs, training.groups, geometry, typed)
