"""The maps and reports that kriging, variogram and regressionkriging write."""

import json
import re
from html import escape
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pykrige import OrdinaryKriging
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)

from orefield.tests.plugin.support import (
    SQUARE,
    UTM,
    box,
    krige,
    memory_layer,
    open_raster,
    point_layer,
    read_raster,
    run,
    write_csv,
)

MAPS = ["OUTPUT", "LOWER", "UPPER", "TREND", "RESIDUAL", "EXCEEDANCE", "APPLICABILITY"]


@pytest.mark.parametrize("neighbours", [None, 0, 12])
def test_the_kriged_files_equal_pykrige_cell_for_cell(survey, survey_csv, neighbours):
    results = krige(
        survey_csv,
        CRS=UTM,
        VARIOGRAM="4 nugget + 150 spherical(600)",
        EXTENT="500010,500990,7000300,7000995",
        CELL_SIZE=30,
        NEIGHBOURS=neighbours,
        STD_ERROR="TEMPORARY_OUTPUT",
    )
    dataset = open_raster(results["OUTPUT"])
    assert dataset.GetGeoTransform() == (500010, 30, 0, 7000995, 0, -30)
    assert dataset.GetSpatialRef().GetAuthorityCode(None) == "32635"
    peer = OrdinaryKriging(
        *np.array(survey).T, "spherical", {"psill": 150, "range": 600, "nugget": 4}
    )
    local = {"backend": "loop", "n_closest_points": neighbours} if neighbours else {}
    estimate, variance = peer.execute(
        "grid", 500025.0 + 30 * np.arange(33), 7000980.0 - 30 * np.arange(24), **local
    )
    assert_allclose(read_raster(results["OUTPUT"]), estimate, rtol=1e-6)
    assert_allclose(read_raster(results["STD_ERROR"]) ** 2, variance, rtol=1e-6)


def test_blocks_are_surer_than_points(survey_csv):
    point, block = (
        read_raster(krige(survey_csv, SUPPORT=support, STD_ERROR="TEMPORARY_OUTPUT")["STD_ERROR"])
        for support in ("point", "block")
    )
    assert (block < point).all()


@pytest.mark.parametrize(("transform", "drift"), [("none", 0), ("normal score", 0), ("none", 1)])
def test_the_variograms_text_gives_the_map_that_kriging_fits_itself(survey_csv, transform, drift):
    scale = {"TRANSFORM": transform, "DRIFT": drift}
    text = run("variogram", INPUT=survey_csv, FIELD="Cu", **scale)["VARIOGRAM"]
    fitted, given = krige(survey_csv, **scale), krige(survey_csv, VARIOGRAM=text, **scale)
    assert fitted["VARIOGRAM_USED"] == text
    assert_allclose(read_raster(given["OUTPUT"]), read_raster(fitted["OUTPUT"]), rtol=1e-4)


def test_a_variogram_of_logs_without_the_transform_is_questioned(survey_csv):
    assert "another transform" in krige(survey_csv, VARIOGRAM="0.1 spherical(500)")["log"]


def test_a_mask_sets_the_extent_and_blanks_the_rest(survey_csv):
    parts = [box(500100, 7000100, 500300, 7000900), box(500700, 7000500, 500900, 7000900)]
    mask = memory_layer("Polygon", "id:int", [(wkt, 1) for wkt in parts])
    masked = read_raster(krige(survey_csv, MASK=mask, EXTENT=None)["OUTPUT"])
    expected = read_raster(krige(survey_csv)["OUTPUT"])[2:-2, 2:-2]
    expected[:, 4:12] = expected[8:, 12:] = np.nan
    assert_allclose(masked, expected, rtol=1e-6)
    with pytest.raises(QgsProcessingException, match="covers no cell"):
        krige(survey_csv, MASK=mask, EXTENT="500400,500600,7000000,7001000")


@pytest.fixture(scope="module")
def copper(district, tmp_path_factory):
    folder = tmp_path_factory.mktemp("copper")
    return run(
        "regressionkriging",
        INPUT=district / "synthetic_samples.gpkg",
        FIELD="Cu_ppm",
        COVARIATES=[district / f"synthetic_{name}.tif" for name in ("magnetics", "gravity")],
        LITHOLOGY=district / "synthetic_lithology.gpkg",
        EXTENT=str(district / "synthetic_true_cu.tif"),
        THRESHOLD=100,
        SEED=7,
        REPORT=folder / "report.html",
        **{name: folder / f"{name}.tif" for name in MAPS},
    )


def test_the_main_job_recovers_the_true_field_better_than_kriging(district, copper):
    truth, maps = (
        read_raster(district / "synthetic_true_cu.tif"),
        {n: read_raster(copper[n]) for n in MAPS},
    )
    kriged = krige(
        district / "synthetic_samples.gpkg", FIELD="Cu_ppm", EXTENT=str(copper["OUTPUT"])
    )["OUTPUT"]
    error = np.sqrt(np.mean((maps["OUTPUT"] - truth) ** 2))
    assert error < 0.85 * np.sqrt(np.mean((read_raster(kriged) - truth) ** 2))
    assert error < copper["RMSE"]  # assays carry their own error, and crowd round the highs
    assert np.mean((maps["LOWER"] <= truth) & (truth <= maps["UPPER"])) > 0.9
    assert np.mean(truth[maps["EXCEEDANCE"] > 0.9] > 100) > 0.9
    assert_allclose(maps["TREND"] + maps["RESIDUAL"], maps["OUTPUT"], rtol=1e-5)
    assert set(np.unique(maps["APPLICABILITY"])) == {0, 1}


