"""Holes that would give each other away in a test: twins, wedges and relogged copies."""

import numpy as np
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from ..geostats.sites import Sites
from ..runtime.arrays import Integers
from ..samples import Samples
from ..validation.folds import join_groups
from .spacing import hole_spacing

_SHARE_OF_SPACING = 0.15
_NEAREST = 32


def twin_groups(samples: Samples, sites: Sites) -> Integers:
    """A number for each sample, which is the same for holes that share a place or run together.

    A twin lies, for half its length or more, far nearer to one hole than holes usually are. The
    holes of a fan meet only at their collars, and stay apart.
    """
    holes = join_groups(sites, samples.holes)[sites.of_sample]
    counts = np.bincount(holes)
    # The second nearest, as the nearest may be the twin.
    near = _SHARE_OF_SPACING * float(np.median(hole_spacing(samples, 2)))
    order = np.lexsort((*samples.coordinates.T, holes))
    cells = np.floor((samples.coordinates[order] - samples.coordinates.min(axis=0)) * 3 / near)
    keys = np.column_stack([holes[order], cells if near else order])
    kept = order[np.sort(np.unique(keys, axis=0, return_index=True)[1])]
    places, own = samples.coordinates[kept], holes[kept]
    found = KDTree(places).query(places, _NEAREST, distance_upper_bound=near)[1]
    theirs = np.sort(np.append(own, -1)[found], axis=1)
    rows, columns = np.nonzero((np.diff(theirs, axis=1, prepend=-1) > 0) & (theirs != own[:, None]))
    shares = 1 / np.bincount(own)[own[rows]]
    links = coo_array((shares, (own[rows], theirs[rows, columns])), shape=(len(counts),) * 2)
    return csgraph.connected_components(links.tocsr() >= 0.5, directed=False)[1][holes]
