"""Whatever goes wrong, no partial output or scratch folder is left, and earlier outputs survive."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from numpy.testing import assert_array_equal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QThread

from orefield.benchmarks.support.sample_runs import sample_inputs
from orefield.provider.plugin import about
from orefield.provider.worker import worker_pool
from orefield.provider.worker.pythons import in_environment
from orefield.tests.dask_cluster import wait_until
from orefield.tests.plugin.support import SQUARE, command_line, krige, read_raster, run, write_csv


def workers(parent=None):
    children = psutil.Process(parent).children()
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in alive if "orefield.engine.runtime.worker" in child.cmdline()]


class At(QgsProcessingFeedback):
    """Does something once the engine has started on a stage."""

    def __init__(self, stage, action):
        super().__init__()
        self.stage, self.action = stage, action

    def setProgressText(self, text):
        if self.stage and text.startswith(self.stage):
            self.action(self)


@pytest.fixture
def earlier(survey_csv, tmp_path):
    """An earlier output. The test must leave its folder, and the scratch folder, as they are."""
    folder = tmp_path / "maps"
    krige(survey_csv, OUTPUT=folder / "map.tif")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    yield folder / "map.tif"
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert not list(Path(QgsProcessingUtils.tempFolder()).glob("orefield-*"))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda feedback: feedback.cancel(), "Cancelled"),
        (lambda feedback: workers()[0].kill(), "stopped unexpectedly"),
    ],
    ids=["cancel", "killed worker"],
)
def test_an_interrupted_job_ends_its_worker_and_qgis_carries_on(
    survey_csv, earlier, action, message
):
    outputs = {"OUTPUT": earlier, "STD_ERROR": earlier.with_name("error.tif")}
    with pytest.raises(QgsProcessingException, match=message):
        krige(survey_csv, feedback=At("Kriging", action), CELL_SIZE=0.2, **outputs)
    assert not workers()
    assert_array_equal(read_raster(krige(survey_csv)["OUTPUT"]), read_raster(earlier))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"VARIOGRAM": "spherical"}, "can't be read"),
        ({"CELL_SIZE": 0.001}, "1,000,000,000,000 cells"),
        ({"STD_ERROR": "{maps}/map.tif"}, "STD_ERROR would overwrite OUTPUT"),
        ({"STD_ERROR": "{input}"}, "STD_ERROR would overwrite INPUT"),
        ({"STD_ERROR": "{input}/a.tif"}, "can't be written"),
        ({"STD_ERROR": "{maps}/a.png"}, "GeoTIFF"),
    ],
)
def test_a_refusal_changes_nothing(survey_csv, earlier, inputs, message):
    paths = {"maps": earlier.parent, "input": survey_csv}
    inputs = {k: v.format(**paths) if isinstance(v, str) else v for k, v in inputs.items()}
    with pytest.raises(QgsProcessingException, match=message):
        krige(survey_csv, OUTPUT=earlier, **inputs)


def test_an_output_may_join_the_inputs_geopackage_but_not_replace_it(district, tmp_path):
    path = shutil.copy(district / "synthetic_samples.gpkg", tmp_path)
    for output in (path, f"ogr:dbname='{path}' table=\"synthetic_samples\" (geom)"):
        with pytest.raises(QgsProcessingException, match="would overwrite INPUT"):
            run("spatialfolds", INPUT=path, OUTPUT=output)
    run("spatialfolds", INPUT=path, OUTPUT=f"ogr:dbname='{path}' table=\"folds\" (geom)")
    for table in ("synthetic_samples", "folds"):
        assert QgsVectorLayer(f"{path}|layername={table}").featureCount() == 600


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a limit on the size of files")
def test_running_out_of_room_changes_nothing(survey_csv, earlier):
    command = command_line("kriging", INPUT=survey_csv, FIELD="Cu", OUTPUT=earlier, CELL_SIZE=0.5)
    limited = ["sh", "-c", 'ulimit -f 4000; exec "$@"', "sh", *command]
    finished = subprocess.run(limited, capture_output=True, text=True)
    assert finished.returncode == 1 and "could not be read or written" in finished.stderr


def test_old_statistics_go_and_the_users_own_style_stays(survey_csv, tmp_path):
    statistics, style = tmp_path / "map.tif.aux.xml", tmp_path / "map.qml"
    statistics.write_text("<PAMDataset/>")
    style.write_text("mine")
    krige(survey_csv, OUTPUT=tmp_path / "map.tif")
    assert style.read_text() == "mine"
    assert not statistics.exists() or statistics.read_text() != "<PAMDataset/>"


def test_one_worker_stays_warm_even_after_two_jobs_at_once(survey_csv):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: krige(survey_csv, CELL_SIZE=2)["OUTPUT"], range(2))
    assert_array_equal(read_raster(first), read_raster(second))
    (warm,) = workers()
    krige(survey_csv)
    assert workers() == [warm]
    warm.kill()
    psutil.wait_procs([warm], timeout=5)
    assert read_raster(krige(survey_csv)["OUTPUT"]).shape == (20, 20)


def test_the_worker_sees_no_other_plugin_and_kriging_loads_no_scikit_learn(survey_csv):
    worker_pool.shut_down()
    krige(survey_csv)
    (worker,) = workers()
    assert Path(worker.environ()["PYTHONPATH"]).name == "shim"
    if hasattr(worker, "memory_maps"):
        loaded = " ".join(region.path for region in worker.memory_maps())
        assert "numba" in loaded and "sklearn" not in loaded and "pandas" not in loaded


def test_a_killed_qgis_leaves_no_worker(survey_csv, tmp_path):
    inputs = {"INPUT": survey_csv, "FIELD": "Cu", "EXTENT": SQUARE, "CELL_SIZE": 0.2}
    command = command_line("kriging", **inputs, OUTPUT=tmp_path / "a.tif")
    command.remove("--json")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as qgis:
        assert any("Setting up" in line for line in qgis.stdout)
        orphans = workers(qgis.pid)
        qgis.kill()
    assert len(orphans) == 1
    _, left = psutil.wait_procs(orphans, timeout=3)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)
    assert list(tmp_path.iterdir()) == [survey_csv]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a signal to cancel qgis_process")
def test_ctrl_c_stops_qgis_process_while_the_engine_is_silent(survey_csv, tmp_path):
    command = command_line("kriging", INPUT=survey_csv, FIELD="Cu", OUTPUT=tmp_path / "a.tif")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as qgis:
        (worker,) = wait_until(lambda: workers(qgis.pid))
        worker.suspend()
        try:
            (staging,) = wait_until(lambda: list(tmp_path.glob(".orefield-*")))
            qgis.send_signal(signal.SIGINT)
            wait_until(lambda: not staging.exists())
        finally:
            worker.resume()  # suspended, it can't die
        assert "Cancelled" in qgis.stderr.read()
    assert qgis.returncode and not worker.is_running()
    assert list(tmp_path.iterdir()) == [survey_csv]


def new_python(folder):
    subprocess.run([os.environ["OREFIELD_PYTHON"], "-m", "venv", "--without-pip", folder / "env"])
    return in_environment(folder / "env")


def test_a_python_without_the_libraries_is_named_with_the_remedy(survey_csv, tmp_path, monkeypatch):
    python = new_python(tmp_path)
    for path, message in [
        (python, "No module named 'numpy'"),
        (tmp_path / "none", "can't start"),
        (sys.executable, r"needs Python 3\.14, and .* is 3\.12"),
        (tmp_path / "QGIS-LTR.app/Contents/MacOS/python3", "macOS lets load none"),
    ]:
        monkeypatch.setenv("OREFIELD_PYTHON", str(path))
        with pytest.raises(QgsProcessingException, match=message) as refusal:
            krige(survey_csv)
        assert 'Run "Set up OreField"' in str(refusal.value)


def test_a_broken_library_is_named_with_the_remedy(survey_csv, tmp_path, monkeypatch):
    python, packages = new_python(tmp_path), next(tmp_path.glob("**/site-packages"))
    libraries = next(Path(os.environ["OREFIELD_PYTHON"]).parents[1].glob("**/site-packages"))
    (packages / "libraries.pth").write_text(str(libraries))
    (packages / "numba.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.setenv("OREFIELD_PYTHON", str(python))
    with pytest.raises(QgsProcessingException, match=r"Set up.*load a library \(numpy.dtype size"):
        krige(survey_csv)


def test_a_result_keeps_its_crs_after_the_background_thread_ends(survey, tmp_path):
    rows = [[x / 1e5 + 95, y / 1e5 - 40, value] for x, y, value in survey]
    table = write_csv(tmp_path / "a.csv", [["lon", "lat", "Cu"], *rows])
    written, loaded = threading.Event(), threading.Event()

    class Task(QThread):
        def run(self):
            krige(table, EXTENT=None, OUTPUT=tmp_path / "a.tif")
            written.set()
            loaded.wait(60)

    (task := Task()).start()
    assert written.wait(60)
    layer = QgsRasterLayer(str(tmp_path / "a.tif"))
    crs = QgsCoordinateReferenceSystem(layer.crs().authid())
    loaded.set()
    task.wait()
    QThread.msleep(200)  # a thread's own objects are destroyed just after it reports its end
    assert "UTM zone 47N" in layer.crs().toWkt() and "UTM zone 47N" in crs.toWkt()


@pytest.mark.skipif(psutil.cpu_count() < 2, reason="on one core the worker starts no processes")
@pytest.mark.parametrize("fault", ["cancel", "kill"])
def test_the_workers_own_processes_end_with_it(survey_csv, fault):
    worker_pool.shut_down()
    feedback, children = QgsProcessingFeedback(), []

    def interrupt(percent):
        if percent > 6 and not children:
            children.extend(workers()[0].children(recursive=True))
            feedback.cancel() if fault == "cancel" else workers()[0].kill()

    feedback.progressChanged.connect(interrupt)
    with pytest.raises(QgsProcessingException, match="Nothing was written"):
        run("comparemodels", feedback, INPUT=survey_csv, FIELD="Cu", MODELS="ADA", SCORES="memory:")
    _, left = psutil.wait_procs(children, timeout=3)
    assert len(children) >= 2
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


LONG_JOBS = {
    "regressionkriging": ("Fitting", {"OUTPUT": "a.tif"}),
    "structuralcovariates": ("", {"FAULT_DISTANCE": "a.tif", "CELL_SIZE": 10}),
    "kdads": ("Simulating", {"OUTPUT": "a.tif"}),
    "validatesimulation": ("Simulating", {"SCORES": "a.csv"}),
    "composite": ("Compositing", {"OUTPUT": "a.gpkg"}),
    "grademodel": ("Tuning", {"OUTPUT": "a.tif"}),
    "comparegrademodels": ("Comparing", {"SCORES": "a.csv"}),
    "exportblocks": ("", {"OUTPUT": "a.gpkg"}),
    "gradetonnage": ("", {"OUTPUT": "a.csv"}),
}


@pytest.mark.parametrize("algorithm", LONG_JOBS)
def test_cancel_stops_every_long_algorithm_and_leaves_nothing(
    district, composites, tmp_path, algorithm
):
    stage, outputs = LONG_JOBS[algorithm]
    outputs = {k: tmp_path / v if isinstance(v, str) else v for k, v in outputs.items()}
    feedback = At(stage, lambda feedback: feedback.cancel())
    if not stage:
        feedback.progressChanged.connect(lambda percent: percent > 5 and feedback.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run(algorithm, feedback, **sample_inputs(algorithm, district, composites), **outputs)
    assert not list(tmp_path.iterdir())
    assert not list(Path(QgsProcessingUtils.tempFolder()).glob("orefield-*"))


def with_mounts(script, command, **variables):
    """Run the command after a shell script whose mounts no other process sees."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    if not shutil.which("unshare") or subprocess.call([*private, "true"]):
        pytest.skip("it needs a mount namespace of its own")
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        [*private, script, "sh", *command], capture_output=True, text=True, env=environment
    )


