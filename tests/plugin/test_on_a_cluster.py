"""The scheduler setting, with a real Dask cluster on loopback."""

import pytest
from numpy.testing import assert_array_equal
from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from orefield.benchmarks.sample_runs import sample_inputs
from orefield.provider.settings import SCHEDULER
from orefield.tests.dask_cluster import DaskCluster, wait_until
from orefield.tests.plugin.support import krige, read_raster, run


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("cluster")) as started:
        started.have_workers(2)
        yield started


@pytest.fixture
def use(monkeypatch):
    """Not through the saved settings, which other tests' QGIS processes read."""
    return lambda address: monkeypatch.setattr(
        ProcessingConfig.settings[SCHEDULER], "value", address
    )


def test_the_setting_sends_realisations_to_the_cluster(dask, use, survey_csv):
    inputs = {"INPUT": survey_csv, "FIELD": "Cu", "CELL_SIZE": 40, "REALISATIONS": 4}
    here = run("kdads", **inputs, OUTPUT="TEMPORARY_OUTPUT")["OUTPUT"]
    use(dask.address)
    there = run("kdads", **inputs, OUTPUT="TEMPORARY_OUTPUT")["OUTPUT"]
    assert dask.tasks_run() >= 4
    assert_array_equal(read_raster(here), read_raster(there))


def test_cancel_frees_the_cluster(dask, use, district, composites):
    """Left to run, each of these tasks would take minutes."""

    class CancelOnceBusy(QgsProcessingFeedback):
        def setProgressText(self, text):
            if text.startswith("Comparing"):
                wait_until(lambda: dask.tasks_running() == 2)
                self.cancel()

    use(dask.address)
    inputs = sample_inputs("comparegrademodels", district, composites)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("comparegrademodels", CancelOnceBusy(), **inputs, PROTOCOL=1, SCORES="memory:")
    assert wait_until(lambda: dask.tasks_running() == 0, seconds=20)
    assert wait_until(lambda: dask.tasks_held() == 0, seconds=20)


def test_only_work_that_is_shared_needs_the_scheduler(use, survey_csv):
    use("nonsense://")
    assert read_raster(krige(survey_csv)["OUTPUT"]).shape == (20, 20)
    with pytest.raises(QgsProcessingException, match="^The Dask cluster at nonsense:// can't be"):
        run("regressionkriging", INPUT=survey_csv, FIELD="Cu", OUTPUT="TEMPORARY_OUTPUT")
