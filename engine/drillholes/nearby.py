"""What the nearest collars suggest for another place."""

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Floats, Integers

# Collars that spread less than this across their line say nothing of the slope across it.
_IN_LINE = 0.1


def nearest(places: Floats, wanted: Floats, count: int) -> Integers:
    """A row of up to `count` of `places` for each of `wanted`, nearest first."""
    return KDTree(places).query(wanted, np.arange(min(count, len(places))) + 1)[1]


def carried_on(places: Floats, values: Floats, wanted: Floats) -> Floats:
    """The plane through each row of `places` and `values`, at the place in plan that is wanted."""
    offsets = places[..., :2] - wanted[:, None, :2]
    centres, means = offsets.mean(axis=1), values.mean(axis=1)
    slopes = np.linalg.pinv(offsets - centres[:, None], _IN_LINE) @ (values.T - means).T[..., None]
    return means - (centres * slopes[..., 0]).sum(axis=1)
