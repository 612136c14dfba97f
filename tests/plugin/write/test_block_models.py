"""Tonnage, sections and exports, from files that are written here as format 1 is documented.

These files stand for what users have stored, so they must go on opening as they are.
"""

import json
from pathlib import Path
from shutil import copytree

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException

from orefield.tests.plugin.support import (
    UTM,
    column,
    memory_layer,
    open_raster,
    read_raster,
    read_table,
    run,
    write_raster,
)

GRADES = np.array([[[0.1, 0.3, 0.5], [np.nan, 0.2, 0.4]], [[1.0, 2.0, 0.3], [0.0, 0.6, np.nan]]])
CODES = np.array([[[1, 1, 2], [np.nan, 1, 2]], [[3, 3, 2], [3, 3, np.nan]]])
DOMAINS = {
    "fields": ["zone", "rock"],
    "classes": [["Oxide", "=Tuff"], ["Oxide", "Dyke"], ["Fresh", "Dyke"]],
}
NORTH_UP, TURNED = (1000, 10, 0, 2000, 0, -10), (1000, 0, -10, 2000, -10, 0)


def stored(path, values=GRADES, transform=NORTH_UP, crs=UTM, **metadata):
    write_raster(path, np.nan_to_num(values, nan=-1e30), transform, crs, no_data=-1e30)
    with gdal.ExceptionMgr(), gdal.Open(str(path), gdal.GA_Update) as dataset:
        metadata = {"BLOCK_MODEL_FORMAT": "1", "FIELD": "Cu_pct", "QUANTITY": "grade"} | metadata
        dataset.SetMetadata({f"OREFIELD_{key}": text for key, text in metadata.items()})
        for number, top in enumerate([100, 95], 1):
            dataset.GetRasterBand(number).SetMetadata({"Z_TOP": str(top), "Z_BOTTOM": str(top - 5)})
    return path


@pytest.fixture
def grades(tmp_path):
    return stored(tmp_path / "grades.tif")


@pytest.fixture
def domains(tmp_path):
    return stored(tmp_path / "domains.tif", CODES, QUANTITY="domain", DOMAINS=json.dumps(DOMAINS))


def tonnage(source, **inputs):
    return read_table(
        run("gradetonnage", INPUT=source, OUTPUT="TEMPORARY_OUTPUT", **inputs)["OUTPUT"]
    )


@pytest.mark.parametrize("cutoffs", ["0, 0.3, 5", "0.3,0,5", "0; 0,3; 5", "0 0,3 5"])
def test_tonnes_grade_and_metal_at_or_above_each_cutoff(grades, cutoffs):
    rows = tonnage(grades, CUTOFFS=cutoffs, DENSITY=2)
    assert column(rows, "tonnes").tolist() == [10_000, 7000, 0]
    assert column(rows, "grade") == pytest.approx([0.54, 5.1 / 7, np.nan], nan_ok=True)
    assert column(rows, "metal") == pytest.approx([54, 51, 0])


def test_domains_have_their_own_rows_and_densities(grades, domains, tmp_path):
    inputs = {"DOMAINS": domains, "DENSITY": 3, "DOMAIN_DENSITIES": "oxide = 2", "CUTOFFS": "0"}
    rows = tonnage(grades, **inputs, DOMAIN_FIELD="Zone", REPORT=tmp_path / "r.html")
    assert {r["domain"]: r["tonnes"] for r in rows} == {"All": 12_000, "Fresh": 6000, "Oxide": 6000}
    assert rows[0]["grade"] == pytest.approx((1.8 * 1000 + 3.6 * 1500) / 12_000)
    assert "Oxide | =Tuff" in [row["domain"] for row in tonnage(grades, **inputs)]


def test_blocks_in_feet_weigh_less_and_gold_is_in_kilograms(tmp_path):
    (first, *_) = tonnage(stored(tmp_path / "a.tif", crs="EPSG:2222", FIELD="Au (g/t)"))
    assert first["tonnes"] == pytest.approx(5000 * 0.3048**3 * 2.7)
    assert (first["metal"], first["metal_unit"]) == (pytest.approx(first["tonnes"] * 0.54e-3), "kg")


