"""90% bounds: what they mean, and how a set of realisations gives them."""

from typing import NamedTuple, Self

import numpy as np

from ..runtime.arrays import Floats

COVERAGE = 0.9
TAILS = (1 - COVERAGE) / 2, (1 + COVERAGE) / 2
_MANY_TIES = 0.02


class Bounds(NamedTuple):
    lower: Floats
    upper: Floats


class LowestTies(NamedTuple):
    """Where many assays share the lowest value, no sample can lie between it and the next."""

    value: float
    following: float

    @classmethod
    def of(cls, values: Floats) -> Self:
        least = float(values.min())
        are_many = np.mean(values == least) > _MANY_TIES and np.ptp(values)
        return cls(least, float(values[values > least].min()) if are_many else least)

    def reached_by(self, lower: Floats) -> Floats:
        return np.where(lower < self.following, lower.clip(max=self.value), lower)


def ensemble_bounds(
    realisations: Floats, are_classes: bool = False, tail: float = TAILS[0]
) -> Floats:
    """The truth is one more draw, so it falls below the kth of n with a chance of k / (n + 1).

    The realisations are on the first axis, and so are the lower and the upper bound.
    """
    ordered, count = np.sort(realisations, axis=0), len(realisations)
    place = max(tail * (count + 1) - 1, 0)
    below, share = int(place), 0 if are_classes else place % 1
    ends = ordered[[below, -1 - below]]
    return ends + share * (ordered[[min(below + 1, count - 1), max(-2 - below, -count)]] - ends)
