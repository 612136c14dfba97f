"""The grade model through QGIS."""

import json

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from orefield.tests.plugin.support import (
    UTM,
    centres_of,
    column,
    open_raster,
    read_raster,
    read_table,
    run,
    write_csv,
    write_raster,
)


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    """Nine holes through a rich layer that lies from 70 to 80, as a table."""
    rng, rows = np.random.default_rng(0), [["BHID", "X", "Y", "RL", "<b>Zn", "=zone"]]
    for hole, z in np.ndindex(9, 10):
        is_ore = z in (4, 5)
        place = [500_000 + hole % 3 * 50, 7_000_000 + hole // 3 * 50, 97.5 - 5 * z]
        rows.append(
            [hole, *place, (1 + 9 * is_ore) * rng.uniform(0.9, 1.1), "$Ore" if is_ore else "Waste"]
        )
    path = write_csv(tmp_path_factory.mktemp("layers") / "holes.csv", rows)
    return {"INPUT": path, "FIELD": "<b>Zn", "CRS": UTM}


def test_a_rotated_capped_model_under_a_slope(layers, tmp_path):
    x = 499_800 + 10 * (np.arange(60) + 0.5)
    slope = np.tile(100 - 0.2 * (x - 500_000), (60, 1))
    ground = write_raster(tmp_path / "ground.tif", slope, (499_800, 10, 0, 7_000_300, 0, -10))
    result = run(
        "grademodel",
        **layers,
        DOMAIN_FIELDS="=zone",
        **{"ROTATION": 30, "BENCH_HEIGHT": 5, "CAP": 8, "TOPOGRAPHY": ground, "MAX_DISTANCE": 40},
        **{name: tmp_path / f"{name}.tif" for name in ("OUTPUT", "DOMAINS", "DOMAIN_PROBABILITY")},
        CLASS_PROBABILITIES=tmp_path / "classes",
        REPORT=tmp_path / "report.html",
    )
    grades, (x, _, z) = read_raster(result["OUTPUT"]), centres_of(result["OUTPUT"])
    known = ~np.isnan(grades)
    assert -1 < (z - 100 + 0.2 * (x - 500_000))[known].max() < 0
    assert grades[known & (z > 70) & (z < 80)].mean() == pytest.approx(8, rel=0.1)
    assert grades[known & (z < 65)].mean() == pytest.approx(1, rel=0.15)
    assert "cuts 18 composites, and removes 1" in result["log"]
    named = json.loads(open_raster(result["DOMAINS"]).GetMetadata()["OREFIELD_DOMAINS"])
    assert named == {"fields": ["=zone"], "classes": [["$Ore"], ["Waste"]]}
    ore, waste = map(read_raster, sorted((tmp_path / "classes").glob("*.tif")))
    np.testing.assert_allclose((ore + waste)[known], 1, atol=1e-6)
    np.testing.assert_allclose(
        np.maximum(ore, waste), read_raster(result["DOMAIN_PROBABILITY"]), atol=1e-6
    )
    np.testing.assert_array_equal(read_raster(result["DOMAINS"])[known] == 1, (ore >= waste)[known])
    assert "<b>Zn" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_published_protocol_without_domains(layers, tmp_path):
    outputs = {name: tmp_path / f"{name}.tif" for name in ("OUTPUT", "LOWER", "DOMAINS")}
    result = run("grademodel", **layers, **outputs, PROTOCOL=1, REPORT=tmp_path / "r.html")
    assert result["R2"] > 0.9
    assert "DOMAINS" not in result and "DOMAINS is not made" in result["log"]


def test_the_comparison_scores_every_model_on_the_same_holes(layers, tmp_path):
    wanted = dict.fromkeys(("SCORES", "PREDICTIONS", "TESTS"), "TEMPORARY_OUTPUT")
    result = run(
        "comparegrademodels",
        **layers,
        DOMAIN_FIELDS="=zone",
        PROTOCOL=1,
        **wanted,
        REPORT=tmp_path / "r.html",
    )
    scores, predictions = read_table(result["SCORES"]), read_table(result["PREDICTIONS"])
    by_model = {row["model"].partition(":")[0]: row["rmse"] for row in scores}
    assert set(by_model) == {"A", "D", "SVM", "Ordinary kriging", "Inverse distance", "Ceiling"}
    assert len({row["hole_id"] for row in predictions}) == 2
    errors = column(predictions, "D") - column(predictions, "observed")
    assert by_model["D"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert len(read_table(result["TESTS"])) == 4


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"BLOCK_SIZE": 0.01}, "Is the size in the right unit"),
        ({"CAP": 0.01}, "would cut most grades"),
        ({"HOLE_FIELD": "=zone"}, "Too few holes"),
        ({"DOMAIN_FIELDS": "BHID"}, "must all differ"),
        ({"EXTENT": "0,100,0,100"}, "lies away from the holes"),
        ({"TOP": 500, "BOTTOM": 400}, "No block has its centre under the ground"),
    ],
)
def test_what_cannot_be_modelled_is_refused(layers, inputs, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        run("grademodel", **layers, **inputs, OUTPUT="TEMPORARY_OUTPUT")
