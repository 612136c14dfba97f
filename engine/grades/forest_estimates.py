"""Grades from the paper's forest, blended with kriging where that predicts better."""

from functools import cached_property

import numpy as np

from ..learners.forest_search import Search
from ..learners.growing import grow_forest
from ..learners.lattice_evaluation import Lattice, LatticeTrees
from ..runtime.arrays import Flags, Floats
from .grade_stage import GradeStage
from .training import Training

_POINTS_PER_BLOCK_SIDE = 2


class Forests:
    """A `GradeEstimator` for each variable. It answers as a `CheckEstimator` does."""

    def __init__(
        self, trainings: list[Training], tuned: list[tuple[Search, Floats]], seed: int
    ) -> None:
        self._variables = trainings[0].composites.variables
        self.by_variable = [
            GradeEstimator(training, *settings, seed)
            for training, settings in zip(trainings, tuned, strict=False)
        ]

    def at(
        self, coordinates: Floats, shares: Floats, edges: Floats | None = None, most: int = 0
    ) -> Floats:
        """By variable, for the first `most` if that is given. A point stands for its block."""
        return np.array([each.at(coordinates, shares) for each in self.by_variable[: most or None]])

    def in_blocks(
        self, centres: Lattice, inside: Flags, shares: Floats, masses: Floats
    ) -> tuple[Floats, dict[str, Floats]]:
        grades = [
            each.in_blocks(centres, inside, shares if variable.is_density else masses)
            for each, variable in zip(self.by_variable, self._variables, strict=True)
        ]
        return np.array(grades), {}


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
