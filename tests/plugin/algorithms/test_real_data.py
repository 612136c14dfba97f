"""Public surveys, as they are. These run when OREFIELD_DATA names their folder."""

import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException, QgsVectorLayer

from orefield.benchmarks.accuracy import measure
from orefield.benchmarks.surveys import real_surveys
from orefield.tests.plugin.support import krige, read_raster, run

pytestmark = pytest.mark.usefixtures("real_data")


def test_the_default_map_beats_plain_kriging_and_forests_and_its_bounds_hold():
    fewer = {"Lapland": 3, "USGS": 1}  # the benchmark has them all
    results = [
        measure({**inputs, "FIELD": field}, folds=3)
        for survey, (inputs, fields) in real_surveys().items()
        for field in fields[: fewer.get(survey)]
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
    assert np.nanmin(copper) > 0 and 35 < np.nanmean(copper) < 50


def test_the_usgs_survey_in_degrees_has_its_negative_codes_read(real_data):
    table = real_data / "usgs_ngs" / "geochem.csv"
    results = krige(table, FIELD="AS_ICP40", CRS="EPSG:4269", EXTENT=None, CELL_SIZE=10_000)
    assert "1,751 of 2,858 values are negative, taken as below detection" in results["log"]
    assert 0 < np.nanmedian(read_raster(results["OUTPUT"])) < 12


def test_walker_lake_is_kriged_as_well_as_gstat_does(real_data):
    folder = real_data / "walker_lake"
    extent = "0.5,260.5,0.5,300.5"
    kriged = krige(folder / "walker_sample.csv", FIELD="V", EXTENT=extent, CELL_SIZE=1)["OUTPUT"]
    errors = (read_raster(kriged) - read_raster(folder / "walker_exh_V.asc"))[5::10, 4::10]
    assert np.sqrt(np.mean(errors**2)) < 1.01 * 145.14  # gstat's, at these 780 nodes


def test_usgs_rasters_without_a_crs_lie_in_the_samples(real_data, tmp_path):
    folder = real_data / "usgs_ngs"
    inputs = {
        "FIELD": "PB_ICP40",
        "COVARIATES": [folder / "globedem.tif"],
        "REPORT": tmp_path / "r.html",
    }
    assert (
        "has no CRS, and is taken to be in the samples'"
        in run("explore", INPUT=folder / "geochem.shp", **inputs)["log"]
    )
    with pytest.raises(QgsProcessingException, match="no data under any sample. It covers"):
        run("explore", INPUT=folder / "geochem.csv", CRS="EPSG:4269", **inputs)


@pytest.mark.parametrize(
    ("pattern", "field"),
    [
        ("tellus/GSI_Tellus_2013*.csv", "Fe2O3_%"),
        ("tellus/*set1.csv", "AS"),
        ("ga_lab_batch/*.csv", "Ag"),
        ("ga_lab_batch/*.xlsx", "Ag"),
        ("phosphate_brazil/*.csv", "P2O5"),
    ],
)
def test_lab_files_are_read_as_pandas_reads_them(real_data, tmp_path, pattern, field):
    (path,) = real_data.glob(pattern)
    table = (pd.read_excel if path.suffix == ".xlsx" else pd.read_csv)(path, dtype=str)
    cells = (
        table.rename(columns=str.strip)[field].str.strip().replace({"-": None, "": None}).dropna()
    )
    values = cells.str.lstrip("<").astype(float) / np.where(cells.str.startswith("<"), 2, 1)
    groups = {"GROUP_FIELDS": "LITO"} if "LITO" in table else {}
    results = run("explore", INPUT=path, FIELD=field, **groups, REPORT=tmp_path / "r.html")
    assert results["MEAN"] == pytest.approx(values.mean(), rel=1e-12)
    assert f"{len(values):,} samples of" in results["log"]
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert not groups or all(rock in page for rock in table["LITO"][cells.index])


def test_phosphate_intervals_give_a_grade_model_as_they_are(real_data):
    layer = QgsVectorLayer(str(real_data / "phosphate_brazil" / "drillholes.csv"))
    layer.setSubsetString("BHID < 'DH-0040'")
    inputs = {
        "FIELD": "P2O5",
        "DOMAIN_FIELDS": "LITO",
        "BLOCK_SIZE": 50,
        "OUTPUT": "TEMPORARY_OUTPUT",
    }
    results = run("grademodel", INPUT=layer, **inputs)
    assert "named in 'BHID'" in results["log"] and "rare classes are pooled" in results["log"]
    assert 4 < np.nanmean(read_raster(results["OUTPUT"])) < 12
