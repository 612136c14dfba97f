import csv

import pytest
from qgis.core import QgsProcessingException, QgsVectorLayer

from orefield.tests.plugin.support import UTM, point_layer, run, write_csv


@pytest.mark.parametrize("method", ["K-means", "kNNDM", "Blocks"])
def test_every_sample_is_kept_and_gets_a_fold(survey, method):
    layer = run("spatialfolds", INPUT=point_layer(survey), METHOD=method, FOLDS=4, OUTPUT="memory:")
    features = list(layer["OUTPUT"].getFeatures())
    assert [[*f.geometry().asPoint(), f["Cu"]] for f in features] == survey
    assert {feature["fold"] for feature in features} == {1, 2, 3, 4}
    assert "OREFIELD_SEED=0" in layer["OUTPUT"].metadata().history()


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson", "no suffix"])
def test_a_table_becomes_points_in_whole_groups(survey, tmp_path, name):
    holes = [f" DH{i % 6}" if i < 30 else f"dh{i % 6}" for i in range(60)]
    rows = [[*row, hole, "old", 1] for row, hole in zip(survey, holes, strict=True)]
    header = ["x", "y", "Cu", "hole", "Fold", "fid"]
    table = write_csv(tmp_path / "in.csv", [header, *rows, ["", "", 1, "dh0", "old", 1]])
    inputs = {"INPUT": table, "CRS": UTM, "METHOD": "group", "GROUP_FIELD": "hole", "FOLDS": 3}
    for _ in range(2):  # the second replaces the first
        path = run("spatialfolds", **inputs, OUTPUT=tmp_path / name)["OUTPUT"]
    layer = QgsVectorLayer(path)
    *placed, unplaced = layer.getFeatures()
    assert layer.crs().authid() == UTM
    assert [list(feature.geometry().asPoint()) for feature in placed] == [r[:2] for r in survey]
    assert len({(f["hole"].strip().lower(), f["fold"]) for f in placed}) == 6
    assert not unplaced["fold"] and unplaced["old_fold"] == "old"


def test_text_stays_text_in_a_csv_file(survey, tmp_path):
    rows = [["x", "y", "=note"], *([x, y, "=1+1"] for x, y, _ in survey)]
    run("spatialfolds", INPUT=write_csv(tmp_path / "in.csv", rows), OUTPUT=tmp_path / "out.csv")
    header, first, *_ = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (header[2], first[2]) == ("'=note", "'=1+1")


def test_groups_need_their_field(survey_csv):
    with pytest.raises(QgsProcessingException, match="GROUP_FIELD"):
        run("spatialfolds", INPUT=survey_csv, METHOD="group", OUTPUT="memory:")