def test_a_model_that_the_first_release_wrote_opens_whole_and_sums_as_it_did(tmp_path):
    folder = copytree(Path(__file__).parent / "stored" / "format_1", tmp_path / "stored")
    grades, domains, report = folder / "grades.tif", folder / "domains.tif", tmp_path / "r.html"
    rows = tonnage(grades, DOMAINS=domains, CUTOFFS="0;1;5", REPORT=report)
    released = read_table(folder / "tonnes.csv")
    assert list(rows[0])[:8] == list(released[0])
    assert [row["domain"] for row in rows] == [row["domain"] for row in released]
    for name in ("cutoff", "tonnes", "grade", "metal", "blocks", "volume_m3"):
        assert column(rows, name) == pytest.approx(column(released, name), rel=1e-12)
    assert "build it again" in report.read_text(encoding="utf-8").partition("At a cut-off")[0]
    run("exportblocks", INPUT=grades, OTHERS=[domains], OUTPUT=tmp_path / "blocks.csv")
    assert len(read_table(tmp_path / "blocks.csv")) == int(released[0]["blocks"])


def test_a_bench_is_picked_by_elevation(grades):
    for elevation, bench in [(100, 0), (95, 0), (94.9, 1), (90, 1)]:
        path = run("section", INPUT=grades, ELEVATION=elevation, OUTPUT="TEMPORARY_OUTPUT")[
            "OUTPUT"
        ]
        np.testing.assert_allclose(read_raster(path), GRADES[bench], 1e-6)
        assert open_raster(path).GetGeoTransform() == NORTH_UP


def test_a_section_follows_a_bent_line_and_a_rotated_model(grades, tmp_path):
    line = memory_layer("LineString", "id:int", [("LINESTRING(990 1995, 1015 1995, 1015 1980)", 1)])
    path = run("section", INPUT=grades, LINE=line, OUTPUT="TEMPORARY_OUTPUT")["OUTPUT"]
    np.testing.assert_allclose(read_raster(path)[1], [np.nan, np.nan, 1, 1, 2, 2, 0.6, 0.6], 1e-6)
    assert open_raster(path).GetGeoTransform() == (0, 5, 0, 100, 0, -5)
    turned = stored(tmp_path / "turned.tif", transform=TURNED)
    path = run(
        "section", INPUT=turned, START="995,2000", END="995,1970", OUTPUT="TEMPORARY_OUTPUT"
    )["OUTPUT"]
    np.testing.assert_allclose(read_raster(path), GRADES[:, 0].repeat(2, axis=1), 1e-6)


def test_an_export_has_centroids_sizes_and_named_domains(grades, domains, tmp_path):
    run("exportblocks", INPUT=grades, OTHERS=[domains], CUTOFF=0.3, OUTPUT=tmp_path / "blocks.csv")
    lines = (tmp_path / "blocks.csv").read_text(encoding="utf-8").splitlines()
    assert lines[:2] == [
        "x,y,z,size_x,size_y,size_z,rotation,Cu_pct,zone,rock",
        "1015,1995,97.5,10,10,5,0,0.3,Oxide,'=Tuff",
    ]
    assert len(lines) == 8
    turned = run(
        "exportblocks",
        INPUT=stored(tmp_path / "t.tif", transform=TURNED),
        OUTPUT="TEMPORARY_OUTPUT",
    )["OUTPUT"]
    last = list(turned.getFeatures())[-1]
    assert (last.geometry().asWkt(3), last["rotation"]) == ("Point Z (985 1985 92.5)", 90)


def test_refusals(grades, domains, tmp_path):
    flat = write_raster(tmp_path / "flat.tif", GRADES[0], NORTH_UP)
    for algorithm, inputs, cause in [
        ("gradetonnage", {"INPUT": flat}, "is no block model"),
        (
            "gradetonnage",
            {"INPUT": stored(tmp_path / "n.tif", BLOCK_MODEL_FORMAT="3")},
            "newer OreField",
        ),
        ("gradetonnage", {"INPUT": domains}, "holds a domain, not a grade"),
        ("gradetonnage", {"CUTOFFS": "0,5"}, "one number or two"),
        ("gradetonnage", {"CUTOFFS": "0.1 high"}, "more than plain numbers"),
        ("gradetonnage", {"DOMAINS": domains, "DOMAIN_DENSITIES": "Clay=2"}, "'Clay' is no class"),
        ("gradetonnage", {"DOMAINS": domains, "DOMAIN_DENSITIES": "Oxide=2300"}, "No rock weighs"),
        (
            "exportblocks",
            {"OTHERS": [stored(tmp_path / "t.tif", transform=TURNED)]},
            "has other blocks",
        ),
        ("section", {"ELEVATION": 300}, "runs from 90 to 100"),
        ("section", {"START": "0,0", "END": "5,5"}, "doesn't cross"),
        ("section", {"START": "0,0"}, "both its start and its end"),
        ("section", {"OUTPUT": grades}, "would overwrite INPUT"),
    ]:
        with pytest.raises(QgsProcessingException, match=cause):
            run(algorithm, **{"INPUT": grades, "OUTPUT": "TEMPORARY_OUTPUT"} | inputs)
