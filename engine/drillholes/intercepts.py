"""Where holes pass through a body."""

from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Flags, Floats, Integers
from ..samples import Samples
from .runs import Runs, headings


class Intercepts(NamedTuple):
    """`lengths` leave out any partings. `of_sample` is -1 outside the body."""

    middles: Floats
    lengths: Floats
    headings: Floats
    holes: Integers
    of_sample: Integers

    @classmethod
    def of(cls, samples: Samples, is_inside: Flags) -> Intercepts:
        """Of samples in hole order. A parting that is short beside the ore doesn't end one."""
        inside = np.flatnonzero(is_inside)
        some = samples.subset(inside)
        steps = np.linalg.norm(np.diff(some.coordinates, axis=0), axis=1)
        gaps = np.append(np.inf, steps - (some.lengths[1:] + some.lengths[:-1]) / 2)
        gaps[1:][np.diff(some.holes) != 0] = np.inf
        pieces = np.cumsum(is_first := gaps > some.lengths / 4) - 1
        lengths = np.bincount(pieces, some.lengths)
        is_first[is_first] = gaps[is_first] > (lengths + np.roll(lengths, 1)) / 2
        runs, of_sample = Runs.by(some, is_first.cumsum()), np.full(len(samples), -1)
        of_sample[inside] = runs.of_sample
        directions = runs.mean(headings(samples)[inside])
        return cls(
            runs.mean(some.coordinates),
            runs.total(some.lengths),
            directions / np.linalg.norm(directions, axis=1, keepdims=True),
            some.holes[runs.firsts],
            of_sample,
        )
