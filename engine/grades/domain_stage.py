"""Stages 1 and 2: a forest that classifies each domain field from location."""

from __future__ import annotations

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..learners.forest_search import InnerFold, Labelled, Search, SharedForests
from ..learners.growing import grow_forest
from ..learners.tree_evaluation import Trees
from ..validation.class_scores import CLASS_SCORES
from .domains import UNLOGGED
from .training import Training

# A less likely domain would cost a pass through the grade forest, and change next to nothing.
_LEAST_PROBABILITY = 0.04


class DomainStage:
    """Probabilities come as a list: each field's, and then, to weight by, the combinations'.

    Those have a forest of their own. The fields aren't independent, and a forest that is tuned to
    pick the right class may give poor probabilities.
    """

    def __init__(self, training: Training) -> None:
        self._training, domains, logged = training, training.domains, training.samples.domains
        self._labels = list(zip(domains.classes(logged).T, map(len, domains.names), strict=True))
        self._is_weighted = bool(training.recipe.weighting and self._labels)
        if self._is_weighted:
            self._labels.append((domains.logged_combinations(logged), len(domains.combinations)))

    def shared_forests(
        self, number: int, folds: list[Flags], objective: str, seed: int
    ) -> SharedForests:
        training, (labels, classes) = self._training, self._labels[number]
        scored = Labelled(
            training.features, np.maximum(labels, 0), training.weights * (labels != UNLOGGED)
        )
        inner = [
            InnerFold(
                self._logged(labels, ~held_out), Labelled(*(part[held_out] for part in scored))
            )
            for held_out in folds
        ]
        space = training.recipe.search_space(training.features.shape[1], classifying=True)
        if number == len(training.domains.names):
            space = training.recipe.weighting or space
        return SharedForests(
            inner, space, training.recipe.forest, seed, classes, CLASS_SCORES[objective]
        )

    def tune(
        self, folds: list[Flags], objective: str, seed: int
    ) -> tuple[list[Search], float, list[Floats]]:
        """The searches, the sharpness, and each fold's `shares` by forests that never saw it."""
        searches, by_forest = [], []
        for number in range(len(self._labels)):
            is_of_a_field = number < len(self._training.domains.names)
            forests = self.shared_forests(
                number, folds, objective if is_of_a_field else "kappa", seed
            )
            searches.append(forests.search(self._training.recipe.swarm, seed))
            by_forest.append(forests.cross_fitted(searches[-1].settings))
        # Random cuts blur a contact, which smears grade across it. Where domains can be followed
        # from hole to hole, that is undone. Where they can't, they really are mixed.
        sharpness = 1 + float(searches[-1].history[-1]) ** 2 if self._is_weighted else 1.0
        shares = [
            self.shares([by_fold[fold] for by_fold in by_forest], sharpness, int(held_out.sum()))
            for fold, held_out in enumerate(folds)
        ]
        return searches, sharpness, shares

    def grow(self, searches: list[Search], seed: int) -> list[Trees]:
        forests, everything = [], np.ones(len(self._training.samples), dtype=bool)
        for (labels, classes), search in zip(self._labels, searches, strict=True):
            features, targets, weights = self._logged(labels, everything)
            settings = self._training.recipe.final(search.settings)
            forests.append(grow_forest(features, targets, settings, seed, weights, classes)[0])
        return forests

    def shares(self, probabilities: list[Floats], sharpness: float, count: int) -> Floats:
        """The weight of each combination in each of `count` estimates."""
        if self._is_weighted:
            return _sharpened(probabilities[-1], sharpness)
        domains = self._training.domains
        return np.eye(len(domains.combinations))[domains.likeliest(probabilities, count)]

    def _logged(self, labels: Integers, members: Flags) -> Labelled:
        logged = members & (labels != UNLOGGED)
        chosen, training = logged if logged.any() else members, self._training
        return Labelled(
            training.features[chosen], np.maximum(labels[chosen], 0), training.weights[chosen]
        )


def _sharpened(probabilities: Floats, power: float) -> Floats:
    shares = probabilities**power
    shares /= shares.sum(axis=1, keepdims=True)
    # The margin keeps rounding from deciding a share that is exactly the least.
    shares[shares < np.minimum(_LEAST_PROBABILITY, shares.max(axis=1, keepdims=True)) - 1e-9] = 0
    return shares / shares.sum(axis=1, keepdims=True)
