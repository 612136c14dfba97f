"""Cross-validation folds, numbered from 0. Samples at one place always share a fold."""

import numpy as np
from scipy.sparse import coo_array, csgraph

from ..errors import InputError
from ..geostats.sites import Sites, find_sites
from ..runtime import limits
from ..runtime.arrays import Floats, Integers
from .knndm import knndm_folds

_BLOCKS_PER_FOLD = 5
_BOX_POINTS_PER_SIDE = 45


def spatial_folds(
    coordinates: Floats,
    method: str,
    folds: int,
    seed: int = 0,
    *,
    map_points: Floats | None = None,
    block_size: float | None = None,
    groups: Integers | None = None,
) -> Integers:
    """Each sample's fold.

    - "kmeans": a fold is a region. This tests prediction on new ground.
    - "knndm": held-out samples are as far from the rest as `map_points` are from the samples.
      This tests the map. Without `map_points`, the map is the samples' bounding box.
    - "blocks": squares of `block_size` are dealt into the folds.
    - "group": whole `groups`, such as drill holes, are dealt into the folds.
    """
    if folds < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    limits.refuse_above(limits.MAX_FOLDS, folds, "folds", "Ten are usual.")
    sites = find_sites(coordinates)
    sites.require(folds, f"making {folds} folds")
    low, extent = sites.coordinates.min(axis=0), float(np.ptp(sites.coordinates, axis=0).max())
    # Rounded, so that ties fall the same way wherever the origin is and whatever the unit.
    places = ((sites.coordinates - low) / extent).round(9)
    rng = np.random.default_rng(seed)
    if method == "kmeans":
        from sklearn.cluster import KMeans  # it is slow to load

        by_site = KMeans(folds, n_init=10, random_state=seed).fit_predict(places)
    elif method == "knndm":
        area = _box_points(places) if map_points is None else (map_points - low) / extent
        by_site = knndm_folds(places, area, folds, rng)
    elif method == "blocks":
        blocks = _blocks(places, folds, block_size / extent if block_size else None)
        by_site = deal(blocks, folds, rng, "blocks hold samples. Use smaller blocks")
    elif method == "group" and groups is not None:
        by_site = deal(
            join_groups(sites, groups), folds, rng, "groups lie apart. Use another field"
        )
    else:
        raise InputError("Folds are made by kmeans, knndm, blocks, or group with the groups given.")
    return by_site[sites.of_sample].astype(np.int64)


def _box_points(places: Floats) -> Floats:
    along_side = (np.arange(_BOX_POINTS_PER_SIDE) + 0.5) / _BOX_POINTS_PER_SIDE
    lattice = np.meshgrid(*[along_side * length for length in places.max(axis=0)])
    return np.column_stack([axis.ravel() for axis in lattice])


def _blocks(places: Floats, folds: int, size: float | None) -> Integers:
    """With no `size`, blocks shrink until several of them go into each fold."""
    trial = size or 1.0
    while True:
        blocks = np.unique(np.floor(places[:, :2] / trial), axis=0, return_inverse=True)[1].ravel()
        if size or trial < 1e-6 or blocks.max() + 1 >= min(_BLOCKS_PER_FOLD * folds, len(places)):
            return blocks
        trial *= 0.8


def join_groups(sites: Sites, groups: Integers) -> Integers:
    """Each site's group, with groups that share a place made one."""
    group_nodes = len(sites) + np.unique(groups, return_inverse=True)[1]
    nodes = int(group_nodes.max()) + 1
    links = coo_array((np.ones(len(groups)), (sites.of_sample, group_nodes)), shape=(nodes, nodes))
    return csgraph.connected_components(links, directed=False)[1][: len(sites)]


def deal(units: Integers, folds: int, rng: np.random.Generator, shortage: str) -> Integers:
    """Each member's fold, with whole units in folds of about one size."""
    if units.max() + 1 < folds:
        raise InputError(f"Only {units.max() + 1} {shortage}, or fewer than {folds} folds.")
    sizes = np.bincount(units)
    fold_of_unit, filled = np.empty(len(sizes), dtype=int), np.zeros(folds)
    # Large units tend to go first, which evens the folds, yet each seed gives another split.
    for unit in np.argsort(-sizes * rng.uniform(0.3, 1, len(sizes))):
        fold_of_unit[unit] = filled.argmin()
        filled[fold_of_unit[unit]] += sizes[unit]
    return fold_of_unit[units]
