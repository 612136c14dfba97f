"""The ground that is nearest to each composite: crude, but right on average for any deposit."""

from typing import NamedTuple

import numpy as np

from ..drillholes.runs import Runs, headings
from ..geostats.declustering import nearest_ground
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import Samples

_POINTS_PER_BLOCK = 4
_BORROWED_BLOCKS = 3


class Ground(NamedTuple):
    """A sample of the blocks, how many each stands for, and their three edges as rows."""

    centres: Floats
    weights: Floats
    edges: Floats

    def nearest_to(self, samples: Samples, used: Flags) -> Floats:
        """The blocks that are nearest to each of the `used` ones of some samples in hole order."""
        # Points near both ends of a sample, so that a contact isn't pulled towards a long one.
        inset = np.minimum(samples.lengths, np.quantile(samples.lengths, 0.02)) / 2
        reach = (headings(samples) * (samples.lengths / 2 - inset)[:, None])[used]
        middles, owners = samples.coordinates[used], np.tile(np.flatnonzero(used), 2)
        rng, lifts = np.random.default_rng(0), np.arange(_POINTS_PER_BLOCK)[:, None, None]
        # Points at every height in a block, as its centre might always miss a thin, flat layer.
        within = rng.random((_POINTS_PER_BLOCK, *self.centres.shape)) + lifts * [1, 0, 0]
        points = self.centres + (within / [_POINTS_PER_BLOCK, 1, 1] - 0.5) @ self.edges
        weights = np.tile(self.weights / _POINTS_PER_BLOCK, _POINTS_PER_BLOCK)
        ends = np.vstack([middles - reach, middles + reach])
        volumes = nearest_ground(ends, points.reshape(-1, 3), weights)
        return np.bincount(owners, volumes, len(samples)).astype(float)


def pooled_weights(volumes: Floats, pools: Runs, labels: Integers, block: float) -> Floats:
    """Each sample's nearest volume, evened out over its pool. `block` is the least that is told.

    Every sample keeps a little weight, which matters in a domain that few blocks are nearest to.
    """
    lengths = pools.source.lengths
    volumes = volumes + _BORROWED_BLOCKS * block * lengths / np.bincount(labels, lengths)[labels]
    return (pools.total(volumes) / pools.total(lengths))[pools.of_sample] * lengths
