"""Today's modeler files and the released ones, through qgis_process."""

import json
from pathlib import Path

import numpy as np
import pytest

from orefield.benchmarks.support.sample_runs import sample_inputs
from orefield.provider.plugin import about
from orefield.scripts.demo import process
from orefield.tests.plugin.support import RELEASED, column, open_raster, read_raster, read_table

TODAY, FIRST_RELEASE = about.PLUGIN_FOLDER / "models", RELEASED / "0.1.0"


def run_model(source, name, folder, outputs, **inputs):
    paths = {Path(file).stem: folder / file for file in outputs.split()}
    return process(source / f"orefield_{name}.model3", **inputs, **paths)


@pytest.mark.parametrize(
    ("source", "rasters"), [(FIRST_RELEASE, []), (TODAY, ["magnetics", "gravity"])]
)
def test_the_best_model_is_mapped_with_the_faults_as_covariates(
    district, tmp_path, source, rasters
):
    covariates = [district / f"synthetic_{name}.tif" for name in rasters]
    results = run_model(
        source,
        "best_map",
        tmp_path,
        "estimate.tif scores.csv",
        **sample_inputs("kriging", district, ""),
        **({"COVARIATES": covariates} if rasters else {}),
        FAULTS=district / "synthetic_faults.gpkg",
        MODELS="Mean,RF-OK",
        FOLDS=2,
        CELL_SIZE=200,
    )
    assert [row["model"] for row in read_table(results["scores"])] == ["RF-OK", "Mean"]
    used = json.loads(open_raster(results["estimate"]).GetMetadata()["OREFIELD_PARAMETERS"])
    assert used["MODEL"] == "Random forest + ordinary kriging"
    assert used["COVARIATES"].count(".tif") == 2 + len(rasters)
    truth = read_raster(district / "synthetic_true_cu.tif")
    assert np.nanmean(read_raster(results["estimate"])) == pytest.approx(truth.mean(), rel=0.15)


@pytest.mark.parametrize(("source", "domains"), [(TODAY, ""), (FIRST_RELEASE, "mineralization")])
def test_drill_tables_become_tonnes(district, tmp_path, source, domains):
    results = run_model(
        source,
        "holes_to_tonnage",
        tmp_path,
        "composites.gpkg block_model.tif domains.tif tonnage.csv",
        **sample_inputs("composite", district, ""),
        FIELD="Cu_pct",
        DOMAIN_FIELDS=domains,
        LENGTH=20,
        BLOCK_SIZE=25,
        DENSITY=2.5,
    )
    rows, blocks = read_table(results["tonnage"]), read_raster(results["block_model"])
    assert column(rows, "tonnes")[0] == pytest.approx(np.isfinite(blocks).sum() * 25**3 * 2.5)
    assert ("Hypogene" in {row["domain"] for row in rows}) == bool(domains)


@pytest.mark.parametrize("source", [TODAY, FIRST_RELEASE])
def test_targets_are_tested_and_ranked(district, tmp_path, source):
    results = run_model(
        source,
        "targets",
        tmp_path,
        "scores.csv probability.tif targets.gpkg simulation_report.html",
        **sample_inputs("kdads", district, ""),
        CELL_SIZE=250,
        REALISATIONS=10,
        SITING=1,
    )
    assert len(read_table(results["scores"])) == 5
    assert read_table(results["targets"])[0]["probability"] > 0.6
    assert "sited by eye" in (tmp_path / "simulation_report.html").read_text(encoding="utf-8")


def test_drill_tables_become_a_classified_statement_and_its_export(district, tmp_path):
    results = run_model(
        TODAY,
        "holes_to_statement",
        tmp_path,
        "block_model.tif tonnage.csv statement.html sections.html blocks.csv",
        **sample_inputs("composite", district, ""),
        FIELD="Cu_pct",
        EXPRESSION='1.5 * "Cu_pct"',
        CUTOFFS="0.45",
        LENGTH=20,
        BLOCK_SIZE=25,
    )
    (whole, *classes), blocks = read_table(results["tonnage"]), read_table(results["blocks"])
    tonnes = column(blocks, "tonnes")[column(blocks, "Equivalent_localised") >= 0.45].sum()
    assert float(whole["tonnes"]) == pytest.approx(tonnes, rel=0.02)
    assert column(classes, "tonnes").sum() == pytest.approx(float(whole["tonnes"]))
    assert (tmp_path / "sections.html").read_text(encoding="utf-8").count("<img") > 3


def test_lab_files_become_targets_and_a_plan(district, tmp_path):
    results = run_model(
        TODAY,
        "lab_to_targets",
        tmp_path,
        "samples.gpkg element_map.tif anomaly_map.tif prospectivity.tif targets.gpkg "
        "planned_sites.gpkg",
        FILES=sorted(district.glob("synthetic_lab_*.csv")),
        CRS="EPSG:32710",
        FIELD="Cu_ppm",
        DEPOSITS=district / "synthetic_occurrences.gpkg",
        CELL_SIZE=100,
        COUNT=5,
    )
    assert float(open_raster(results["prospectivity"]).GetMetadata()["OREFIELD_AUC"]) > 0.8
    assert read_table(results["targets"])[0]["deposits"] > 0
    assert len(read_table(results["planned_sites"])) == 5
