"""From the ZIP to each method's result, in a QGIS with no libraries. Run it with `dev.py prove`."""

import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import time
import zipfile
from pathlib import Path

from . import demo
from .demo import process
from .dev import enabled_profile

_MOST_SECONDS_TO_LOAD = 0.2
_LOADING = """
import json, os, sys, time
from qgis.core import Qgis, QgsApplication
application = QgsApplication([], True)
application.initQgis()
from processing.core.Processing import Processing
Processing.initialize()
sys.path.append(os.environ["QGIS_PLUGINPATH"])
start = time.perf_counter()
import orefield
plugin = orefield.classFactory(None)
plugin.initGui()
seconds = time.perf_counter() - start
count = len(application.processingRegistry().providerById("orefield").algorithms())
print(json.dumps([Qgis.version(), seconds, count]), flush=True)
os._exit(0)
"""


def require(holds: object, claim: str) -> None:
    print(f"{'ok' if holds else 'FAILED':8}{claim}", flush=True)
    if not holds:
        sys.exit(1)


def files_under(folder: Path, pattern: str) -> dict[Path, float]:
    return {path: path.stat().st_mtime for path in folder.rglob(pattern)}


def refusal(folder: Path) -> str:
    """Of a small kriging, if there is one."""
    samples = folder / "few.csv"
    samples.write_text("x,y,Cu\n0,0,1\n900,0,2\n0,900,3\n")
    try:
        process(
            "kriging",
            INPUT=samples,
            FIELD="Cu",
            VARIOGRAM="spherical(900)",
            OUTPUT=folder / "a.tif",
        )
    except SystemExit as failure:
        return str(failure)
    return ""


def install(archive: Path, folder: Path) -> Path:
    for name in [name for name in os.environ if name.startswith(("OREFIELD", "NUMBA"))]:
        del os.environ[name]
    plugins = enabled_profile(folder) / "python" / "plugins"
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(plugins)
    os.environ.update(QGIS_CUSTOM_CONFIG_PATH=str(folder), QGIS_PLUGINPATH=str(plugins))
    return plugins


def prove_refusal(archive: Path) -> None:
    install(archive, folder := archive.parent / "too old")
    words = refusal(folder)
    is_plain = "OreField needs Python 3.12 or later" in words and "Traceback" not in words
    require(is_plain, f"in a QGIS with Python {platform.python_version()}, it says what it needs")


def main(archive: Path) -> None:
    plugins = install(archive, folder := archive.parent / "Géologie 1")
    packages = Path(sysconfig.get_path("purelib"))
    before = files_under(packages, "*.py")

    loading = subprocess.check_output([sys.executable, "-c", _LOADING], cwd=folder, text=True)
    version, seconds, count = json.loads(loading.splitlines()[-1])
    files = (plugins / "orefield" / "algorithms").rglob("[a-z]*.py")
    require(count == len(list(files)), f"QGIS {version} lists all {count} algorithms")
    require("Set up OreField" in refusal(folder), "without the libraries, it says what to do")

    start, wheels = time.perf_counter(), folder / "wheels"
    python = Path(process("setup", SAVED_WHEELS=wheels)["PYTHON"])
    megabytes = sum(wheel.stat().st_size for wheel in wheels.iterdir()) / 1e6
    require(
        python.exists(), f"setup takes {time.perf_counter() - start:.0f} s, for {megabytes:.0f} MB"
    )
    kernels = files_under(folder, "*.nbc")
    demo.main(folder / "demo")
    require(
        kernels and files_under(folder, "*.nbc") == kernels, "the three methods compile nothing"
    )

    shutil.rmtree(next(python.parents[1].rglob("site-packages")) / "numba" / "core")
    require("Set up OreField" in refusal(folder), "with a broken library, it says what to do")
    process("setup", WHEELS=wheels)
    require(not refusal(folder) and not python.exists(), "setup repairs that, offline")

    process("setup", NETWORKS=True, CLUSTER=True)
    data = folder / "demo" / "data"
    scores = process(
        "comparemodels",
        INPUT=data / "synthetic_samples.gpkg",
        FIELD="Cu_ppm",
        MODELS="XGB-OK,ResNet",
        FOLDS=2,
        SCORES=folder / "scores.csv",
        REPORT=folder / "comparison.html",
    )["SCORES"]
    require("ResNet" in Path(scores).read_text(), "the extras install, and run")
    require(files_under(packages, "*.py") == before, "QGIS's own packages are as they were")
    # Last, as a busy computer fails it.
    require(seconds < _MOST_SECONDS_TO_LOAD, f"the plugin's first load takes {seconds:.2f} s")


if __name__ == "__main__":
    (prove_refusal if "--too-old" in sys.argv else main)(Path(sys.argv[1]))
