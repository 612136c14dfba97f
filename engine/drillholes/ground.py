"""What the collars alone say about the ground: which holes start under it, and which leave it."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..runtime.arrays import Flags, Floats, Integers
from .nearby import carried_on, nearest

# In metres or feet alike: the size of a drill site, the unevenness of a level, and the least rock
# over a working that errors in old elevations don't explain.
_SITE, _FLOOR, _COVER = 5.0, 3.0, 15.0
# Sines of dips. A surface rig seldom drills flatter than the first, and the second is level.
_SHALLOW, LEVEL = np.sin(np.radians([34.9, 10]))
_NEIGHBOURS, _SEARCHED = 8, 32
_FAN, _WIDE_FAN = 4, 6
_NEARLY_ALL, _MANY, _SOME = 0.8, 0.25, 0.05
# Holes from the surface are longer than those from the mine below by at least this factor.
_LONGER = 1.5


def are_underground(collars: Floats, rises: Floats, lengths: Floats) -> Flags:
    """`rises` are the sines of the holes' dips, whichever sign is up, or NaN."""
    places, site = _sites(collars)
    near = nearest(places, places, _NEIGHBOURS + 1)[:, 1:]
    heights = places[near, 2] - places[:, None, 2]
    is_covered = _are_covered(places)
    is_covered |= _share_a_level(places, near, np.abs(heights) <= _FLOOR, is_covered)
    if _is_top_level(~is_covered[site], rises, lengths):
        return np.ones(len(collars), dtype=bool)

    count, ups, downs, shallow = (
        np.bincount(site, members)
        for members in (~np.isnan(rises), rises > 0, rises < 0, np.abs(rises) < _SHALLOW)
    )
    # A pad on the surface has both signs only where two campaigns met.
    both = (ups > 0) & (downs > 0)
    is_custom = both[~is_covered].mean() >= _NEARLY_ALL
    is_fan = both & (is_custom | (shallow > 0) | (count >= _WIDE_FAN))
    is_below = is_covered | is_fan | ((shallow > 0) & (count >= _FAN))
    # Workings run on beyond their fans, and from under the surface holes.
    mined = ((is_below | (shallow > 0))[near] & (heights >= -_COVER)).sum(axis=1)
    return (is_below | (mined >= max(2, (near.shape[1] + 1) // 3)))[site]


def heights_in_air(collars: Floats, reaches: Floats, surface: Floats) -> Floats:
    """How far each hole ends above its own collar, and the ground that `surface` collars show.

    `reaches` run from collar to end. A hole may climb into a hill, and then has no height.
    """
    ends = collars + reaches
    near = surface[nearest(surface[:, :2], ends[:, :2], _NEIGHBOURS)]
    slope = carried_on(near, near[..., 2], ends) - carried_on(near, near[..., 2], collars)
    # A short hole gets only part of the way to the higher collars.
    offsets = near[:, :3] - collars[:, None]
    way = np.hypot(*reaches.T[:2])[:, None] / np.hypot(*offsets.T[:2]).T.clip(min=_SITE)
    hill = np.maximum(slope, (offsets[..., 2] * way.clip(max=1)).max(axis=1))
    return (reaches[:, 2] - hill.clip(min=0)).clip(min=0)


def _sites(collars: Floats) -> tuple[Floats, Integers]:
    """Where the rig stood, and at which of those places for each hole."""
    tree, site = KDTree(collars), np.arange(len(collars))
    is_free = tree.query(collars, [2])[0][:, 0] <= _SITE
    for hole in np.flatnonzero(is_free):
        if is_free[hole]:
            members = np.array(tree.query_ball_point(collars[hole], _SITE))
            site[members[is_free[members]]] = hole
            is_free[members] = False
    firsts, site = np.unique(site, return_inverse=True)
    return collars[firsts], site


def _are_covered(places: Floats) -> Flags:
    """Whether another collar stands above each, more steeply than a hillside would."""
    is_covered = np.zeros(len(places), dtype=bool)
    # Each pass takes away the deep collars that hid the surface from the others' search.
    while True:
        rest = places[~is_covered]
        found = np.zeros(len(rest), dtype=bool)
        for above in (rest, rest[np.argsort(rest[:, 2])[-_SEARCHED:]]):
            offsets = above[nearest(above[:, :2], rest[:, :2], _SEARCHED)] - rest[:, None]
            apart = np.hypot(offsets[..., 0], offsets[..., 1])
            found |= (offsets[..., 2] > _COVER + apart).any(axis=1)
        if not found.any():
            return is_covered
        is_covered[~is_covered] = found


def _share_a_level(places: Floats, near: Integers, is_level: Flags, is_covered: Flags) -> Flags:
    """A shallow level passes under few surface collars, but those speak for all of it."""
    links = np.nonzero(is_level)[0], near[is_level]
    graph = coo_array((np.ones(len(links[0])), links), shape=(len(places),) * 2)
    level = connected_components(graph, directed=False)[1]
    sizes, covered = np.bincount(level), np.bincount(level, is_covered)
    spread = places[:, 2] - (np.bincount(level, places[:, 2]) / sizes)[level]
    is_flat = np.bincount(level, np.abs(spread) > _COVER / 2) == 0
    return (is_flat & (covered >= np.maximum(2, _SOME * sizes)))[level]


def _is_top_level(is_top: Flags, rises: Floats, lengths: Floats) -> bool:
    """Whether the highest holes go both ways, as those under them do, and are no longer."""
    for members in (is_top, ~is_top):
        ups, downs = (rises[members] > 0).sum(), (rises[members] < 0).sum()
        if min(ups, downs) < max(2, _MANY * (ups + downs)):
            return False
    is_short = np.median(lengths[is_top]) < _LONGER * np.median(lengths[~is_top])
    return bool(is_short and is_top.mean() <= 1 - _MANY)
