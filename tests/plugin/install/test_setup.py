"""`setup` in a new profile, with the real uv. Its wheels only point to the tests' libraries.

`dev.py prove` does the same with the real wheels, in a QGIS that has none of the libraries.
"""

import base64
import json
import re
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest
from osgeo import gdal
from qgis.gui import QgsMessageBar

import orefield
from orefield.provider.install.requirements import COMPARE, NETWORKS, requirements
from orefield.provider.plugin import least_versions
from orefield.scripts.dev import enabled_profile
from orefield.tests import wheels as made_up
from orefield.tests.dask_cluster import wait_until
from orefield.tests.plugin.support import command_line


@pytest.fixture
def wheels(tmp_path):
    """The engine's libraries, and torch in two builds."""
    folder = made_up.write_needed(tmp_path / "wheels é")
    for version in ("98+cpu", "99"):
        made_up.write_wheel(folder, "torch", version, {"torch.py": ""})
    return folder


@pytest.fixture
def kriging(survey_csv, tmp_path):
    return {"INPUT": survey_csv, "FIELD": "Cu", "OUTPUT": tmp_path / "a.tif"}


class Profile:
    def __init__(self, folder, settings=""):
        self.variables = made_up.isolated_variables()
        self.variables["QGIS_CUSTOM_CONFIG_PATH"] = str(folder / "qgis")
        del self.variables["OREFIELD_PYTHON"]
        self.folder = enabled_profile(folder / "qgis", settings)

    def run(self, algorithm, **inputs):
        command = command_line(algorithm, **inputs)
        return subprocess.run(command, capture_output=True, text=True, env=self.variables)

    def set_up(self, **inputs):
        finished = self.run("setup", **inputs)
        assert finished.returncode == 0, finished.stderr
        return Path(json.loads(finished.stdout)["results"]["PYTHON"])

    def environments(self):
        return list((self.folder / "orefield").glob("env-*"))


def test_setup_installs_offline_keeps_what_works_and_repairs_what_does_not(
    wheels, kriging, tmp_path
):
    profile = Profile(tmp_path)
    assert "aren't installed yet" in profile.run("kriging", **kriging).stderr
    (profile.folder / "orefield" / "env-half-made").mkdir(parents=True)
    modules = {"pykrige": "pykrige", "scikit-gstat": "skgstat", "shap": "shap"}
    modules |= dict.fromkeys(["xgboost", "xgboost-cpu"], "xgboost")
    made_up.write_group(wheels, COMPARE, {name: {f"{m}.py": ""} for name, m in modules.items()})
    python = profile.set_up(WHEELS=wheels, NETWORKS=True)
    assert profile.environments() == [python.parents[1]]
    assert list(python.parents[1].rglob("torch-98+cpu.dist-info"))
    assert len(list((profile.folder / "processing" / "models").glob("*.model3"))) == 5
    assert profile.set_up() == python

    shutil.copytree(wheels, few := tmp_path / "few", ignore=shutil.ignore_patterns("numba-*"))
    failed = profile.run("setup", WHEELS=few, CLUSTER=True)
    assert failed.returncode and "numba" in failed.stderr and "Traceback" not in failed.stderr
    assert profile.environments() == [python.parents[1]]

    next(python.parents[1].rglob("link.pth")).unlink()
    assert 'Run "Set up OreField"' in profile.run("kriging", **kriging).stderr
    repaired = profile.set_up(WHEELS=wheels)
    assert profile.environments() == [repaired.parents[1]] != [python.parents[1]]
    assert list(repaired.parents[1].rglob("torch.py"))
    assert profile.run("kriging", **kriging).returncode == 0

    settings = repaired.parents[1] / "pyvenv.cfg"
    settings.write_text(re.sub("home = .*", "home = uninstalled", settings.read_text()))
    assert "have lost their Python" in profile.run("kriging", **kriging).stderr


