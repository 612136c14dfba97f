"""k-fold nearest-neighbour distance matching (Linnenbrink et al. 2024).

Of many ways to cluster the samples into folds, it keeps the one whose held-out samples are as far
from the training samples as the map's cells are from all samples.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree
from scipy.stats import ks_2samp, wasserstein_distance

from ..parallel import parallel_map
from ..runtime.arrays import Floats, Integers

MAP_POINTS = 4000  # enough to stand for a map of any size
_CLUSTER_COUNTS = 40
_MOST_SAMPLES_CLUSTERED = 2000  # Ward's method holds every pair in memory
_LARGEST_FOLD_SHARE = 0.5


def knndm_folds(
    places: Floats, map_points: Floats, folds: int, rng: np.random.Generator
) -> Integers:
    tree = KDTree(places)
    wanted = tree.query(map_points)[0]
    random = rng.permutation(len(places)) % folds
    between_samples = tree.query(places, [2])[0][:, 0]
    if ks_2samp(between_samples, wanted, alternative="greater", method="asymp").pvalue >= 0.05:
        return random

    picked = np.sort(rng.permutation(len(places))[:_MOST_SAMPLES_CLUSTERED])
    hierarchy = linkage(places[picked], "ward")
    nearest_picked = KDTree(places[picked]).query(places)[1]
    centred = places - places.mean(axis=0)
    along_survey = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    candidates: list[Integers] = [random]
    for count in np.unique(np.geomspace(folds, len(picked), _CLUSTER_COUNTS).round()):
        clusters = fcluster(hierarchy, count, "maxclust")[nearest_picked] - 1
        dealt = _deal_along(clusters, along_survey, folds)
        sizes = np.bincount(dealt, minlength=folds)
        if sizes.min() > 0 and sizes.max() <= max(_LARGEST_FOLD_SHARE, 1.2 / folds) * len(places):
            candidates.append(dealt)

    def mismatch(candidate: Integers) -> float:
        return float(wasserstein_distance(held_out_distances(places, candidate, picked), wanted))

    return candidates[int(np.argmin(parallel_map(mismatch, candidates)))]


def held_out_distances(places: Floats, folds: Integers, at: Integers | None = None) -> Floats:
    """From each sample, or those numbered in `at`, to the nearest sample of another fold."""
    at = np.arange(len(places)) if at is None else at
    distances = np.empty(len(at))
    for fold in np.unique(folds[at]):
        held_out = folds[at] == fold
        others = KDTree(places[folds != fold], balanced_tree=False)
        distances[held_out] = others.query(places[at[held_out]])[0]
    return distances


def _deal_along(clusters: Integers, position: Floats, folds: int) -> Integers:
    """Dealing clusters in the order in which they lie keeps neighbours in different folds."""
    sizes = np.bincount(clusters)
    order = np.argsort(np.bincount(clusters, position) / sizes, kind="stable")
    fills_a_fold = sizes[order] >= len(clusters) / folds
    large, small = order[fills_a_fold], order[~fills_a_fold]
    fold_of_cluster = np.empty(len(sizes), dtype=int)
    fold_of_cluster[large] = np.arange(len(large))
    fold_of_cluster[small] = len(large) + np.arange(len(small)) % max(folds - len(large), 1)
    return fold_of_cluster[clusters]
