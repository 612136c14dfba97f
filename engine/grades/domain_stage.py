"""The paper's stages 1 and 2: a forest that classifies each domain field from location."""

from functools import cached_property

import numpy as np

from ..learners.forest_search import InnerFold, Labelled, Search, SharedForests
from ..learners.growing import grow_forest
from ..learners.lattice_evaluation import Lattice, LatticeTrees
from ..resources.shapes.domains import UNLOGGED
from ..runtime.arrays import Flags, Floats, Integers
from ..validation.class_scores import CLASS_SCORES
from .training import Training


class DomainStage:
    def __init__(self, training: Training) -> None:
        self.training, domains, logged = training, training.domains, training.samples.domains
        self.labels = list(zip(domains.classes(logged).T, map(len, domains.names), strict=True))

    def shared_forests(
        self, number: int, folds: list[Flags], objective: str, seed: int
    ) -> SharedForests:
        training, (labels, classes) = self.training, self.labels[number]
        scored = Labelled(
            training.features, np.maximum(labels, 0), training.weights * (labels != UNLOGGED)
        )
        inner = [
            InnerFold(
                self.logged(labels, ~held_out), Labelled(*(part[held_out] for part in scored))
            )
            for held_out in folds
        ]
        space = training.protocol.search_space(training.features.shape[1])
        return SharedForests(
            inner, space, training.protocol.forest, seed, classes, CLASS_SCORES[objective]
        )

    def tune(
        self, folds: list[Flags], objective: str, seed: int
    ) -> tuple[list[Search], list[Floats]]:
        """The searches, and each fold's `shares` by forests that never saw it."""
        searches, by_forest = [], []
        for number in range(len(self.labels)):
            forests = self.shared_forests(number, folds, objective, seed)
            searches.append(forests.search(self.training.protocol.swarm, seed))
            by_forest.append(forests.cross_fitted(searches[-1].settings))
        return searches, [
            self.shares([by_fold[fold] for by_fold in by_forest], int(held_out.sum()))
            for fold, held_out in enumerate(folds)
        ]

    def shares(self, probabilities: list[Floats], count: int) -> Floats:
        """Each of `count` places is wholly of its likeliest domain."""
        domains = self.training.domains
        return np.eye(len(domains.combinations))[domains.likeliest(probabilities, count)]

    def logged(self, labels: Integers, members: Flags) -> Labelled:
        logged = members & (labels != UNLOGGED)
        chosen, training = logged if logged.any() else members, self.training
        return Labelled(
            training.features[chosen], np.maximum(labels[chosen], 0), training.weights[chosen]
        )


class Classifiers:
    """They give each domain's share of each place, and each field's probabilities."""

    def __init__(self, stage: DomainStage, searches: list[Search], seed: int) -> None:
        self._stage, self.forests = stage, []
        everything = np.ones(len(stage.training.samples), dtype=bool)
        for (labels, classes), search in zip(stage.labels, searches, strict=True):
            features, targets, weights = stage.logged(labels, everything)
            settings = stage.training.protocol.final(search.settings)
            self.forests.append(grow_forest(features, targets, settings, seed, weights, classes)[0])

    def at(self, coordinates: Floats) -> tuple[Floats, list[Floats]]:
        located = self._stage.training.locate(coordinates)
        probabilities = [forest.means(located) for forest in self.forests]
        return self._stage.shares(probabilities, len(located)), probabilities

    def on(self, centres: Lattice, inside: Flags) -> tuple[Floats, list[Floats]]:
        located = self._stage.training.locate_lattice(centres)
        probabilities = [f.means(located)[:, inside].T.clip(0, 1) for f in self._on_lattice]
        return self._stage.shares(probabilities, int(inside.sum())), probabilities

    @cached_property
    def _on_lattice(self) -> list[LatticeTrees]:
        return list(map(LatticeTrees, self.forests))
