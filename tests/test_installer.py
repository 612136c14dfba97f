"""The installer with the real uv. These tests need no QGIS, so they run on any system."""

import json
import os
import platform
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import psutil
import pytest

from orefield.engine.errors import InputError
from orefield.provider.install import base_python
from orefield.provider.install.installer import Installer
from orefield.provider.install.requirements import COMPARE, ENGINE, NETWORKS, PYTHON
from orefield.provider.install.sources import Sources
from orefield.tests import wheels as made_up


class Cancelled(Exception):
    pass


class Log:
    def __init__(self):
        self.lines, self.warnings, self.processes = [], [], []
        self.output = self.note = self.lines.append
        self.warn = self.warnings.append

    def stage(self, text, until_percent):
        pass

    def stop_if_cancelled(self):
        if "cancel now" in self.lines:
            self.processes = psutil.Process().children(recursive=True)
            raise Cancelled


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    variables = made_up.isolated_variables()
    for name in os.environ.keys() - variables.keys():
        monkeypatch.delenv(name)
    for name, text in variables.items():
        monkeypatch.setenv(name, text)


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "Géologie 钻孔").mkdir()
    return path


@pytest.fixture
def wheels(folder):
    return made_up.write_needed(folder / "wheels é")


@pytest.fixture
def log():
    return Log()


def installed(installer, python):
    return installer.run(python, "-m", "pip", "freeze")


def test_the_version_of_python_is_the_same_everywhere():
    checkout = Path(__file__).parents[1]
    project = tomllib.loads((checkout / "pyproject.toml").read_text(encoding="utf-8"))
    assert (checkout / ".python-version").read_text().strip() == PYTHON
    assert project["project"]["requires-python"] == f">={PYTHON}"
    assert project["tool"]["mypy"]["python_version"] == PYTHON
    assert f"python={PYTHON}\n" in (checkout / "scripts" / "engine-python.yml").read_text()


def test_an_extra_with_no_wheel_or_that_does_not_load_is_left_out_alone(folder, wheels, log):
    broken = {"xgboost.py": "raise OSError('no libomp')"}
    made_up.write_group(wheels, COMPARE, {"xgboost": broken, "xgboost-cpu": broken})
    with Installer(folder, Sources(wheels), log) as installer:
        python = installer.create(folder / "env")
        assert not installer.install(python, [ENGINE, COMPARE, NETWORKS])
        names = {line.partition("==")[0] for line in installed(installer, python)}
    assert {"numba", "shap", "pykrige"} <= names and not {"xgboost", "xgboost-cpu"} & names
    assert [text.split()[0] for text in log.warnings] == ["torch", "xgboost"]
    assert "no libomp" in log.warnings[1] and not (folder / "downloads").exists()


def test_pips_own_settings_apply_and_their_password_is_not_logged(folder, wheels, log, monkeypatch):
    settings = folder / "pip.ini"
    settings.write_text(
        f"[global]\nfind-links = {wheels.as_uri()}\nno-index = true\n"
        "[search]\nindex = http://geo:s3cret@127.0.0.1"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(settings))
    with Installer(folder, Sources(), log) as installer:
        assert installer.install(installer.create(folder / "env"), [ENGINE])
    assert "s3cret" not in " ".join(log.lines)


def test_with_no_index_named_pytorchs_cpu_build_is_asked_for_first(
    folder, wheels, log, monkeypatch
):
    settings = folder / "pip.ini"
    settings.write_text(f"[global]\nfind-links = {wheels.as_uri()}\n[download]\nno-index = true")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(settings))
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.delenv("PIP_INDEX_URL")
    with Installer(folder, Sources(), log) as installer:
        python = installer.create(folder / "env")
        assert not installer.install(python, [ENGINE, NETWORKS])
        assert "That failed with PyTorch's CPU build" in " ".join(log.lines)
        made_up.write_group(wheels, NETWORKS, {"torch": {"torch.py": ""}})
        log.lines.clear()
        assert installer.install(python, [ENGINE, NETWORKS])
    assert "That failed" not in " ".join(log.lines)


