"""Tells up from down by the ore alone, where no hole starts on the surface.

The wrong sign mirrors each level's holes about that level, so the ore no longer joins up.
"""

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Floats, Integers
from .core import Core

_POINTS, _FEWEST_HOLES = 40_000, 5
_BETWEEN_LEVELS = 10.0
_NEAREST_SHARE = 0.2


def ore_agreement(core: Core, holes: Integers, collars: Floats, headings: Floats) -> float:
    """The correlation of ore between the nearest core of alternate levels, or 0 if too few meet.

    `holes` are the numbers of the holes that have these `collars` and `headings`.
    """
    order = np.argsort(collars[:, 2])
    steps = np.diff(collars[order, 2], prepend=-np.inf) > _BETWEEN_LEVELS
    is_odd = np.empty(len(holes), dtype=bool)
    is_odd[order] = steps.cumsum() % 2
    drilled = core.lengths.cumsum()
    along = (np.arange(_POINTS) + 0.5) * drilled[-1] / _POINTS
    segment = np.searchsorted(drilled, along)
    hole = np.searchsorted(holes, core.holes[segment])
    depths = core.ends[segment] - (drilled[segment] - along)
    places, is_ore = collars[hole] + depths[:, None] * headings[hole], core.is_ore[segment]
    is_aimed = ~np.isnan(places[:, 0])
    odd, even = (np.flatnonzero(is_aimed & (is_odd[hole] == side)) for side in (True, False))
    if not len(odd) or not len(even):
        return 0.0
    apart, partner = KDTree(places[even]).query(places[odd])
    close = apart <= np.quantile(apart, _NEAREST_SHARE)
    pairs = np.array([odd[close], even[partner[close]]])
    witnesses = (np.unique(hole[side[is_ore[side] == ore]]) for side in pairs for ore in (0, 1))
    if min(map(len, witnesses)) < _FEWEST_HOLES:
        return 0.0
    return float(np.corrcoef(is_ore[pairs])[0, 1])
