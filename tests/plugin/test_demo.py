"""The demo's results, against the known truth of the synthetic district and porphyry."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsDoubleRange, QgsRasterLayer, QgsVectorLayer

from orefield.provider.plugin import about
from orefield.tests.plugin.support import centres_of, open_raster, read_raster


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The files that the demo says it made, by name. They are full-size runs with the defaults."""
    command = [
        sys.executable,
        about.PLUGIN_FOLDER / "scripts" / "demo.py",
        tmp_path_factory.mktemp("demo"),
        "314",  # a district and a porphyry that no setting was tuned to
    ]
    lines = subprocess.check_output(command, text=True).partition("Results:\n")[2].splitlines()
    return {name: Path(path) for name, path in (line.split(maxsplit=1) for line in lines)}


def test_the_demo_runs_and_says_where_its_results_are(demo):
    assert {"estimate", "report", "blocks", "tonnage"} <= set(demo)
    assert all(path.stat().st_size > 1000 for path in demo.values())


@pytest.fixture(scope="module")
def every_block(demo):
    """The truth, the grade and its bounds, by the block's number."""
    folder = demo["blocks"].parent
    true_path = folder / "data" / "synthetic_true_blocks.tif"
    true_grades = dict(
        zip(
            zip(*(c.ravel() for c in centres_of(true_path)), strict=True),
            read_raster(true_path).ravel(),
            strict=True,
        )
    )
    truth = [
        true_grades.get(at, np.nan)
        for at in zip(*(c.ravel() for c in centres_of(demo["blocks"])), strict=True)
    ]
    return np.array(
        [
            truth,
            *(read_raster(folder / f"blocks{end}.tif").ravel() for end in ("", "_lower", "_upper")),
        ]
    )


@pytest.fixture(scope="module")
def against_truth(every_block):
    return every_block[:, ~np.isnan(every_block).any(axis=0)]


def test_the_bounds_hold_nine_true_blocks_in_ten(against_truth):
    truth, grade, lower, upper = against_truth
    assert len(truth) > 60_000
    assert ((lower >= 0) & (lower <= grade) & (grade <= upper)).all()
    assert 0.85 <= np.mean((lower <= truth) & (truth <= upper)) <= 0.95


def test_tonnes_and_metal_above_the_median_are_near_the_truth(demo, every_block, against_truth):
    """From the realisations, read as the format is documented, where the truth is known."""
    pages = open_raster(demo["blocks"]).GetSubDatasets()[-2:]
    (blocks, _, weights, _), (shares, grades) = (open_raster(n).ReadAsArray() for n, _ in pages)
    truth, has_truth = against_truth[0], np.isfinite(every_block[0, blocks.astype(int)])
    true_ore = truth[truth >= np.median(truth)]
    ore = weights * has_truth * shares * (grades >= np.median(truth))
    assert ore.sum(axis=1).mean() == pytest.approx(len(true_ore), rel=0.1)
    assert (ore * grades).sum(axis=1).mean() == pytest.approx(true_ore.sum(), rel=0.1)


def test_models_load_with_named_domains_and_benches_on_the_elevation_slider(demo):
    grades, domains = (QgsRasterLayer(str(demo[name])) for name in ("blocks", "domains"))
    assert "Potassic | Hypogene" in [entry.label for entry in domains.renderer().classes()]
    for layer in (grades, domains):
        band = layer.elevationProperties().bandForElevationRange(layer, QgsDoubleRange(1101, 1102))
        assert centres_of(layer.source())[2][band - 1, 0, 0] == 1105
        assert (
            np.isfinite(read_raster(layer.source())[layer.renderer().inputBand() - 1]).mean() > 0.5
        )


def test_the_report_has_the_evidence(demo):
    page = demo["block_report"].read_text(encoding="utf-8")
    for words in (
        "In training holes",
        "Balanced accuracy",
        "Kappa",
        "declustered",
        "Swath",
        "Levene",
    ):
        assert words in page
    assert page.count('<img src="data:image/png') == 8


@pytest.fixture(scope="module")
def simulated(demo):
    """The truth, the realisations, their exceedance and its threshold."""
    mapped = np.isfinite(exceedance := read_raster(demo["simulated_exceedance"]))
    return (
        read_raster(demo["blocks"].parent / "data" / "synthetic_true_cu.tif")[mapped],
        read_raster(demo["realisations"])[:, mapped],
        exceedance[mapped],
        float(open_raster(demo["realisations"]).GetMetadata()["OREFIELD_THRESHOLD"]),
    )


def test_the_demo_keeps_the_peaks_and_ranks_its_targets(demo, simulated):
    truth, fields, exceedance, threshold = simulated
    mean = read_raster(demo["simulated_mean"])
    np.testing.assert_allclose(mean[np.isfinite(mean)], fields.mean(axis=0), 1e-6)
    np.testing.assert_allclose(exceedance, (fields > np.float32(threshold)).mean(axis=0), 1e-6)
    assert np.quantile(fields, 0.99) > 0.85 * np.quantile(truth, 0.99)
    classes = np.digitize(exceedance, [0.1, 0.3, 0.5, 0.7, 0.9])
    real = [np.mean(truth[classes == n] > threshold) for n in range(6)]
    assert (np.diff(real[:5]) > 0).all() and real[0] < 0.1 and real[5] > 0.9
    anomalies = list(QgsVectorLayer(str(demo["anomalies"])).getFeatures())
    assert [a["rank"] for a in anomalies] == list(range(1, len(anomalies) + 1))
    assert [a.geometry().area() for a in anomalies] == pytest.approx([a["area"] for a in anomalies])
    assert all(a.geometry().isGeosValid() for a in anomalies)


def test_most_likely_targets_are_real(simulated):
    truth, _, exceedance, threshold = simulated
    assert np.mean(truth[exceedance >= 0.5] > threshold) > 0.65


def test_the_realisations_have_the_true_99th_percentile(simulated):
    truth, fields = simulated[:2]
    assert np.quantile(fields, 0.99) == pytest.approx(np.quantile(truth, 0.99), rel=0.15)
