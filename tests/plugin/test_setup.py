"""`setup` in a new profile, with real pip. Its wheels only point to this environment's libraries.

`dev.py prove` does the same with the real wheels, in a QGIS that has none of the libraries.
"""

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest

from orefield.provider import environment
from orefield.scripts.dev import enabled_profile
from orefield.tests.plugin.support import command_line


def write_wheel(folder, name, version="99", files=None):
    stem = f"{name.replace('-', '_')}-{version}"
    contents = {
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{stem}.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for path, text in (contents | (files or {})).items():
            wheel.writestr(path, text)


@pytest.fixture
def wheels(tmp_path):
    """The engine's libraries, and torch in two builds. pip doesn't see where they lead."""
    (folder := tmp_path / "wheels é").mkdir()
    libraries = sysconfig.get_path("purelib")
    link = (
        f"import sys; 'orefield.engine.worker' in sys.orig_argv and sys.path.append({libraries!r})"
    )
    for line in environment.requirements([environment.ENGINE]):
        name = re.match(r"[\w-]+", line)[0]
        write_wheel(folder, name, files={"link.pth": link} if name == "numpy" else {})
    for version in ("98+cpu", "99"):
        write_wheel(folder, "torch", version, {"torch.py": ""})
    return folder


class Profile:
    def __init__(self, folder, settings=""):
        # No test may reach a real index, or be steered by this machine's pip.
        kept = {k: v for k, v in os.environ.items() if not re.search("^PIP_|_proxy$", k, re.I)}
        self.variables = kept | {"QGIS_CUSTOM_CONFIG_PATH": str(folder / "qgis")}
        self.variables |= {"PIP_CONFIG_FILE": os.devnull, "PIP_RETRIES": "0"}
        self.variables["PIP_INDEX_URL"] = (folder / "no index").as_uri()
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
    wheels, survey_csv, tmp_path
):
    profile = Profile(tmp_path)
    (profile.folder / "orefield" / "env-half-made").mkdir(parents=True)
    python = profile.set_up(WHEELS=wheels, NETWORKS=True)
    assert profile.environments() == [python.parents[1]]
    assert list(python.parents[1].rglob("torch-98+cpu.dist-info"))
    assert len(list((profile.folder / "processing" / "models").glob("*.model3"))) == 3

    failed = profile.run("setup", WHEELS=wheels, CLUSTER=True)
    assert (
        "No matching distribution found for dask" in failed.stderr
        and "Traceback" not in failed.stderr
    )
    assert profile.environments() == [python.parents[1]]

    next(python.parents[1].rglob("link.pth")).unlink()
    inputs = {"INPUT": survey_csv, "FIELD": "Cu", "OUTPUT": tmp_path / "a.tif"}
    assert 'Run "Set up OreField"' in profile.run("kriging", **inputs).stderr
    repaired = profile.set_up(WHEELS=wheels)
    assert profile.environments() == [repaired.parents[1]] != [python.parents[1]]
    assert list(repaired.parents[1].rglob("torch.py"))
    assert profile.run("kriging", **inputs).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a signal to cancel qgis_process")
def test_cancel_leaves_no_process_and_no_folder(wheels, tmp_path):
    profile, command = Profile(tmp_path), command_line("setup", WHEELS=wheels)
    command.remove("--json")
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=profile.variables
    ) as qgis:
        assert any("Looking in links" in line for line in qgis.stdout)
        children = psutil.Process(qgis.pid).children(recursive=True)
        qgis.send_signal(signal.SIGINT)
        qgis.stdout.read()
    assert children and not psutil.wait_procs(children, timeout=3)[1]
    assert qgis.returncode and not profile.environments()


def test_pip_goes_through_qgiss_proxy_and_its_password_is_not_logged(tmp_path):
    seen = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Proxy-Authorization"]))
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = "[proxy]\nproxyEnabled=true\nproxyType=HttpProxy\nproxyHost=127.0.0.1\n"
        settings += f"proxyPort={server.server_port}\nproxyUser=geo\nproxyPassword=a@b:c/7\n"
        profile, index = (
            Profile(tmp_path, settings),
            f"http://127.0.0.1:{server.server_port}/simple",
        )
        finished = profile.run("setup", INDEX=index)
        server.shutdown()
    assert seen[0] == (f"{index}/jinja2/", f"Basic {base64.b64encode(b'geo:a@b:c/7').decode()}")
    assert "Check the connection and QGIS's proxy" in finished.stderr
    assert not re.search("b(:|%3A)c", finished.stdout + finished.stderr)


@pytest.mark.parametrize(
    ("name", "message"), [("WHEELS", "holds no wheels"), ("BASE_PYTHON", "No Python here can")]
)
def test_a_wrong_path_is_named(tmp_path, name, message):
    path = tmp_path if name == "WHEELS" else shutil.copy(__file__, tmp_path)
    assert message in Profile(tmp_path).run("setup", **{name: path}).stderr