@pytest.mark.parametrize(
    ("algorithm", "outputs"),
    [
        ("exportblocks", "OUTPUT=a.csv"),
        ("exportblocks", "OUTPUT=a.gpkg"),
        ("explore", "REPORT=a.html"),
    ],
)
def test_a_full_disk_keeps_the_earlier_file(district, composites, tmp_path, algorithm, outputs):
    name, file = outputs.split("=")
    command = command_line(
        algorithm, **sample_inputs(algorithm, district, composites), **{name: tmp_path / file}
    )
    script = f'''mount -t tmpfs -o size=100k none "$DISK"; echo earlier > "$DISK/{file}"
    "$@" >&2 || echo refused; ls -A "$DISK"; cat "$DISK/{file}"'''
    finished = with_mounts(script, command, DISK=tmp_path)
    assert finished.stdout.split() == ["refused", file, "earlier"]
    assert "Traceback" not in finished.stderr


def test_a_read_only_plugin_folder_works_and_is_refused_as_an_output(survey_csv, tmp_path):
    script = 'mount --bind "$PLUGIN" "$PLUGIN"; mount -o remount,bind,ro "$PLUGIN"; exec "$@"'
    plugin = about.PLUGIN_FOLDER.resolve()
    for folder, words in [(tmp_path, ""), (plugin, "can't be written: Read-only")]:
        command = command_line("kriging", INPUT=survey_csv, FIELD="Cu", OUTPUT=folder / "a.tif")
        finished = with_mounts(script, command, PLUGIN=plugin)
        assert bool(finished.returncode) == bool(words) and words in finished.stderr


def test_200_jobs_leave_the_warm_worker_no_larger(survey_csv):
    def held():
        (worker,) = workers()
        return worker.pid, worker.memory_info().rss, len(worker.open_files()) + worker.num_threads()

    for number in range(210):
        krige(survey_csv, VARIOGRAM=f"spherical({300 + number})", CELL_SIZE=100)
        if number == 9:
            pid, memory, handles = held()
    assert held()[0] == pid and held()[1] < memory + 20e6 and held()[2] <= handles
