"""A histogram for each realisation, as one training image would give them all the same totals."""

import numpy as np

from ..geostats.gaussian_simulation import nearest_weights
from ..geostats.transforms import NormalScores
from ..runtime.arrays import Flags, Floats
from .guide import Guide

# Enough cells stand for the map that chance among them adds little to the doubt in its totals.
_CELLS_PER_SAMPLE, _FEWEST_CELLS, _MOST_CELLS = 20, 10_000, 200_000
_NEIGHBOURS = 24


class Histograms:
    """Each is of a Gaussian simulation of the `cells`, under a bootstrap of the normal scores."""

    def __init__(self, guide: Guide, cells: Flags) -> None:
        data, self._count = guide.data, int(cells.sum())
        self._truth, self._siting, self._shares = guide.unconditional, guide.siting, guide.weights
        self._values, self._scores = guide.modelled, guide.scale.forward(guide.modelled)
        wanted = np.clip(_CELLS_PER_SAMPLE * len(data.values), _FEWEST_CELLS, _MOST_CELLS)
        by_score = np.flatnonzero(cells)[np.argsort(guide.as_planned[cells], kind="stable")]
        picks = by_score[_middles(min(wanted, self._count), self._count).round().astype(int)]
        self._cells = np.unravel_index(np.sort(picks), cells.shape)
        self._means, self._shortfalls = guide.as_planned[self._cells], guide.shortfall[self._cells]
        self._variance = float(np.mean(guide.deviation[self._cells] ** 2))
        places = guide.area.grid.centres_of(*self._cells)
        self._weights = nearest_weights(guide.variogram, data.places, places, _NEIGHBOURS)[0]

    def draw(self, number: int | None, rng: np.random.Generator) -> Floats:
        """A value for each of the cells, from low to high."""
        scale = NormalScores.of(
            self._values, self._shares * rng.exponential(size=len(self._shares))
        )
        on_grid, sampled = self._truth.draw(rng)
        errors = self._truth.tempered(on_grid[self._cells] - self._kriged(sampled), self._variance)
        # The variogram rests on the same few samples, so the errors' size is in doubt too.
        errors *= rng.lognormal(0, np.linalg.norm(self._shares))
        # The samples' own scores move with the scale, and carry the ground near them along.
        means = self._means + self._kriged(scale.forward(self._values) - self._scores)
        falls = self._siting.strength(number, rng) * self._shortfalls
        # Picked samples make the ground seem more erratic too.
        scores = np.sort(means - falls + errors / (1 + falls))
        places = _middles(self._count, len(scores))
        return np.interp(places, np.arange(len(scores)), scale.values_at(scores))

    def _kriged(self, at_samples: Floats) -> Floats:
        level = self._shares @ at_samples
        return level + self._weights @ (at_samples - level)


def _middles(parts: int, items: int) -> Floats:
    """Of equal parts of a row of items, as positions in it."""
    return (np.arange(parts) + 0.5) * items / parts - 0.5
