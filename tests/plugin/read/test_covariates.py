"""Rasters and polygons arrive at the samples and on the grid unshifted."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
)

from orefield.engine.errors import InputError
from orefield.engine.grid import Grid
from orefield.provider.framework.crs import transform_points
from orefield.provider.framework.job import Job
from orefield.provider.framework.request import Request
from orefield.provider.read.covariates import Covariates
from orefield.provider.read.locations import Frame
from orefield.tests.plugin.support import (
    SQUARE,
    UTM,
    box,
    memory_layer,
    open_raster,
    point_layer,
    read_raster,
    run,
    run_command_line,
    write_csv,
    write_raster,
)

GRID = Grid(500_000, 7_001_000, 40, 25, 25)
CENTRES = GRID.centres(GRID.tiles()[0]).reshape(-1, 2)
NORTH_UP = (499_493, 31, 0, 7_001_511, 0, -31)
BOW_TIE = "POLYGON((500000 7000000,501000 7001000,501000 7000000,500000 7001000,500000 7000000))"


def plane(places):
    return (places - [500_000, 7_000_000]) @ [0.3, -0.7]


def planar_raster(transform, size=70, crs=UTM):
    column, row = np.meshgrid(np.arange(size) + 0.5, np.arange(size) + 0.5)
    places = np.stack([np.ones_like(row), column, row], -1) @ np.reshape(transform, (2, 3)).T
    systems = map(QgsCoordinateReferenceSystem, (crs or UTM, UTM))
    return plane(transform_points(places.reshape(-1, 2), *systems)).reshape(size, size)


def aligned(**inputs):
    """Each covariate at the cell centres: as read for samples there, and as put on the grid."""
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(
        "orefield:regressionkriging"
    )
    request = Request(algorithm, inputs, QgsProcessingContext(), QgsProcessingFeedback())
    crs = QgsCoordinateReferenceSystem(UTM)
    with Job("regression_kriging", request) as job:
        layers = Covariates(request, CENTRES, Frame(crs, crs)).on_grid(GRID, job)
        return [(layer.at_samples, layer.on_grid[:, :].ravel()) for layer in layers]


@pytest.mark.parametrize(
    ("transform", "size", "crs"),
    [
        (NORTH_UP, 70, UTM),
        (NORTH_UP, 70, None),
        ((499_900, 2, 0, 7_001_100, 0, -2), 600, UTM),
        ((499_000, 400, 0, 7_002_000, 0, -300), 12, UTM),
        ((499_493, 31, 0, 6_999_500, 0, 31), 70, UTM),
        ((498_900, 30, 16, 7_001_000, 16, -30), 70, UTM),
        ((26.98, 0.001, 0, 63.15, 0, -0.0005), 70, "EPSG:4326"),
    ],
    ids=["plain", "no CRS", "fine", "coarse", "south-up", "rotated", "degrees"],
)
def test_a_plane_comes_through_any_geometry(tmp_path, transform, size, crs):
    path = write_raster(tmp_path / "a.tif", planar_raster(transform, size, crs), transform, crs)
    ((at_samples, on_grid),) = aligned(COVARIATES=[str(path)])
    assert_allclose(at_samples, plane(CENTRES), atol=0.01)
    assert_allclose(on_grid, plane(CENTRES), atol=0.2)


def by_control_points(path, transform, crs=UTM, pixels=((0, 0), (70, 0), (0, 70), (70, 70))):
    """A copy that has control points in place of its geotransform, as a scanned map has."""
    points = [gdal.GCP(*gdal.ApplyGeoTransform(transform, *pixel), 0, *pixel) for pixel in pixels]
    copy = path.with_stem("scanned")
    with gdal.ExceptionMgr():
        gdal.Translate(str(copy), str(path), GCPs=points, outputSRS=crs).Close()
    assert open_raster(copy).GetGeoTransform(can_return_null=True) is None
    return str(copy)


@pytest.mark.parametrize(
    ("transform", "crs"),
    [
        (NORTH_UP, UTM),
        ((498_900, 30, 16, 7_001_000, 16, -30), UTM),
        ((26.98, 0.001, 0, 63.15, 0, -0.0005), "EPSG:4326"),
    ],
    ids=["plain", "rotated", "degrees"],
)
def test_a_plane_comes_through_control_points(tmp_path, transform, crs):
    path = write_raster(tmp_path / "a.tif", planar_raster(transform, 70, crs), transform, crs)
    ((at_samples, on_grid),) = aligned(COVARIATES=[by_control_points(path, transform, crs)])
    assert_allclose(at_samples, plane(CENTRES), atol=0.01)
    assert_allclose(on_grid, plane(CENTRES), atol=0.2)


def test_control_points_blend_no_classes_and_invent_no_values(tmp_path, rng):
    askew = (500_000, 12, 7, 7_000_700, 7, -12)
    path = write_raster(tmp_path / "a.tif", rng.choice([10, 70, -9999], (70, 70)), askew)
    scanned = by_control_points(path, askew)
    measured, classes = aligned(COVARIATES=[scanned], CATEGORICAL_COVARIATES=[scanned])
    assert np.nanmin(measured) >= 10
    assert_array_equal(np.unique(classes), [10, 70, np.nan])
    assert np.isnan([measured, classes])[..., 0].all()  # a corner that the raster doesn't reach


def test_a_training_image_is_placed_by_its_control_points(tmp_path):
    path = write_raster(tmp_path / "a.tif", np.indices((70, 70))[0] // 5 % 2, NORTH_UP)
    plain, scanned = (
        run("kdads", TRAINING_IMAGE=image, REALISATIONS=1, OUTPUT="TEMPORARY_OUTPUT")["OUTPUT"]
        for image in (path, by_control_points(path, NORTH_UP))
    )
    assert_allclose(open_raster(scanned).GetGeoTransform(), NORTH_UP, atol=1e-6)
    assert_array_equal(read_raster(scanned), read_raster(plain))


def test_control_points_on_one_line_are_refused(tmp_path):
    path = write_raster(tmp_path / "a.tif", np.eye(70), NORTH_UP)
    scanned = by_control_points(path, NORTH_UP, pixels=[(0, 0), (9, 9), (70, 70)])
    with pytest.raises(InputError, match="control points of 'scanned.*Georeference it again"):
        aligned(COVARIATES=[scanned])


def test_every_band_counts_with_its_scale_and_offset(tmp_path):
    stored = (planar_raster(NORTH_UP) - 100) / 0.5
    path = write_raster(tmp_path / "a.tif", [stored, 0 * stored], NORTH_UP, scale=0.5, offset=100)
    first, second = aligned(COVARIATES=[str(path)])
    assert_allclose(first, [plane(CENTRES)] * 2, atol=0.01)
    assert_allclose(second, 100)


@pytest.mark.parametrize(
    ("code", "tag"), [(-9999, -9999), (-9999, None), (np.nan, None), (-3e38, None)]
)
@pytest.mark.parametrize("parameter", ["COVARIATES", "CATEGORICAL_COVARIATES"])
def test_no_data_is_never_a_value_and_samples_see_what_cells_see(
    tmp_path, rng, code, tag, parameter
):
    values = np.where(rng.random((70, 70)) < 0.3, code, rng.choice([10, 20, 70], (70, 70)))
    path = write_raster(
        tmp_path / "a.tif", values, (499_493.3, *NORTH_UP[1:3], 7_001_511.3, 0, -31), no_data=tag
    )
    ((at_samples, on_grid),) = aligned(**{parameter: [str(path)]})
    assert_allclose(at_samples, on_grid, rtol=1e-5)
    assert 0.2 < np.isnan(on_grid).mean() < 0.4 and np.nanmin(on_grid) >= 10
    assert (len(np.unique(on_grid)) == 4) == (parameter == "CATEGORICAL_COVARIATES")


def test_polygons_agree_at_samples_and_cells_and_the_later_one_wins():
    rows = [
        (box(500_000, 7_000_000, 500_400, 7_001_000), "Granite"),
        (box(500_200, 7_000_000, 500_600, 7_001_000), "Basalt"),
        (box(500_600, 7_000_000, 500_800, 7_001_000), " granite"),
        (box(500_800, 7_000_000, 501_000, 7_001_000), None),
    ]
    ((at_samples, on_grid),) = aligned(LITHOLOGY=memory_layer("Polygon", "rock:string", rows))
    assert_array_equal(at_samples, on_grid)
    assert_array_equal(on_grid[:25], [1] * 5 + [0] * 10 + [1] * 5 + [np.nan] * 5)


def mapped(survey, **inputs):
    outputs = dict.fromkeys(["OUTPUT", "APPLICABILITY"], "TEMPORARY_OUTPUT")
    options = {"FIELD": "Cu", "EXTENT": SQUARE, "CELL_SIZE": 50, "FOLDS": 3}
    return run("regressionkriging", INPUT=point_layer(survey), **(options | outputs | inputs))


def test_cells_without_data_and_classes_without_samples_are_mapped(survey, tmp_path):
    values = planar_raster(NORTH_UP)
    values[:, :30] = -9999
    raster = write_raster(tmp_path / "a.tif", values, NORTH_UP, no_data=-9999)
    rows = [
        (box(499e3, 6999e3, 502e3, 7002e3), "a"),
        (box(500_520, 7_000_520, 500_530, 7_000_530), "b"),
    ]
    results = mapped(
        survey, COVARIATES=[raster], LITHOLOGY=memory_layer("Polygon", "u:string", rows)
    )
    estimate, applicable = read_raster(results["OUTPUT"]), read_raster(results["APPLICABILITY"])
    assert ((estimate > 5) & (estimate < 55)).all()
    assert applicable[9, 10] == 0 and applicable[8:11, 9:12].sum() == 8


def test_a_covariate_that_misses_the_samples_is_refused_with_both_extents(survey, tmp_path):
    raster = write_raster(tmp_path / "far.tif", np.eye(5), (100, 10, 0, 900, 0, -10))
    with pytest.raises(QgsProcessingException, match=r"x 100 to 150.* samples cover x 5000"):
        mapped(survey, COVARIATES=[raster])


def test_an_invalid_polygon_is_repaired_both_ways_in(survey, survey_csv, tmp_path):
    path = write_csv(tmp_path / "geology.csv", [["WKT", "rock"], [BOW_TIE, "a"]])
    results = mapped(survey, LITHOLOGY=path)
    assert "were repaired: 1" in results["log"]
    inputs = {"INPUT": survey_csv, "FIELD": "Cu", "EXTENT": SQUARE, "CELL_SIZE": 50, "FOLDS": 3}
    other = run_command_line(
        "regressionkriging", **inputs, LITHOLOGY=path, OUTPUT=tmp_path / "b.tif"
    )
    assert_array_equal(read_raster(other["OUTPUT"]), read_raster(results["OUTPUT"]))


def test_labels_in_the_wrong_encoding_are_refused(survey, tmp_path):
    rows = [["WKT", "rock"], [BOW_TIE, "Grès"], [BOW_TIE, "Grés"]]
    with pytest.raises(QgsProcessingException, match="field 'rock', data row 1.*encoding"):
        mapped(survey, LITHOLOGY=write_csv(tmp_path / "geology.csv", rows, "cp1252"))
