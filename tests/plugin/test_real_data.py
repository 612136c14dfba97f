"""Public surveys, as they are. These run when OREFIELD_DATA names their folder."""

import numpy as np
import pytest

from orefield.benchmarks.accuracy import measure
from orefield.benchmarks.surveys import real_surveys
from orefield.tests.plugin.support import krige, read_raster, run

pytestmark = pytest.mark.usefixtures("real_data")


def test_the_default_map_beats_plain_kriging_and_forests_and_its_bounds_hold():
    results = [
        measure({**inputs, "FIELD": field}, folds=3)
        for inputs, fields in real_surveys().values()
        for field in fields
    ]
    ratios = [result.ratio for result in results]
    assert len(results) >= 8 and np.mean(ratios) <= 1.00 and max(ratios) <= 1.04
    assert 0.86 <= np.mean([result.coverage for result in results]) <= 0.94
    assert min(min(result.coverage_by_third) for result in results) >= 0.82


def test_lapland_copper_is_mapped_with_defaults():
    inputs = real_surveys()["Lapland"][0]
    results = run("regressionkriging", **inputs, FIELD="Cu_ppm_511", OUTPUT="TEMPORARY_OUTPUT")
    copper = read_raster(results["OUTPUT"])
    assert results["R2"] > 0.3 and "cells of 100 m" in results["log"]
    assert copper.min() > 0 and 35 < copper.mean() < 50


def test_the_usgs_survey_in_degrees_has_its_negative_codes_read(real_data):
    table = real_data / "usgs_ngs" / "geochem.csv"
    results = krige(table, FIELD="AS_ICP40", CRS="EPSG:4269", EXTENT=None, CELL_SIZE=10_000)
    assert "1,751 of 2,858 values are negative, taken as below detection" in results["log"]
    assert 0 < np.median(read_raster(results["OUTPUT"])) < 12


def test_walker_lake_is_kriged_as_well_as_gstat_does(real_data):
    folder = real_data / "walker_lake"
    extent = "0.5,260.5,0.5,300.5"
    kriged = krige(folder / "walker_sample.csv", FIELD="V", EXTENT=extent, CELL_SIZE=1)["OUTPUT"]
    errors = (read_raster(kriged) - read_raster(folder / "walker_exh_V.asc"))[5::10, 4::10]
    assert np.sqrt(np.mean(errors**2)) < 1.01 * 145.14  # gstat's, at these 780 nodes
