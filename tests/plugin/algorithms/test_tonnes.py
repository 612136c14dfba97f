"""From drill tables to tonnes through QGIS, against a vein whose contents are known."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException

from orefield.tests.plugin.support import (
    UTM,
    column,
    open_raster,
    read_raster,
    read_table,
    run,
    write_csv,
)

# A 3 m vein of density 4 runs through the western three of five lines of holes, 40 m apart.
EXTENT, TONNES = "499980,500180,6999980,7000180", 120 * 200 * 3 * 4
ZINC, SILVER = 8, 80


@pytest.fixture(scope="module")
def composites(tmp_path_factory):
    """Only the vein and 2 m each side are assayed and logged, and silver in every other hole."""
    folder, rng = tmp_path_factory.mktemp("vein"), np.random.default_rng(0)
    collars, assays, logs = [["hole", "x", "y", "z", "depth"]], [], []
    for hole, (east, north) in enumerate(np.ndindex(5, 5)):
        collars.append([f"H{hole}", 500_000 + 40 * east, 7_000_000 + 40 * north, 100, 70])
        top = 25 + 6 * east + north
        for step in range(-2, 5) if east < 3 else ():
            is_vein, depths = 0 <= step < 3, [f"H{hole}", top + step, top + step + 1]
            zinc = (ZINC if is_vein else 0.1) * rng.uniform(0.7, 1.3)
            silver = zinc * SILVER / ZINC if hole % 2 else ""
            assays.append([*depths, zinc, silver, 4 if is_vein else 2.7])
            logs.append([*depths, "Vein" if is_vein else "Wall"])
    tables = {
        "COLLARS": collars,
        "ASSAYS": [["hole", "from", "to", "Zn_pct", "Ag_gpt", "SG"], *assays],
        "GEOLOGY": [["hole", "from", "to", "rock"], *logs],
    }
    inputs = {name: write_csv(folder / f"{name}.csv", rows) for name, rows in tables.items()}
    inputs["GEOLOGY"] = [inputs["GEOLOGY"]]
    return run("composite", **inputs, OUTPUT=folder / "composites.gpkg")["OUTPUT"]


@pytest.fixture(scope="module")
def model(composites, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return run(
        "grademodel",
        INPUT=composites,
        FIELD="Zn_pct",
        OTHER_FIELDS=["Ag_gpt", "SG"],
        DOMAIN_FIELDS="rock",
        EXTENT=EXTENT,
        LENGTH_UNIT="metres",
        REPORT=folder / "report.html",
        **{name: folder / f"{name}.tif" for name in ("OUTPUT", "LOWER", "UPPER", "DOMAINS")},
    )


def tonnage(source, **inputs):
    return read_table(run("gradetonnage", INPUT=source, OUTPUT="memory:", **inputs)["OUTPUT"])


def test_the_file_alone_gives_the_tonnes_and_every_metal(model):
    (row,) = tonnage(model["OUTPUT"], CUTOFFS="2")
    assert row["tonnes"] == pytest.approx(TONNES, rel=0.04)
    assert row["volume_m3"] == pytest.approx(TONNES / 4, rel=0.04)
    assert row["tonnes_low"] < TONNES < row["tonnes_high"]
    assert row["metal_low"] < TONNES * ZINC / 100 < row["metal_high"]
    assert (row["grade"], row["grade_Ag_gpt"]) == pytest.approx((ZINC, SILVER), rel=0.06)
    assert row["metal_Ag_gpt"] == pytest.approx(row["tonnes"] * row["grade_Ag_gpt"] / 1000)
    assert (row["class"], row["metal_unit"], row["metal_oz"]) == ("All", "t", None)


def test_the_cutoff_may_apply_to_another_grade_or_to_whole_blocks(model):
    (by_silver,) = tonnage(model["OUTPUT"], FIELD="ag_gpt", CUTOFFS="20")
    assert by_silver["tonnes"] == pytest.approx(TONNES, rel=0.04)
    in_place, whole = (tonnage(model["OUTPUT"], CUTOFFS="0.5", DILUTED=d)[0] for d in (False, True))
    assert whole["tonnes"] > 2.5 * in_place["tonnes"]
    assert whole["metal"] == pytest.approx(in_place["metal"], rel=0.06)


def test_domains_add_up_and_a_typed_density_wins(model):
    inputs = {"DOMAINS": model["DOMAINS"], "CUTOFFS": "0", "DOMAIN_DENSITIES": "Vein = 3"}
    rows = {row["domain"]: row for row in tonnage(model["OUTPUT"], **inputs)}
    assert set(rows) == {"All", "Vein", "Wall", "Unlogged waste"}
    assert rows["Vein"]["tonnes"] == pytest.approx(TONNES * 3 / 4, rel=0.04)
    assert rows["All"]["blocks"] == np.isfinite(read_raster(model["OUTPUT"])).sum()
    assert sum(row["tonnes"] for row in rows.values()) == pytest.approx(2 * rows["All"]["tonnes"])


def test_the_pages_hold_each_grade_and_each_domains_share(model, tmp_path):
    dataset = open_raster(model["OUTPUT"])
    assert json.loads(dataset.GetMetadata()["OREFIELD_PAGES"]) == [
        *["grade"] * 2,
        *["share"] * 3,
        *("domain", "class", "parcels", "realisations"),
    ]
    pages = {
        open_raster(name).GetMetadata()["OREFIELD_FIELD"]: read_raster(name)
        for name, _ in dataset.GetSubDatasets()[:6]
    }
    assert np.nansum(pages["Vein"]) * 1000 == pytest.approx(TONNES / 4, rel=0.04)
    metal = np.nansum(pages["Zn_pct"] * pages["SG"]) * 1000
    assert metal == pytest.approx(TONNES * ZINC, rel=0.08)
    run("exportblocks", INPUT=model["OUTPUT"], CUTOFF=1, OUTPUT=tmp_path / "blocks.csv")
    rows = read_table(tmp_path / "blocks.csv")
    ratios = column(rows, "Ag_gpt") / column(rows, "Zn_pct")
    assert np.median(ratios) == pytest.approx(SILVER / ZINC, rel=0.1)


def test_both_reports_open_with_the_same_tonnes_and_check_the_vein(model, tmp_path):
    (row,) = tonnage(model["OUTPUT"], CUTOFFS="4", REPORT=tmp_path / "tonnage.html")
    for path in (Path(model["REPORT"]), tmp_path / "tonnage.html"):
        opening, _, rest = path.read_text(encoding="utf-8").partition("<h2>Method")
        assert f"{float(f'{row["tonnes"]:.3g}'):,.0f} tonnes" in opening
        assert "90% range" in opening and "troy ounces" in opening
        assert "Read this before" not in opening
        assert "Does each domain agree" in rest


def test_a_failed_check_is_a_warning_at_the_top_of_both_reports(tmp_path):
    rng, rows = np.random.default_rng(0), [["hole", "x", "y", "z", "length", "unassayed", "Cu"]]
    for hole, step in np.ndindex(9, 30):
        is_left = rng.random() < 0.3
        grade = 0 if is_left else rng.uniform(1, 2)
        rows.append([hole, hole % 3 * 30, hole // 3 * 30, -step, 1, int(is_left), grade])
    inputs = {
        "FIELD": "Cu",
        "CRS": UTM,
        "OUTPUT": tmp_path / "m.tif",
        "REPORT": tmp_path / "a.html",
    }
    log = run("grademodel", INPUT=write_csv(tmp_path / "holes.csv", rows), **inputs)["log"]
    tonnage(tmp_path / "m.tif", REPORT=tmp_path / "b.html")
    pages = [(tmp_path / name).read_text(encoding="utf-8") for name in ("a.html", "b.html")]
    for text in (log, *(page.partition("At a cut-off")[0] for page in pages)):
        assert "of the core in its ore was never assayed" in text


def test_without_logs_a_shell_is_made_and_the_unit_is_never_guessed(composites, tmp_path):
    inputs = {"INPUT": composites, "FIELD": "Zn_pct", "EXTENT": EXTENT, "REALISATIONS": 10}
    result = run("grademodel", **inputs, OUTPUT=tmp_path / "m.tif", DOMAINS=tmp_path / "d.tif")
    with pytest.raises(QgsProcessingException, match="metres or in feet.*LENGTH_UNIT"):
        tonnage(result["OUTPUT"])
    metres, feet = (
        tonnage(
            result["OUTPUT"], CUTOFFS="2", DENSITY=4, LENGTH_UNIT=unit, DOMAINS=result["DOMAINS"]
        )
        for unit in ("metres", "feet")
    )
    assert [row["domain"] for row in metres] == ["All", "Ore", "Waste"]
    assert metres[1]["tonnes"] == pytest.approx(TONNES, rel=0.04)
    assert feet[0]["tonnes"] == pytest.approx(metres[0]["tonnes"] * 0.3048**3)


def test_what_is_no_whole_model_of_grades_is_refused(model, tmp_path):
    with gdal.ExceptionMgr():
        gdal.Translate(str(tmp_path / "saved.tif"), model["OUTPUT"]).Close()
    for source, inputs, cause in [
        (model["LOWER"], {}, "a lower bound, not a grade"),
        (model["UPPER"], {}, "an upper bound, not a grade"),
        (model["DOMAINS"], {}, "a domain, not a grade"),
        (tmp_path / "saved.tif", {}, "has lost the pages"),
        (model["OUTPUT"], {"FIELD": "Pb"}, "Zn_pct"),
    ]:
        with pytest.raises(QgsProcessingException, match=cause):
            tonnage(source, **inputs)


def test_as_published_has_every_grade_and_no_range(composites, tmp_path):
    inputs = {"FIELD": "Zn_pct", "OTHER_FIELDS": "Ag_gpt", "PROTOCOL": 1, "LENGTH_UNIT": 1}
    run("grademodel", INPUT=composites, **inputs, OUTPUT=tmp_path / "m.tif")
    (row,) = tonnage(tmp_path / "m.tif", CUTOFFS="0", REPORT=tmp_path / "r.html")
    assert row["grade"] == pytest.approx(np.nanmean(read_raster(tmp_path / "m.tif")))
    assert row["grade_Ag_gpt"] == pytest.approx(10 * row["grade"], rel=0.25)
    assert row["tonnes_low"] is None
    assert "no realisations" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_density_that_no_rock_has_is_refused(tmp_path):
    rows = [[hole, hole * 9, 0, -step, 1 + step, 2.7] for hole, step in np.ndindex(8, 6)]
    rows[7][-1] = 27
    path = write_csv(tmp_path / "h.csv", [["hole", "x", "y", "z", "Cu", "Density"], *rows])
    with pytest.raises(QgsProcessingException, match="row 8.*no rock's density"):
        run("grademodel", INPUT=path, FIELD="Cu", OTHER_FIELDS="Density", OUTPUT=tmp_path / "m.tif")


def test_a_cutoff_on_a_calculated_grade_has_the_right_tonnes_in_the_statement_and_the_export(
    model, tmp_path
):
    inputs = {"NAME": "ZnEq_pct", "EXPRESSION": '"Zn_pct" + "Ag_gpt" / 20'}
    path = run("blockcalculator", INPUT=model["OUTPUT"], **inputs, OUTPUT=tmp_path / "m.tif")[
        "OUTPUT"
    ]
    whole, *classes = tonnage(path, FIELD="ZnEq_pct", CUTOFFS="3", BY_CLASS=True)
    assert whole["tonnes"] == pytest.approx(TONNES, rel=0.04)
    assert whole["grade_ZnEq_pct"] == pytest.approx(
        whole["grade"] + whole["grade_Ag_gpt"] / 20, rel=1e-4
    )
    assert sum(row["tonnes"] for row in classes) == pytest.approx(whole["tonnes"])
    for ending, read in {"csv": pd.read_csv, "gpkg": lambda f: pd.DataFrame(read_table(f))}.items():
        run("exportblocks", INPUT=path, FIELD="ZnEq_pct", CUTOFF=3, OUTPUT=tmp_path / f"b.{ending}")
        rows = read(tmp_path / f"b.{ending}")
        assert rows.tonnes.sum() == pytest.approx(whole["tonnes"], rel=0.02)
        assert rows.tonnes @ rows.Zn_pct_localised / 100 == pytest.approx(whole["metal"], rel=0.02)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1 + 2", "names no attribute"),
        ('"Pb" * 2', "Zn_pct"),
        ('"Zn_pct" +', "can't be read"),
        ("\"Zn_pct\" + env('HOME')", "can't be used here"),
        ('ln(0 * "Zn_pct")', "has no value"),
    ],
)
def test_an_expression_that_is_no_sum_of_attributes_is_refused(model, tmp_path, expression, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        run(
            "blockcalculator",
            INPUT=model["OUTPUT"],
            NAME="new",
            EXPRESSION=expression,
            OUTPUT=tmp_path / "m.tif",
        )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_omf_package_reads_the_export(model, tmp_path):
    import omf

    run("exportblocks", INPUT=model["OUTPUT"], OUTPUT=tmp_path / "blocks.omf")
    volume, parts = omf.OMFReader(str(tmp_path / "blocks.omf")).get_project().elements
    grades = {data.name: np.array(data.array.array) for data in volume.data}["Zn_pct"]
    assert np.nansum(grades) == pytest.approx(np.nansum(read_raster(model["OUTPUT"])), rel=1e-5)
    columns = {data.name: np.array(data.array.array) for data in parts.data}
    assert columns["tonnes"][columns["Zn_pct_localised"] >= 2].sum() == pytest.approx(
        TONNES, rel=0.04
    )


@pytest.mark.parametrize("ending", ["obj", "dxf", "gpkg"])
def test_the_veins_solid_holds_its_tonnes_when_it_is_kriged(composites, tmp_path, ending):
    common = {"INPUT": composites, "EXTENT": EXTENT, "LENGTH_UNIT": "metres"}
    solids = tmp_path / f"solids.{ending}"
    run("domainmodel", **common, DOMAIN_FIELDS="rock", OUTPUT=tmp_path / "d.tif", SOLIDS=solids)
    maps = {name: tmp_path / f"{name}.tif" for name in ("OUTPUT", "SLOPE", "SAMPLE_COUNT")}
    run(
        "grademodel",
        **common,
        FIELD="Zn_pct",
        SOLIDS=[solids],
        METHOD="kriging",
        MAX_SAMPLES=12,
        **maps,
    )
    (row,) = tonnage(maps["OUTPUT"], CUTOFFS="2", DENSITY=4)
    assert (row["tonnes"], row["grade"]) == pytest.approx((TONNES, ZINC), rel=0.08)
    assert np.nanmax(read_raster(maps["SAMPLE_COUNT"])) == 12
    assert np.nanmedian(read_raster(maps["SLOPE"])) > 0


def test_a_solid_limits_the_tonnes_and_an_open_one_is_refused(model, tmp_path):
    corners = [
        f"v {499_980 + 60 * x} {6_999_900 + 400 * y} {200 * z}" for x, y, z in np.ndindex(2, 2, 2)
    ]
    faces = [f"f {f}" for f in ("1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4")]
    (closed := tmp_path / "closed.obj").write_text("\n".join(corners + faces))
    (leaky := tmp_path / "open.obj").write_text("\n".join(corners + faces[1:]))
    (row,) = tonnage(model["OUTPUT"], CUTOFFS="2", SOLIDS=[closed])
    assert row["tonnes"] == pytest.approx(TONNES / 2, rel=0.05)
    with pytest.raises(QgsProcessingException, match="is not closed: 4 edges"):
        tonnage(model["OUTPUT"], SOLIDS=[leaky])


def test_a_browser_draws_the_3d_view_from_the_file_alone(model, tmp_path):
    report = Path(model["REPORT"])
    assert report.stat().st_size < 15e6
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=.http", report.read_text("utf-8"))
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("it needs Chromium")
    options = "--headless --no-sandbox --use-angle=swiftshader --enable-unsafe-swiftshader"
    options += " --disable-background-networking --virtual-time-budget=3000 --dump-dom"
    command = [browser, *options.split(), f"--user-data-dir={tmp_path}", report.as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    view = page.partition('id="scene"')[2].partition("<figcaption")[0]
    assert "<canvas" in view and "Vein" in view and "no-webgl" not in view
