"""The scheduler setting, with a real Dask cluster on loopback."""

import subprocess

import pytest
from numpy.testing import assert_array_equal
from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from orefield.benchmarks.support.sample_runs import sample_inputs
from orefield.provider.plugin.settings import SCHEDULER
from orefield.scripts.dev import enabled_profile
from orefield.tests.dask_cluster import DaskCluster, wait_until
from orefield.tests.plugin.support import command_line, read_raster, run, run_command_line


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("cluster")) as started:
        started.have_workers(2)
        yield started


@pytest.fixture
def use(monkeypatch):
    """Not through the saved settings, which other tests' QGIS processes read."""
    return lambda address: monkeypatch.setenv(SCHEDULER, address)


def test_realisations_go_to_the_cluster(dask, use, survey_csv):
    inputs = {"INPUT": survey_csv, "FIELD": "Cu", "CELL_SIZE": 40, "REALISATIONS": 4}
    here = run("kdads", **inputs, OUTPUT="TEMPORARY_OUTPUT")["OUTPUT"]
    use(dask.address)
    there = run("kdads", **inputs, OUTPUT="TEMPORARY_OUTPUT")["OUTPUT"]
    assert dask.tasks_run() >= 4
    assert_array_equal(read_raster(here), read_raster(there))


def test_cancel_frees_the_cluster(dask, use, district, composites):
    class CancelOnceBusy(QgsProcessingFeedback):
        def setProgressText(self, text):
            if text.startswith("Comparing"):
                wait_until(lambda: dask.tasks_running() == 2)
                self.cancel()

    use(dask.address)
    inputs = sample_inputs("comparegrademodels", district, composites)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("comparegrademodels", CancelOnceBusy(), **inputs, PROTOCOL=1, SCORES="memory:")
    assert wait_until(lambda: dask.tasks_running() == 0, seconds=10)
    assert wait_until(lambda: dask.tasks_held() == 0, seconds=10)


def test_the_saved_setting_counts_only_for_work_that_is_shared(survey_csv, tmp_path, monkeypatch):
    key = ProcessingConfig.settings[SCHEDULER].qname.partition("/")[2].replace("/", "\\")
    enabled_profile(tmp_path, f"[Processing]\n{key}=nonsense://\n")
    monkeypatch.setenv("QGIS_CUSTOM_CONFIG_PATH", str(tmp_path))
    inputs = {"INPUT": survey_csv, "FIELD": "Cu", "OUTPUT": tmp_path / "a.tif"}
    assert read_raster(run_command_line("kriging", **inputs)["OUTPUT"]).size
    refused = subprocess.run(command_line("kdads", **inputs), capture_output=True, text=True)
    assert "The Dask cluster at nonsense:// can't be reached" in refused.stderr
