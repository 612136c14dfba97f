"""Without an extent or a mask, a map covers the sampled ground and no more."""

import numpy as np
import pytest

from orefield.tests.plugin.support import open_raster, read_raster, run, write_csv


def strewn(count, low=0, high=1000):
    return np.random.default_rng(count).uniform(low, high, (count, 2))


def lines(eastings, per_line):
    places = np.stack(np.meshgrid(eastings, np.linspace(0, 1000, per_line)), -1).reshape(-1, 2)
    return places + np.random.default_rng(0).normal(0, 2, places.shape)


def without_the_north_east(places):
    return places[places.min(axis=1) < 400]


def round_a_lake(places):
    return places[np.hypot(*(places - 500).T) > 200]


def row_across(north, west=100, east=900):
    return [(x, north) for x in range(west, east + 1, 20)]


def mapped_at(places, asked, folder, **inputs):
    table = write_csv(folder / "places.csv", [["x", "y", "Cu"], *np.c_[places, places[:, 0] + 9]])
    inputs |= {"VARIOGRAM": "1000 nugget + 80000 spherical(500)", "NEIGHBOURS": 4}
    path = run("kriging", INPUT=table, FIELD="Cu", OUTPUT=folder / "map.tif", **inputs)["OUTPUT"]
    left, size, _, top, *_ = open_raster(path).GetGeoTransform()
    x, y = np.array(asked).T
    return np.isfinite(read_raster(path))[
        ((top - y) // size).astype(int), ((x - left) // size).astype(int)
    ]


SURVEYS = {
    "bay": (without_the_north_east(strewn(600)), row_across(200), row_across(600, 600)),
    "lake": (round_a_lake(strewn(900)), row_across(200), row_across(500, 400, 600)),
    "lines": (
        without_the_north_east(lines(range(0, 1001, 125), 150)),
        row_across(200) + row_across(800, 20, 360),
        row_across(700, 600),
    ),
    "two lines": (lines([0, 1000], 50), row_across(500), []),
    "one line": (np.linspace((0, 0), (1000, 1000), 30), [(480, 520)], [(200, 800)]),
    "infill": (np.vstack([strewn(60), strewn(12_000, 300, 400)]), row_across(600), []),
    "grid beside lines": (
        lines([*range(0, 801, 20), 900, 1000], 50),
        row_across(500, 20, 980),
        [],
    ),
    "two prospects": (
        np.vstack([strewn(80, 0, 150), strewn(90, 850, 1000)]),
        [(75, 75), (925, 925)],
        row_across(500),
    ),
}


@pytest.mark.parametrize("survey", SURVEYS)
def test_gaps_between_samples_are_filled_and_unsampled_ground_is_not(survey, tmp_path):
    places, filled, empty = SURVEYS[survey]
    mapped = mapped_at(places, [*empty, *filled, *places], tmp_path, CELL_SIZE=10)
    assert not mapped[: len(empty)].any() and mapped[len(empty) :].all()


def test_cells_that_are_wider_than_the_margin_still_hold_every_sample(tmp_path):
    places = SURVEYS["two prospects"][0]
    assert mapped_at(places, places, tmp_path, CELL_SIZE=300).all()


def test_an_extent_is_mapped_whole(tmp_path):
    places, _, empty = SURVEYS["bay"]
    assert mapped_at(places, empty, tmp_path, CELL_SIZE=50, EXTENT="0,1000,0,1000").all()
