"""Certificates, text formats and grids that QGIS can't open, and Import data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qgis.core import QgsProcessingContext, QgsProcessingException, QgsVectorLayer

from orefield.provider.framework.crs import Crs, transform_points
from orefield.tests.plugin.support import (
    UTM,
    column,
    krige,
    read_raster,
    read_table,
    run,
    run_command_line,
    write_csv,
)


def mapped(source, **more):
    return read_raster(krige(source, CRS=UTM, **more)["OUTPUT"])


def test_a_text_format_and_a_loaded_certificate_give_the_plain_map(survey, survey_csv, tmp_path):
    gslib = tmp_path / "soil.dat"
    gslib.write_text("Soils\n3\nX\nY\nCu\n" + "".join(f"{x} {y} {cu}\n" for x, y, cu in survey))
    rows = [["Job 7", "", ""], ["x", "y", "Cu"], ["", "", "ppm"], *survey, ["End of report"]]
    certificate = QgsVectorLayer(str(write_csv(tmp_path / "job.csv", rows)))
    (context := QgsProcessingContext()).temporaryLayerStore().addMapLayer(certificate)
    for source in (gslib, certificate, certificate.id()):
        assert_array_equal(mapped(source, context=context), mapped(survey_csv))
    found = run_command_line("explore", INPUT=gslib, FIELD="Cu", REPORT=tmp_path / "a.html")
    assert found["MEAN"] == pytest.approx(np.mean(survey, axis=0)[2])
    with pytest.raises(QgsProcessingException, match="would overwrite the input"):
        run("spatialfolds", INPUT=tmp_path / "job.csv", OUTPUT=tmp_path / "job.csv")


def test_yttrium_zones_and_degrees_leave_the_places_right(survey, survey_csv, tmp_path):
    table, expected = np.array(survey), mapped(survey_csv)
    with_yttrium = [["x", "y", "Cu", "Y"], *([*row, 7] for row in survey)]
    assert_array_equal(mapped(write_csv(tmp_path / "a.csv", with_yttrium)), expected)
    zoned = np.column_stack([table, np.arange(len(table)) % 2 + 35])
    zoned[1::2, :2] = transform_points(table[1::2, :2], Crs(UTM), Crs("EPSG:32636"))
    degrees = np.column_stack(
        [transform_points(table[:, :2], Crs(UTM), Crs("EPSG:4326")), table[:, 2]]
    )
    for header, rows in [("x y Cu Zone", zoned), ("Long Lat Cu", degrees)]:
        source = write_csv(tmp_path / f"{header}.csv", [header.split(), *rows.tolist()])
        assert_allclose(mapped(source), expected, rtol=1e-4)
    with pytest.raises(QgsProcessingException, match="look like longitude and latitude"):
        mapped(write_csv(tmp_path / "b.csv", [["x", "y", "Cu"], *degrees.tolist()]))


def test_elevations_in_feet_are_converted(tmp_path):
    collars = write_csv(tmp_path / "c.csv", [["hole", "x", "y", "RL (ft)"], ["A", 5e5, 7e6, 5000]])
    assays = write_csv(tmp_path / "a.csv", [["hole", "from", "to", "Cu"], ["A", 0, 2, 1]])
    made = run("composite", COLLARS=collars, ASSAYS=assays, CRS=UTM, OUTPUT="TEMPORARY_OUTPUT")
    assert read_table(made["OUTPUT"])[0]["mid_z"] == pytest.approx(1523)


def test_a_table_of_blocks_gives_its_tonnes_by_its_own_density(tmp_path):
    rows = [
        ["XC", "YC", "ZC", "Cu_pct", "SG"],
        [5, 5, 5, 1, 2],
        [15, 15, 15, 2, 3],
        [5, 15, 5, 0.1, 3],
    ]
    inputs = {"CUTOFFS": "0.5", "LENGTH_UNIT": "metres", "OUTPUT": "TEMPORARY_OUTPUT"}
    (row,) = read_table(
        run("gradetonnage", INPUT=write_csv(tmp_path / "b.csv", rows), **inputs)["OUTPUT"]
    )
    assert (row["tonnes"], row["metal"]) == pytest.approx((5000, 80))


def test_certificates_are_stacked_in_one_unit_and_joined_to_their_places(tmp_path):
    first = [
        ["Job 1", ""],
        ["SAMPLE", "Au"],
        ["Units", "ppb"],
        ["s1", "<5"],
        ["S2", 40],
        ["STD", 900],
    ]
    second = [["Sample_ID", "Au (g/t)", "Cu"], ["S3", 0.25, "n.a."], ["S4", ">10", 7]]
    sites = [
        ["SampleID", "x", "y", "soil"],
        *([f"S{n}", 5e5 + n, 7e6, "clay"] for n in range(1, 6)),
    ]
    results = run(
        "importdata",
        FILES=[write_csv(tmp_path / f"{n}.csv", rows) for n, rows in enumerate([first, second])],
        LOCATIONS=write_csv(tmp_path / "sites.csv", sites),
        CRS=UTM,
        OUTPUT=tmp_path / "samples.gpkg",
        UNMATCHED="TEMPORARY_OUTPUT",
    )
    rows, layer = read_table(results["OUTPUT"]), QgsVectorLayer(results["OUTPUT"])
    assert_allclose(column(rows, "Au_ppb"), [5, 40, 250, 10_000])
    assert [row["Au_ppb_flag"] for row in rows] == ["<", None, None, ">"]
    assert [f.geometry().asPoint().x() - 5e5 for f in layer.getFeatures()] == [1, 2, 3, 4]
    assert (rows[0]["soil"], rows[3]["Cu"], layer.crs().authid()) == ("clay", 7, UTM)
    assert [list(row.values()) for row in read_table(results["UNMATCHED"])] == [
        ["STD", "no location"],
        ["S5", "no assays"],
    ]
    explored = run("explore", INPUT=layer, FIELD="Au_ppb", REPORT=tmp_path / "a.html")
    assert explored["MEAN"] == pytest.approx((2.5 + 40 + 250 + 10_000) / 4)


def test_negative_coordinates_are_imported_as_they_are(tmp_path):
    local = write_csv(tmp_path / "local.csv", [["X", "Y", "Cu"], [5, -200, -2], [9, 300, 7]])
    rows = read_table(run("importdata", FILES=[local], OUTPUT="TEMPORARY_OUTPUT")["OUTPUT"])
    assert [(row["Y"], row["Cu_flag"]) for row in rows] == [(-200, "<"), (300, None)]


def test_a_quoted_gxf_grid_is_imported(tmp_path):
    header = {"POINTS": 3, "ROWS": 2, "PTSEPARATION": 50, "RWSEPARATION": 50, "DUMMY": -1}
    text = "".join(f'#{key}\n"{value}"\n' for key, value in header.items())
    (grid := tmp_path / "m.gxf").write_text(f"{text}#GRID\n1 2 3\n4 5 -1\n")
    found = read_raster(run("importdata", FILES=[grid], RASTER=tmp_path / "m.tif")["RASTER"])
    assert_array_equal(found, [[4, 5, np.nan], [1, 2, 3]])
