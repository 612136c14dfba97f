"""What the collars alone say about the ground: which holes start under it, and which leave it."""

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Flags, Floats

# In metres or feet alike: the size of a drill site, and of the errors in old elevations.
_SITE, _LEVEL, _COVER = 5.0, 5.0, 15.0
# Sines of dips. A surface rig seldom drills flatter than the first, and the second is level.
SHALLOW, LEVEL = np.sin(np.radians([35, 10]))
_NEIGHBOURS = 8
_FAN, _WIDE_FAN = 4, 6


def are_underground(collars: Floats, rises: Floats) -> Flags:
    """`rises` are the sines of the holes' dips, whichever sign is up, or NaN."""
    places, site = _sites(collars)
    count, ups, downs, shallow = (
        np.bincount(site, members)
        for members in (~np.isnan(rises), rises > 0, rises < 0, np.abs(rises) < SHALLOW - 1e-9)
    )
    both = (ups > 0) & (downs > 0)
    is_fan = np.where(shallow > 0, both | (count >= _FAN), both & (count >= _WIDE_FAN))
    is_below = is_fan | _are_covered(places)
    # A level of a mine runs on beyond its fans, and from under the surface holes.
    near = _nearest(places, places, _NEIGHBOURS + 1)[:, 1:]
    on_level = np.abs(places[near, 2] - places[:, None, 2]) <= _LEVEL
    mined = (on_level & (is_below | (shallow > 0))[near]).sum(axis=1)
    return (is_below | ((mined >= 2) & (mined >= on_level.sum(axis=1) / 3)))[site]


def heights_in_air(collars: Floats, reaches: Floats, surface: Floats) -> Floats:
    """How far each hole ends above its own collar and all the `surface` collars near its end.

    `reaches` run from collar to end. A hole may climb into a hill, and then has no height.
    """
    ends = collars + reaches
    near = _nearest(surface[:, :2], ends[:, :2], 3)
    return (ends[:, 2] - np.maximum(surface[near, 2].max(axis=1), collars[:, 2])).clip(min=0)


def _nearest(places: Floats, wanted: Floats, count: int) -> np.ndarray:
    return KDTree(places).query(wanted, np.arange(min(count, len(places))) + 1)[1]


def _sites(collars: Floats) -> tuple[Floats, np.ndarray]:
    """Where the rig stood, and at which of those places for each hole."""
    tree, site = KDTree(collars), np.full(len(collars), -1)
    for hole in range(len(collars)):
        if site[hole] < 0:
            members = np.array(tree.query_ball_point(collars[hole], _SITE))
            site[members[site[members] < 0]] = hole
    firsts, site = np.unique(site, return_inverse=True)
    return collars[firsts], site


def _are_covered(places: Floats) -> Flags:
    """Whether another collar stands above each, more steeply than a hillside would."""
    is_covered = np.zeros(len(places), dtype=bool)
    # Each pass takes away the deep collars that hid the surface from the others' search.
    while True:
        rest = np.flatnonzero(~is_covered)
        high = rest[places[rest, 2] >= np.quantile(places[rest, 2], 0.99)]
        found = np.zeros(len(rest), dtype=bool)
        for above in (places[rest], places[high]):
            offsets = above[_nearest(above[:, :2], places[rest, :2], 32)] - places[rest, None]
            found |= (offsets[..., 2] > _COVER + np.hypot(*offsets.T[:2]).T).any(axis=1)
        if not found.any():
            return is_covered
        is_covered[rest[found]] = True
