"""Tunes a forest by particle swarm. One forest per fold and feature count scores every particle."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..parallel import spread
from ..runtime.arrays import Floats, Integers
from .growing import grow_forest
from .learner import Settings
from .swarm import Swarm
from .truncation import Truncations

# From each class's weight that is predicted rightly, that is predicted, and that is true.
ClassObjective = Callable[[Floats, Floats, Floats], Floats]


class SearchSpace(NamedTuple):
    n_estimators: Sequence[int]
    max_depth: Sequence[int]
    min_samples_split: Sequence[int]
    max_features: Sequence[int]


class Labelled(NamedTuple):
    """`targets` are class numbers, or have a column per target, of which the first is scored."""

    features: Floats
    targets: np.ndarray
    weights: Floats


class InnerFold(NamedTuple):
    """With a `mix`, a held-out sample has several rows of features: each row's sample and share."""

    train: Labelled
    held_out: Labelled
    mix: tuple[Integers, Floats] | None = None


@dataclass(frozen=True)
class Search:
    """`history` is the best score by iteration: a classifier's objective, or R²."""

    settings: Settings
    history: Floats


class SharedForests:
    """Without `classes` and their `objective`, the score is R², which ranks as the MSE does."""

    def __init__(
        self,
        folds: Sequence[InnerFold],
        space: SearchSpace,
        fixed: Settings,
        seed: int,
        classes: int = 0,
        objective: ClassObjective | None = None,
    ) -> None:
        def grow(task: tuple[int, InnerFold]) -> Truncations:
            per_split, (train, held_out, _) = task
            settings = fixed | {"n_estimators": max(space.n_estimators), "max_features": per_split}
            settings["max_depth"] = max(space.max_depth)
            trees, _ = grow_forest(*train[:2], settings, seed, train.weights, classes)
            return Truncations(trees, held_out.features)

        # The slowest go first, so that the cores finish together.
        grown = iter(list(spread(grow, list(itertools.product(space.max_features[::-1], folds)))))
        self._forests = {count: [next(grown) for _ in folds] for count in space.max_features[::-1]}
        self._folds, self._space, self._fixed, self._objective = folds, space, fixed, objective
        targets, weights = (np.concatenate([fold.held_out[i] for fold in folds]) for i in (1, 2))
        if objective:
            self._total: Floats = np.bincount(targets.astype(int), weights, classes).astype(float)
        else:
            deviations = targets[:, 0] - np.average(targets[:, 0], weights=weights)
            self._total = np.array(weights @ deviations**2 or 1.0)
        self._curves: dict[tuple[int, int, int], Floats] = {}

    def scores(self, max_depth: int, min_samples_split: int, max_features: int) -> Floats:
        """For each of the space's numbers of trees, pooled over the folds."""
        forests = self._forests[max_features]
        limits = min(max_depth, max(forest.depth for forest in forests)), min_samples_split
        if (key := (*limits, max_features)) not in self._curves:
            self._curves[key] = self._curve(forests, limits)[np.subtract(self._space[0], 1)]
        return self._curves[key]

    def search(self, swarm: Swarm, seed: int) -> Search:
        def limits(cell: tuple[int, ...]) -> list[int]:
            return [levels[i] for levels, i in zip(self._space[1:], cell, strict=True)]

        # Every number of trees is scored at once, so each particle takes its best.
        cell, history = swarm.maximise(
            lambda cell: float(self.scores(*limits(cell)).max()),
            list(map(len, self._space[1:])),
            seed,
        )
        most_of_equals = -1 - int(self.scores(*limits(cell))[::-1].argmax())
        best = self._space.n_estimators[most_of_equals], *limits(cell)
        return Search(self._fixed | dict(zip(SearchSpace._fields, best, strict=True)), history)

    def cross_fitted(self, settings: Settings) -> list[Floats]:
        """Each fold's held-out rows, by target or class."""
        limits = [settings[name] for name in SearchSpace._fields[:3]]
        return [forest.outputs(*limits) for forest in self._forests[settings["max_features"]]]

    def _curve(self, forests: list[Truncations], limits: tuple[int, int]) -> Floats:
        pairs = list(zip(forests, self._folds, strict=True))
        if self._objective:
            tallies = np.sum([f.tallies(limits, *fold.held_out[1:]) for f, fold in pairs], axis=0)
            return self._objective(tallies[:, 0], tallies[:, 1], self._total)
        errors = []
        for forest, (_, (rows, targets, weights), mix) in pairs:
            mix = mix or (np.arange(len(rows)), np.ones(len(rows)))
            errors.append(forest.squared_errors(limits, mix, targets[:, 0].copy(), weights))
        return 1 - np.sum(errors, axis=0) / self._total