def test_the_released_versions_environment_is_replaced_and_its_extras_kept(
    wheels, kriging, tmp_path
):
    profile, groups = Profile(tmp_path), ["engine", "compare", NETWORKS]
    old = profile.folder / "orefield" / "env-old"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", old], check=True)
    record = {"name": old.name, "home": "", "groups": groups, "requirements": requirements(groups)}
    (old.parent / "environment.json").write_text(json.dumps(record))
    assert "those of another release" in profile.run("kriging", **kriging).stderr

    finished = profile.run("setup", WHEELS=wheels, BASE_PYTHON=sys.executable)
    assert finished.returncode == 0, finished.stderr
    warnings = " ".join(json.loads(finished.stdout)["log"]["warning"])
    assert "the engine needs Python 3.14" in warnings and "shap could not be installed" in warnings
    (new,) = profile.environments()
    assert new != old and list(new.rglob("torch.py"))
    assert profile.run("kriging", **kriging).returncode == 0


# Holds the warm-up in silence, as a long compilation does. The marker goes if nothing ends it.
STALL = """
import pathlib, sys, time
def stall(frame, *event):
    if frame.f_code.co_name == "_krige":
        (marker := pathlib.Path({marker!a})).touch()
        time.sleep(60)
        marker.unlink()
sys.settrace(stall)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a signal to cancel qgis_process")
def test_cancel_leaves_no_process_and_no_folder(wheels, tmp_path):
    stalled = tmp_path / "stalled"
    files = {"stall.pth": "import stall", "stall.py": STALL.format(marker=str(stalled))}
    made_up.write_wheel(wheels, "joblib", files=files)
    profile, command = Profile(tmp_path), command_line("setup", WHEELS=wheels)
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=profile.variables
    ) as qgis:
        wait_until(lambda: stalled.exists() or qgis.poll() is not None, seconds=300)
        children = psutil.Process(qgis.pid).children(recursive=True)
        assert children and profile.environments()
        qgis.send_signal(signal.SIGINT)
        assert "Cancelled" in qgis.stderr.read()
    assert stalled.exists() and not psutil.wait_procs(children, timeout=3)[1]
    assert qgis.returncode and not profile.environments()


@pytest.fixture
def proxy():
    """QGIS's settings for a proxy that refuses all, and what it was asked for."""
    seen = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(
                (self.path, self.headers["Proxy-Authorization"], self.headers["User-Agent"])
            )
            self.send_error(404)

        do_CONNECT = do_GET

    with HTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = "[proxy]\nproxyEnabled=true\nproxyType=HttpProxy\nproxyHost=127.0.0.1\n"
        settings += f"proxyPort={server.server_port}\nproxyUser=geo\nproxyPassword=a@b:c/7\n"
        yield settings, f"http://127.0.0.1:{server.server_port}/simple", seen
        server.shutdown()


def test_pip_and_uv_go_through_qgiss_proxy_and_its_password_is_not_logged(proxy, wheels, tmp_path):
    settings, index, seen = proxy
    profile = Profile(tmp_path, settings)
    profile.variables["PIP_FIND_LINKS"] = wheels.as_uri()
    next(wheels.glob("numba-*")).unlink()
    finished = profile.run("setup", INDEX=index)
    asked = {(path, agent.partition("/")[0]) for path, _, agent in seen}
    assert {(f"{index}/uv/", "pip"), (f"{index}/numba/", "uv")} <= asked
    assert {login for _, login, _ in seen} == {f"Basic {base64.b64encode(b'geo:a@b:c/7').decode()}"}
    assert "Check the connection and QGIS's proxy" in finished.stderr
    assert not re.search("b(:|%3A)c", finished.stdout + finished.stderr)


def test_a_qgis_with_too_old_a_gdal_says_so(monkeypatch):
    class Window:
        bar = QgsMessageBar()

        def messageBar(self):
            return self.bar

    monkeypatch.setitem(least_versions.LEAST, "GDAL", (99, 1))
    orefield.classFactory(Window()).initGui()
    expected = f"needs GDAL 99.1 or later, and this QGIS has {gdal.VersionInfo('RELEASE_NAME')}."
    assert expected in Window.bar.currentItem().text()


@pytest.mark.parametrize(
    ("name", "message"), [("WHEELS", "holds no wheels"), ("BASE_PYTHON", "doesn't run")]
)
def test_a_wrong_path_is_named(tmp_path, name, message):
    path = tmp_path if name == "WHEELS" else shutil.copy(__file__, tmp_path)
    assert message in Profile(tmp_path).run("setup", **{name: path}).stderr
