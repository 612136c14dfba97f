"""A messy survey through QGIS with the defaults, from the lab's file to targets."""

import re
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsGeometry, QgsPointXY, QgsRasterLayer, QgsVectorLayer

from orefield.tests.plugin.support import UTM, krige, open_raster, read_raster, run, write_csv


@pytest.fixture(scope="module")
def lab_file(tmp_path_factory):
    """Skewed, with one extreme assay, and many below detection."""
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 1000, (2, 200))
    gold = np.exp(1 + 2.5 * np.sin(x / 150) * np.cos(y / 200) + rng.normal(0, 0.3, 200)).round(1)
    gold[0] = 9000
    rows = np.column_stack([x + 500_000, y + 7_000_000, gold]).tolist()
    typed = [[x, y, "<2" if value < 2 else value] for x, y, value in rows]
    path = write_csv(tmp_path_factory.mktemp("lab") / "lab.csv", [["x", "y", "Cu"], *typed])
    return {"INPUT": path, "FIELD": "Cu", "CRS": UTM, "CELL_SIZE": 20}, rows


def words(report):
    return " ".join(re.sub("<[^>]*>", "", Path(report).read_text(encoding="utf-8")).split())


def test_kriging_tames_the_skew_and_loads_in_ratios(lab_file, tmp_path):
    inputs, _ = lab_file
    files = {name: tmp_path / f"{name}.tif" for name in ("OUTPUT", "LOWER", "UPPER")}
    results = run("kriging", **inputs, **files)
    estimate, lower, upper = (read_raster(path) for path in files.values())
    assert results["TRANSFORM_USED"] != "none" and "9000 stands alone" in results["log"]
    assert 0 < np.nanmin(lower) < np.nanmin(estimate) < 0.8 and np.nanmax(upper) < 200
    layer = QgsRasterLayer(results["OUTPUT"])
    items = layer.renderer().shader().rasterShaderFunction().colorRampItemList()
    steps = np.diff([item.value for item in items])
    assert steps[-1] > 10 * steps[0]


def test_cells_that_a_given_variogram_takes_below_zero_are_counted(lab_file):
    results = krige(lab_file[0]["INPUT"], VARIOGRAM="4000 nugget + 400000 gaussian(300)")
    assert (
        f"{np.sum(read_raster(results['OUTPUT']) == 0)} cells were kriged below" in results["log"]
    )


def test_the_map_and_the_targets_share_a_threshold_and_say_what_matters(lab_file, tmp_path):
    inputs, rows = lab_file
    mapped = run(
        "regressionkriging", **inputs, OUTPUT=tmp_path / "a.tif", REPORT=tmp_path / "a.html"
    )
    assert mapped["R2"] < 0.1 and "tells high ground from low" in words(mapped["REPORT"])
    files = {"OUTPUT": "b.tif", "ANOMALIES": "b.gpkg", "REPORT": "b.html"}
    simulated = run(
        "kdads", **inputs, REALISATIONS=19, **{k: tmp_path / f for k, f in files.items()}
    )
    (threshold,) = {
        float(open_raster(each["OUTPUT"]).GetMetadata()["OREFIELD_THRESHOLD"])
        for each in (mapped, simulated)
    }
    shapes = [f.geometry() for f in QgsVectorLayer(simulated["ANOMALIES"]).getFeatures()]
    highs = [QgsGeometry.fromPointXY(QgsPointXY(x, y)) for x, y, cu in rows if cu > threshold]
    assert len(highs) == 20 and all(any(s.intersects(high) for s in shapes) for high in highs)
    hectares = (read_raster(simulated["OUTPUT"]) > threshold).sum(axis=(1, 2)) * 0.04
    text = words(simulated["REPORT"])
    stated = re.search(r"([\d.]+) ha is expected.*?90% range: ([\d.]+) ha to ([\d.]+) ha", text)
    expected = [hectares.mean(), hectares.min(), hectares.max()]
    assert list(map(float, stated.groups())) == pytest.approx(expected, rel=0.01)
    assert "are below the detection limit of 2." in text
