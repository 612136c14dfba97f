"""Particle swarm optimisation over a box of whole numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..runtime.arrays import Floats

# The paper's constants lie just outside the region where a swarm settles, so speeds are limited.
_INERTIA, _PULL = 0.7298, 1.8
_FASTEST = 0.5  # in widths of the box

Cell = tuple[int, ...]


@dataclass(frozen=True)
class Swarm:
    """A flight ends when its best score hasn't risen for `patience` iterations.

    It may have settled on a lesser peak, so the swarm is scattered anew for further `flights`.
    """

    particles: int = 50
    iterations: int = 1000  # of all flights together
    patience: int = 15
    flights: int = 3

    def maximise(
        self, score: Callable[[Cell], float], sizes: Sequence[int], seed: int
    ) -> tuple[Cell, Floats]:
        """The best point, with each index below its size, and the best score by iteration."""
        rng = np.random.default_rng(seed)
        flown = [self._fly(score, sizes, rng) for _ in range(self.flights)]
        history = np.maximum.accumulate(np.concatenate([scores for _, scores in flown]))
        return max(flown, key=lambda flight: flight[1][-1])[0], history

    def _fly(
        self, score: Callable[[Cell], float], sizes: Sequence[int], rng: np.random.Generator
    ) -> tuple[Cell, list[float]]:
        def cells(places: Floats) -> list[Cell]:
            indices = np.minimum(places * sizes, np.subtract(sizes, 1)).astype(int)
            return list(map(tuple, indices.tolist()))

        shape = self.particles, len(sizes)
        places, speeds = rng.uniform(0, 1, shape), rng.uniform(-_FASTEST, _FASTEST, shape)
        own_places, own_scores = places.copy(), np.full(self.particles, -np.inf)
        history: list[float] = []
        while len(history) < self.iterations // self.flights:
            scores = np.array(list(map(score, cells(places))))
            better = scores > own_scores
            own_places[better], own_scores[better] = places[better], scores[better]
            history.append(own_scores.max())
            if len(history) > self.patience and history[-1] <= history[-1 - self.patience]:
                break
            own, social = rng.uniform(0, _PULL, (2, *shape))
            best = own_places[own_scores.argmax()]
            speeds = _INERTIA * speeds + own * (own_places - places) + social * (best - places)
            speeds = speeds.clip(-_FASTEST, _FASTEST)
            places = (places + speeds).clip(0, 1)
        return cells(own_places)[own_scores.argmax()], history
