"""Whole surveys through QGIS: made-up ones whose faults are known, and public ones as they are."""

import numpy as np
import pytest

from orefield.tests.plugin.support import UTM, column, read_raster, read_table, run, write_csv


def test_the_faults_in_the_eastern_batch_are_listed_and_the_western_has_none(district, tmp_path):
    def failures(name):
        inputs = {"CERTIFIED": district / "synthetic_certified.csv", "REPORT": tmp_path / "r.html"}
        path = district / f"synthetic_lab_{name}.csv"
        found = run("checkassays", INPUT=path, FIELDS="Cu_ppm;Mo_ppm", **inputs, OUTPUT="memory:")
        return {(row["check"], row["element"]) for row in read_table(found["OUTPUT"])}

    swapped = {("standard", "Cu_ppm"), ("standard", "Mo_ppm")}
    assert failures("east") == {("bias", "Mo_ppm"), ("blank", "Cu_ppm"), *swapped}
    assert not failures("west")


def test_levelled_rows_keep_their_order_their_limits_and_their_other_cells(tmp_path, rng):
    x, y = rng.uniform(0, 1000, (2, 400)).round(1)
    is_new, zinc = x > 600, 50 * rng.lognormal(0, 0.1, 400)
    cells = np.where(zinc < 43, np.where(is_new, "<86", "<43"), (zinc * (1 + is_new)).astype(str))
    rows = zip(range(400), x, y, np.where(is_new, "new", "old"), cells, strict=True)
    path = write_csv(tmp_path / "s.csv", [["id", "x", "y", "survey", "Zn_ppm"], *rows])
    run("levelsurveys", INPUT=path, CRS=UTM, SURVEY_FIELD="survey", OUTPUT=tmp_path / "l.gpkg")
    levelled = read_table(tmp_path / "l.gpkg")
    assert column(levelled, "id").tolist() == list(range(400))
    assert column(levelled, "Zn_ppm") == pytest.approx(zinc.clip(43), rel=0.06)
    assert [row["Zn_ppm_flag"] == "<" for row in levelled] == (zinc < 43).tolist()


def test_every_element_is_tabulated_and_mapped_whatever_its_name(survey, tmp_path):
    names = ["x", "y", "Cu %", "Zn <b>/ppm"]
    path = write_csv(tmp_path / "s.csv", [names, *([*row, 2 * row[2]] for row in survey)])
    inputs = {"INPUT": path, "CRS": UTM, "REPORT": tmp_path / "r.html"}
    dots = read_table(run("explore", **inputs, DOTS="memory:")["DOTS"])
    assert np.bincount(column(dots, "Cu %_class").astype(int)).tolist() == [
        0,
        15,
        15,
        15,
        9,
        3,
        1,
        2,
    ]
    assert "Zn &lt;b&gt;/ppm" in (tmp_path / "r.html").read_text(encoding="utf-8")
    run("mapelements", **inputs, CELL_SIZE=50, OUTPUT=tmp_path / "maps")
    copper, zinc = (
        read_raster(tmp_path / "maps" / f"{name}.tif") for name in ("Cu_pct", "Zn_b_ppm")
    )
    assert zinc == pytest.approx(2 * copper, rel=1e-3, nan_ok=True)
    assert np.nanmean(copper) == pytest.approx(np.mean(survey, axis=0)[2], rel=0.1)


def test_gaps_are_filled_from_the_helpers_in_the_inputs_order(tmp_path, rng):
    (x, y), zinc = rng.uniform(0, 1000, (2, 150)), rng.lognormal(4, 0.5, 150)
    copper, is_gap = zinc / 2 * rng.lognormal(0, 0.05, 150), np.arange(150) % 2 == 1
    rows = zip(x, y, np.where(is_gap, "", copper.astype(str)), zinc, strict=True)
    path = write_csv(tmp_path / "s.csv", [["x", "y", "Cu", "Zn"], *rows])
    inputs = {"FIELD": "Cu", "HELPER_FIELDS": "Zn", "CELL_SIZE": 100, "FOLDS": 2}
    found = run(
        "regressionkriging", INPUT=path, **inputs, OUTPUT=tmp_path / "m.tif", FILLED="memory:"
    )
    filled = read_table(found["FILLED"])
    assert column(filled, "Cu") == pytest.approx(copper, rel=0.25)
    assert column(filled, "estimated").tolist() == is_gap.tolist()


def test_tellus_loses_its_border_in_bismuth_and_gold_and_keeps_its_copper(real_data, tmp_path):
    files, merged = sorted((real_data / "tellus").glob("*.csv")), tmp_path / "tellus.gpkg"
    run("importdata", FILES=files, CRS="EPSG:29903", OUTPUT=merged)
    inputs = {"SURVEY_FIELD": "source", "FIELDS": "Bi_mgkg;Au_ugkg;Cu_mgkg", "STEPS": "memory:"}
    found = run("levelsurveys", INPUT=merged, **inputs, OUTPUT="memory:")
    steps = [row for row in read_table(found["STEPS"]) if "2013" in row["survey"]]
    assert column(steps, "factor") == pytest.approx([0.48, 0.48, 1], abs=0.06)
    assert "meets no other survey: GSI_Tellus_2016" in found["log"]


def test_laplands_held_out_deposits_lie_in_the_best_ground(real_data):
    folder = real_data / "gtk_lapland"
    found = run(
        "prospectivity",
        DEPOSITS=folder / "IOCG_Deps_Prosp_Occs_2.shp",
        COVARIATES=sorted(folder.glob("Rcls*.tif")),
        CELL_SIZE=150,
        OUTPUT="TEMPORARY_OUTPUT",
    )
    assert found["AUC"] > 0.94 and found["IN_BEST_TENTH"] > 0.8