def offer_as_uvs_build(folder, monkeypatch):
    """The tests' own Python, packed and listed as uv expects its downloads to be."""
    base, standard_library, _ = made_up.engine_folders()
    parts = [base / "bin" / f"python{PYTHON}", standard_library, *base.glob("lib/*.so*")]
    with tarfile.open(archive := folder / "build.tar.gz", "w:gz", compresslevel=0) as packed:
        for part in parts:
            packed.add(part, Path("python", part.relative_to(base)))
    major, minor = map(int, PYTHON.split("."))
    build = {"name": "cpython", "major": major, "minor": minor, "patch": 0, "os": "linux"}
    build |= {"arch": {"family": platform.machine()}, "libc": "gnu", "url": archive.as_uri()}
    (listing := folder.parent / "builds.json").write_text(json.dumps({"only": build}))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS_JSON_URL", str(listing))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "automatic")


@pytest.mark.skipif(sys.platform != "linux", reason="it packs a Python in Linux's layout")
def test_uvs_python_is_downloaded_saved_and_installed_offline(folder, wheels, log, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join(["/usr/bin", "/bin"]))
    monkeypatch.setenv("UV_MANAGED_PYTHON", "1")  # as on a computer that has none installed
    monkeypatch.setenv("PIP_FIND_LINKS", wheels.as_uri())
    offer_as_uvs_build(folder, monkeypatch)
    (saved := folder / "saved").mkdir()
    with Installer(folder, Sources(), log) as installer:
        installer.install(python := installer.create(folder / "online"), [ENGINE])
        installer.save(python, saved)
        online = installed(installer, python)

    for name in ("UV_MANAGED_PYTHON", "PIP_FIND_LINKS", "UV_PYTHON_DOWNLOADS_JSON_URL"):
        monkeypatch.delenv(name)
    with Installer(folder, Sources(saved), log) as installer:
        installer.install(python := installer.create(folder / "offline"), [ENGINE])
        assert installed(installer, python) == online
        (base,) = installer.run(python, "-c", "import sys; print(sys.base_prefix)")
    assert Path(base).is_relative_to(folder / "offline") and not log.warnings


def test_a_python_that_cannot_be_saved_is_named(folder, wheels, log):
    (saved := folder / "saved").mkdir()
    with Installer(folder, Sources(wheels), log) as installer:
        installer.install(python := installer.create(folder / "env"), [ENGINE])
        installer.save(python, saved)
    assert sorted(path.name for path in saved.iterdir()) == sorted(p.name for p in wheels.iterdir())
    assert f"needs Python {PYTHON} installed" in log.warnings[0]


@pytest.mark.parametrize(
    ("pattern", "content", "message"),
    [
        ("uv-*", None, "lacks the wheel of uv"),
        ("uv-*", "cut short", "is damaged"),
        (base_python.ARCHIVE, "cut short", "is damaged"),
        ("numba-*", None, "could not install the libraries(.|\n)*numba"),
    ],
)
def test_a_faulty_saved_folder_is_refused(folder, wheels, log, pattern, content, message):
    file = next(wheels.glob(pattern), wheels / pattern)
    file.write_text(content) if content else file.unlink()
    with Installer(folder, Sources(wheels), log) as installer:  # noqa: SIM117
        with pytest.raises(InputError, match=message):
            installer.install(installer.create(folder / "env"), [ENGINE])


def test_the_python_in_a_macos_bundle_is_never_built_on(folder, wheels, log):
    with Installer(folder, Sources(wheels), log) as installer:
        python = installer.create(folder / "env", folder / "QGIS.app/Contents/MacOS/python3.14")
    assert python.path.exists() and "macOS lets it load none" in log.warnings[0]


def test_cancel_ends_a_command_and_its_children(folder, wheels, log):
    child = "import time; print('cancel now', flush=True); time.sleep(60)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    with Installer(folder, Sources(wheels), log) as installer:
        python, before = installer.create(folder / "env"), psutil.Process().children(True)
        with pytest.raises(Cancelled):
            installer.run(python, "-c", parent)
    started = [process for process in log.processes if process not in before]
    _, left = psutil.wait_procs(started, timeout=5)
    assert len(started) >= 2 and all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_it_imports_nothing_of_qgis():
    modules = "orefield.provider.install.installer, orefield.provider.worker.worker_pool"
    program = f"import sys, {modules}; sys.exit('qgis' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", program]) == 0
