import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial import KDTree
from scipy.stats import wasserstein_distance

from orefield.engine.errors import InputError
from orefield.engine.validation.folds import spatial_folds
from orefield.engine.validation.knndm import held_out_distances

METHODS = ["kmeans", "knndm", "blocks", "group"]


def clusters(rng, count=12, size=20):
    return (rng.uniform(0, 1000, (count, 1, 2)) + rng.normal(0, 8, (count, size, 2))).reshape(-1, 2)


@settings(max_examples=30)
@given(st.sampled_from(METHODS), st.integers(2, 10), st.integers(0, 99))
def test_folds_are_a_partition_that_keeps_twins_together(method, count, seed):
    rng = np.random.default_rng(seed)
    places = clusters(rng, 15, 6)
    places, groups = np.vstack([places, places[:20] + 1e-4]), np.arange(110) % 90 // 3
    folds = spatial_folds(places, method, count, seed, groups=groups)
    assert set(folds) == set(range(count))
    assert_array_equal(folds[:20], folds[90:])
    assert_array_equal(folds, spatial_folds(places + 7e6, method, count, seed, groups=groups))


def test_groups_stay_whole_and_those_that_share_a_place_stay_together(rng):
    places, groups = rng.uniform(0, 100, (200, 2)), np.arange(200) // 10
    places[15] = places[155]
    folds = spatial_folds(places, "group", 5, groups=groups).reshape(20, 10)
    assert (folds == folds[:, :1]).all()
    assert folds[1, 0] == folds[15, 0]
    assert_array_equal(np.bincount(folds.ravel()), 40)


def test_blocks_stay_whole(rng):
    places = np.vstack([[0, 0], rng.uniform(0, 100, (400, 2))])
    folds = spatial_folds(places, "blocks", 4, block_size=25)
    assert len(np.unique(np.column_stack([places // 25, folds]), axis=0)) == 16


def test_kmeans_holds_out_regions(rng):
    centres = np.array([[0, 0], [500, 0], [0, 500], [500, 500]])
    folds = spatial_folds(np.repeat(centres, 30, axis=0) + rng.normal(0, 9, (120, 2)), "kmeans", 4)
    assert (folds.reshape(4, 30) == folds[::30, None]).all()


def test_knndm_matches_the_maps_distances_where_random_folds_do_not(rng):
    places, cells = clusters(rng, 25, 12), rng.uniform(0, 1000, (2000, 2))
    wanted = KDTree(places).query(cells)[0]
    matched, random = (
        wasserstein_distance(held_out_distances(places, folds), wanted)
        for folds in (spatial_folds(places, "knndm", 5, map_points=cells), np.arange(300) % 5)
    )
    assert matched < 0.25 * random


def test_knndm_is_random_when_the_map_lies_among_the_samples(rng):
    places = clusters(rng)
    folds = spatial_folds(places, "knndm", 6, map_points=places + rng.normal(0, 1, places.shape))
    assert_array_equal(np.bincount(folds), 40)
    assert np.median(held_out_distances(places, folds)) < 6


def test_too_few_units_are_refused(rng):
    with pytest.raises(InputError, match="Only 3 groups"):
        spatial_folds(rng.random((30, 2)), "group", 5, groups=np.arange(30) % 3)
    with pytest.raises(InputError, match="Too few samples"):
        spatial_folds(rng.random((4, 2)), "kmeans", 5)
