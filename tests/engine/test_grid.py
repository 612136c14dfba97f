import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from orefield.engine.contract import handover
from orefield.engine.errors import InputError
from orefield.engine.grid import Extent, Grid, plan_grid
from orefield.engine.map_area import MapArea
from orefield.engine.runtime.grid_file import GridFile
from orefield.engine.runtime.tiling import fill


@given(st.floats(-1e7, 1e7), st.floats(0.01, 1e3), st.integers(1, 900), st.integers(1, 900))
def test_a_grids_extent_gives_the_grid_back_and_its_windows_cover_it_once(at, size, columns, rows):
    grid = Grid(at, -at, size, columns, rows)
    assert Grid.covering(grid.extent, size) == grid
    for windows in (grid.tiles(), grid.strips()):
        visits = np.zeros(grid.shape)
        for window in windows:
            visits[window] += 1
        assert (visits == 1).all()


def test_cells_start_at_the_top_left_corner():
    grid = Grid.covering(Extent(3, 0, 28, 17), 10)
    assert_array_equal(grid.centres(grid.tiles()[0])[[0, -1], [0, -1]], [[8, 12], [28, 2]])


def test_the_default_grid_moves_and_scales_with_the_samples(rng):
    places = rng.uniform(0, 7000, (300, 2))
    plain, moved = plan_grid(places), plan_grid((places + 123_456.7) / 1000)
    assert plain.shape == moved.shape
    assert_allclose(np.array(moved.extent) * 1000 - 123_456.7, plain.extent, atol=1e-5)
    assert 100_000 < plain.rows * plain.columns < 700_000


def test_the_default_grid_lines_up_with_a_covariate_and_stays_on_it(rng):
    template = Grid(-15, 1035, 10, 105, 105)
    grid = plan_grid(rng.uniform(0, 1020, (200, 2)), template=template)
    assert grid == template


def test_a_cell_size_in_the_wrong_unit_is_refused_with_its_cell_count():
    with pytest.raises(InputError, match="10,000,000,000 cells"):
        Grid.covering(Extent(0, 0, 10_000, 10_000), 0.1)


def test_an_extent_far_from_the_samples_is_refused(rng):
    with pytest.raises(InputError, match="far from the samples"):
        plan_grid(rng.random((50, 2)), Extent(500, 500, 600, 600))


def test_maps_are_filled_inside_the_mask_only(tmp_path, rng):
    grid = Grid(0, 300, 1, 530, 300)
    mask, output = (
        rng.random(grid.shape) < 0.5,
        GridFile.create(tmp_path / "a.npy", grid.shape, "f4"),
    )
    area = MapArea(grid, mask)
    fill(area, lambda w, inside: {"x": grid.centres(w)[inside][:, 0]}, {"x": output})
    assert_array_equal(output[:, :], np.where(mask, np.arange(530) + 0.5, np.nan))
    x, y = area.spread_points(500).T
    assert mask[(300 - y).astype(int), x.astype(int)].all()


def test_arguments_cross_to_the_worker_without_pickle(tmp_path):
    area = MapArea(Grid(1.5, 2, 3, 4, 5), GridFile("mask.npy"))
    handover.save(tmp_path, "a", {"area": area, "array": [np.arange(3), None, np.float32(2)]})
    loaded = handover.load(tmp_path, "a")
    assert loaded["area"] == area
    assert (loaded["array"][0].tolist(), *loaded["array"][1:]) == ([0, 1, 2], None, 2)
    with pytest.raises(TypeError, match="not JSON serializable"):
        handover.save(tmp_path, "b", np.array([object()]))