def test_outputs_record_what_made_them(copper):
    for name in MAPS:
        metadata = open_raster(copper[name]).GetMetadata()
        assert (metadata["OREFIELD_SEED"], metadata["OREFIELD_THRESHOLD"]) == ("7", "100")
        assert re.fullmatch(r"\d+\.\d+\.\d+", metadata["OREFIELD_VERSION"])
        assert json.loads(metadata["OREFIELD_PARAMETERS"])["MODEL"] == "Automatic"


def test_the_report_stands_alone_and_gives_both_errors(copper):
    page = Path(copper["REPORT"]).read_text(encoding="utf-8")
    assert {link[:14] for link in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image/png"}
    assert f"{copper['R2']:.3f}" in page
    assert "kNNDM" in page and "K-means" in page


def test_a_map_opens_styled_from_its_file(copper):
    renderer = (layer := QgsRasterLayer(copper["RESIDUAL"])).renderer()
    assert renderer.type() == "singlebandpseudocolor", layer.source()
    assert renderer.classificationMin() == -renderer.classificationMax()


@pytest.mark.parametrize(
    ("name", "title", "style"),
    [
        ("kriging", "Cu, kriged", "singlebandpseudocolor"),
        ("spatialfolds", "Folds (K-means)", "categorizedSymbol"),
    ],
)
def test_results_load_named_and_styled(survey_csv, name, title, style):
    from processing.gui.Postprocessing import handleAlgorithmResults

    project, context = QgsProject.instance(), QgsProcessingContext()
    context.setProject(project)
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"orefield:{name}")
    output = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)
    inputs = {"INPUT": str(survey_csv), "FIELD": "Cu", "OUTPUT": output}
    assert algorithm.run(inputs, context, feedback := QgsProcessingFeedback())[1]
    assert handleAlgorithmResults(algorithm, context, feedback)
    (layer,) = project.mapLayersByName(title)
    assert layer.renderer().type() == style
    project.clear()


@pytest.mark.parametrize(
    "algorithm", ["variogram", "regressionkriging", "explore", "comparemodels"]
)
def test_a_fields_name_stays_text_in_reports(survey, tmp_path, algorithm):
    name = "<script>$\\frac$ {{7*7}}"
    table = write_csv(tmp_path / "a.csv", [["x", "y", name], *survey])
    inputs = {"OUTPUT": "TEMPORARY_OUTPUT", "CELL_SIZE": 50, "FOLDS": 3, "SCORES": "memory:"}
    inputs |= {"MODELS": "RF-OK", "GROUP_FIELDS": [name]}
    run(algorithm, INPUT=table, FIELD=name, REPORT=tmp_path / "a.html", **inputs)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert escape(name) in page and "<script>" not in page


@pytest.mark.parametrize("model", ["RF", "RF-UK", "OK", "IDW", "Mean"])
def test_every_kind_of_model_has_its_report(survey_csv, tmp_path, model):
    inputs = {"OUTPUT": "TEMPORARY_OUTPUT", "CELL_SIZE": 50, "FOLDS": 3, "MODEL": model}
    run("regressionkriging", INPUT=survey_csv, FIELD="Cu", REPORT=tmp_path / "a.html", **inputs)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert ("The variogram is that of" in page) == model.endswith("K")


def test_a_seed_gives_one_map_on_any_number_of_threads(survey):
    def mapped(seed, threads):
        context = QgsProcessingContext()
        context.setMaximumThreads(threads)
        inputs = {"FIELD": "Cu", "EXTENT": SQUARE, "MODEL": "RF-OK", "OUTPUT": "TEMPORARY_OUTPUT"}
        results = run(
            "regressionkriging", None, context, INPUT=point_layer(survey), SEED=seed, **inputs
        )
        return read_raster(results["OUTPUT"])

    assert_array_equal(mapped(1, 1), mapped(1, 2))
    assert not np.array_equal(mapped(1, 2), mapped(2, 2))


def test_sample_data_is_seeded_and_labelled_synthetic(district, tmp_path):
    same, other = (run("sampledata", SEED=s, OUTPUT=tmp_path / str(s))["OUTPUT"] for s in (0, 1))
    truths = [read_raster(f"{folder}/synthetic_true_cu.tif") for folder in (district, same, other)]
    assert_array_equal(truths[0], truths[1])
    assert not np.array_equal(truths[0], truths[2])
    for name in ("samples", "faults", "deposits", "lithology"):
        layer = QgsVectorLayer(str(district / f"synthetic_{name}.gpkg"))
        assert layer.featureCount() >= 5 and "SYNTHETIC" in layer.metadata().abstract()
    samples = QgsVectorLayer(str(district / "synthetic_samples.gpkg")).getFeatures()
    assert np.mean([sample["Cu_ppm"] for sample in samples]) > 1.2 * truths[0].mean()
