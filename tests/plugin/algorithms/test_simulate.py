"""Simulation through QGIS."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from orefield.tests.plugin.support import (
    SQUARE,
    UTM,
    box,
    column,
    memory_layer,
    open_raster,
    read_raster,
    read_table,
    run,
    write_raster,
)

SMALL = {"FIELD": "Cu", "CRS": UTM, "EXTENT": SQUARE, "CELL_SIZE": 25, "REALISATIONS": 5}
WEIGHTS = ("SPATIAL_WEIGHT", "VALUE_WEIGHT", "STRUCTURE_WEIGHT")


def files(folder, *names):
    return {name: folder / f"{name}.tif" for name in names} | {"REPORT": folder / "report.html"}


@pytest.mark.parametrize("protocol", [0, 1])
def test_every_output_honours_the_mask(survey_csv, tmp_path, protocol):
    mask = memory_layer("Polygon", "id:int", [(box(500_000, 7_000_000, 500_500, 7_001_000), 1)])
    names = ("OUTPUT", "MEAN", "LOWER", "UPPER", "EXCEEDANCE", "IMAGE", *WEIGHTS)
    result = run(
        "kdads", INPUT=survey_csv, **SMALL, MASK=mask, PROTOCOL=protocol, **files(tmp_path, *names)
    )
    for name in names:
        values = read_raster(result[name])
        assert np.isfinite(values[..., :20]).all() and np.isnan(values[..., 20:]).all()
    np.testing.assert_array_equal(
        read_raster(result["LOWER"]), read_raster(result["OUTPUT"]).min(axis=0)
    )


@pytest.fixture
def stripes(tmp_path):
    """South-up, with a corner of no-data. Upright, its stripes run north-east."""
    codes = np.subtract(*np.indices((50, 44))) // 4 % 2 * 3.0 + 1
    codes[:6, :6] = -9999
    return write_raster(tmp_path / "stripes.tif", codes, (100, 2, 0, 50, 0, 2), no_data=-9999)


def test_an_image_alone_is_simulated_on_its_own_grid(stripes, tmp_path):
    result = run(
        "kdads",
        TRAINING_IMAGE=stripes,
        REALISATIONS=2,
        ANOMALIES="TEMPORARY_OUTPUT",
        **files(tmp_path, "OUTPUT", *WEIGHTS),
    )
    fields = read_raster(result["OUTPUT"])
    assert open_raster(result["OUTPUT"]).GetGeoTransform() == (100, 2, 0, 150, 0, -2)
    assert fields.shape == (2, 50, 44) and set(fields.ravel()) == {1, 4}
    assert np.mean(fields[:, 1:, :-1] == fields[:, :-1, 1:]) > 0.9
    assert "taken as 2 classes" in result["log"] and "VALUE_WEIGHT" not in result


def test_the_users_image_is_rescaled_to_the_samples(survey, survey_csv, tmp_path, rng):
    image = write_raster(
        tmp_path / "ti.tif", rng.normal(size=(33, 70)).cumsum(axis=1), (0, 1, 0, 0, 0, -1), None
    )
    result = run(
        "kdads",
        INPUT=survey_csv,
        TRAINING_IMAGE=image,
        **SMALL,
        **files(tmp_path, "OUTPUT", "IMAGE"),
    )
    used, copper = read_raster(result["IMAGE"]), np.array(survey)[:, 2]
    assert used.shape == (33, 70)
    assert (used.min(), used.max()) == pytest.approx((copper.min(), copper.max()))


def test_validation_has_the_four_variants_and_kriging(survey_csv, tmp_path):
    result = run(
        "validatesimulation",
        INPUT=survey_csv,
        **SMALL,
        REPEATS=2,
        SCORES="TEMPORARY_OUTPUT",
        **files(tmp_path),
    )
    rows = read_table(result["SCORES"])
    assert [row["model"] for row in rows[::3]] == ["DS", "KD-ADS"] and len(rows) == 5
    assert (column(rows, "r") > 0.7).all() and (
        column(rows, "rmse_one") >= column(rows, "rmse")
    ).all()
    assert (column(rows, "seconds") > 0).all() and rows[-1]["coverage"] is None


def test_refusals(survey_csv, stripes, tmp_path):
    flat = write_raster(tmp_path / "flat.tif", np.ones((9, 9)), (0, 1, 0, 0, 0, -1))
    for inputs, cause in [
        ({}, "Give samples"),
        ({"INPUT": survey_csv}, "go together"),
        ({"TRAINING_IMAGE": flat}, "no patterns"),
        ({"TRAINING_IMAGE": stripes, "COVARIATES": [flat]}, "covariates can't be read"),
        ({"INPUT": survey_csv, **SMALL, "CELL_SIZE": 0.1}, "100,000,000 cells to simulate"),
        ({"INPUT": survey_csv, **SMALL, "CELL_SIZE": 500}, "10 different cells, and they are in 4"),
        ({"INPUT": survey_csv, **SMALL, "VARIABLE": "classes"}, "Classes need the image"),
    ]:
        with pytest.raises(QgsProcessingException, match=cause):
            run("kdads", **inputs, OUTPUT="TEMPORARY_OUTPUT")
