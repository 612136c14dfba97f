import numpy as np
import pytest

pytest.importorskip("qgis.core")

from orefield.benchmarks.support.sample_runs import sample_inputs
from orefield.scripts.headless import start_qgis
from orefield.tests.plugin.support import run, write_csv


@pytest.fixture(scope="session", autouse=True)
def plugin():
    _, plugin = start_qgis()
    yield plugin
    plugin.unload()


@pytest.fixture(scope="session")
def district(plugin, tmp_path_factory):
    folder = tmp_path_factory.mktemp("district")
    run("sampledata", OUTPUT=folder)
    return folder


@pytest.fixture(scope="session")
def composites(district):
    path = district / "composites.gpkg"
    return run("composite", **sample_inputs("composite", district, path), OUTPUT=path)["OUTPUT"]


@pytest.fixture(scope="session")
def survey():
    """Rows of x, y and Cu, in a square kilometre of UTM zone 35N."""
    rng = np.random.default_rng(1)
    x, y = rng.uniform(0, 1000, (2, 60)).round(1)
    copper = 30 + 20 * np.sin(x / 200) * np.cos(y / 300) + rng.normal(0, 2, 60)
    return np.column_stack([x + 500_000, y + 7_000_000, copper]).round(2).tolist()


@pytest.fixture
def survey_csv(survey, tmp_path):
    return write_csv(tmp_path / "survey.csv", [["x", "y", "Cu"], *survey])
