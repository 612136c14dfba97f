from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsVectorLayer

from orefield.engine.mapping.model_names import MODELS
from orefield.tests.plugin.support import (
    SQUARE,
    point_layer,
    read_raster,
    run,
    run_command_line,
    write_csv,
    write_raster,
)

NORTH_UP = (499_800, 10, 0, 7_001_200, 0, -10)


@pytest.fixture(scope="module")
def inputs(survey, tmp_path_factory):
    x, y = np.meshgrid(np.arange(-195, 1200, 10), np.arange(1195, -200, -10))
    path = tmp_path_factory.mktemp("compare") / "magnetics.tif"
    write_raster(path, np.sin(x / 200) * np.cos(y / 300), NORTH_UP)
    samples = point_layer([*survey, survey[0]])
    return {"INPUT": samples, "FIELD": "Cu", "COVARIATES": [path], "EXTENT": SQUARE, "FOLDS": 2}


@pytest.fixture(scope="module")
def compared(inputs):
    feedback, percents = QgsProcessingFeedback(), []
    feedback.progressChanged.connect(percents.append)
    outputs = dict.fromkeys(["SCORES", "PREDICTIONS", "TESTS", "REPORT"], "TEMPORARY_OUTPUT")
    return run("comparemodels", feedback, **inputs, **outputs) | {"percents": percents}


def test_every_model_is_ranked_by_its_held_out_predictions(compared):
    rows, samples = (
        list(compared["SCORES"].getFeatures()),
        list(compared["PREDICTIONS"].getFeatures()),
    )
    assert {row["model"] for row in rows} == set(MODELS) and len(rows) == 23
    assert [row["rmse"] for row in rows] == sorted(row["rmse"] for row in rows)
    assert rows[0]["model"] == compared["BEST_MODEL"] and rows[0]["r2"] > 0.85
    assert len(samples) == 61 and samples[0].attributes() == samples[60].attributes()
    for row in rows:
        errors = np.array([s[row["model"].replace("-", "_")] - s["observed"] for s in samples[:60]])
        folds = np.array([sample["fold"] for sample in samples[:60]])
        by_fold = [np.sqrt(np.mean(errors[folds == fold] ** 2)) for fold in (1, 2)]
        assert row["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
        assert [row["rmse_mean"], row["rmse_sd"]] == pytest.approx(
            [np.mean(by_fold), np.std(by_fold, ddof=1)]
        )
    assert compared["TESTS"].featureCount() == 2 * (22 + 12 + 7)


def test_the_report_opens_with_the_verdict_and_progress_moves(compared):
    page = Path(compared["REPORT"]).read_text(encoding="utf-8")
    verdict = page[: page.index("<h2>")]
    assert MODELS[compared["BEST_MODEL"]] in verdict
    assert "Its lead" in verdict and "Kriging the residuals" in verdict
    assert page.count("data:image/png") == 6
    assert len(set(compared["percents"])) > 10 and compared["percents"] == sorted(
        compared["percents"]
    )


@pytest.mark.parametrize("model", ["XGB-UK", "ADA", "ResNet-OK", "UNet", "STN-OK"])
def test_each_backbone_is_mapped_with_the_error_that_it_was_compared_at(inputs, compared, model):
    outputs = dict.fromkeys(["OUTPUT", "APPLICABILITY"], "TEMPORARY_OUTPUT")
    results = run("regressionkriging", **inputs, **outputs, MODEL=model, CELL_SIZE=50)
    x, y = np.meshgrid(np.arange(25, 1000, 50), np.arange(975, 0, -50))
    truth = 30 + 20 * np.sin(x / 200) * np.cos(y / 300)
    assert np.std(read_raster(results["OUTPUT"]) - truth) < 0.35 * truth.std()
    assert read_raster(results["APPLICABILITY"]).mean() > 0.7
    (row,) = (row for row in compared["SCORES"].getFeatures() if row["model"] == model)
    assert results["RMSE"] == pytest.approx(row["rmse"], rel=1e-4)


def test_as_published_ranks_on_kmeans_folds_and_feeds_the_map(survey_csv, tmp_path):
    shared = {"INPUT": survey_csv, "FIELD": "Cu", "PROTOCOL": "As published", "FOLDS": 3}
    results = run_command_line(
        "comparemodels",
        **shared,
        MODELS="OK,UK,Mean",
        SCORES=tmp_path / "a.gpkg",
        REPORT=tmp_path / "a.html",
    )
    best, *others = QgsVectorLayer(results["SCORES"]).getFeatures()
    assert len(others) == 2 and best["rmse"] == best["rmse_new"]
    mapped = run(
        "regressionkriging",
        **shared,
        MODEL=results["BEST_MODEL"],
        OUTPUT="TEMPORARY_OUTPUT",
        CELL_SIZE=50,
    )
    assert mapped["RMSE"] == pytest.approx(best["rmse"])


def test_a_patch_network_without_covariates_is_refused(survey_csv):
    with pytest.raises(QgsProcessingException, match="reads patches of covariates"):
        run(
            "regressionkriging",
            INPUT=survey_csv,
            FIELD="Cu",
            MODEL="U-Net",
            OUTPUT="TEMPORARY_OUTPUT",
        )


def test_explore_declusters_and_names_its_groups(district, tmp_path):
    results = run(
        "explore",
        INPUT=district / "synthetic_samples.gpkg",
        FIELD="Cu_ppm",
        GROUP_FIELDS=["survey"],
        COVARIATES=[district / "synthetic_magnetics.tif"],
        LITHOLOGY=district / "synthetic_lithology.gpkg",
        REPORT=tmp_path / "a.html",
    )
    truth = read_raster(district / "synthetic_true_cu.tif").mean()
    assert abs(results["DECLUSTERED_MEAN"] - truth) < 0.35 * (results["MEAN"] - truth)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert all(word in page for word in ("follow-up", "Basalt", "synthetic_magnetics", "Fligner"))


def test_explore_takes_a_lab_file_without_coordinates(tmp_path):
    rows = [
        ["Sample", "Cu ", "Batch"],
        ["a", "<2", "x"],
        ["b", "5", "X "],
        ["c", "n.d.", "y"],
        ["d", "9", ""],
    ]
    table = write_csv(tmp_path / "lab.csv", rows)
    results = run(
        "explore", INPUT=table, FIELD="Cu", GROUP_FIELDS=["Batch"], REPORT=tmp_path / "a.html"
    )
    assert (results["MEAN"], results["DECLUSTERED_MEAN"]) == (5, None)
    assert "no coordinates" in (tmp_path / "a.html").read_text(encoding="utf-8")
