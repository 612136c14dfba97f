"""Finds real Pythons, as sys.executable is QGIS itself, and starts one apart from QGIS."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from qgis.core import QgsApplication

from . import about

# These would put QGIS's packages in the engine's way, or send pip's into QGIS's.
_DROPPED = ("PYTHON", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_USER", "MPLBACKEND")


class Python(NamedTuple):
    """`home` is the PYTHONHOME of one that can't find its standard library alone."""

    path: Path
    home: str = ""


def own_folder() -> Path:
    """In the QGIS profile, so that it outlasts an update of the plugin."""
    return Path(QgsApplication.qgisSettingsDirPath(), "orefield")


def kernel_cache() -> Path:
    """By release, as numba misses a change to a kernel that another file's kernel calls."""
    return own_folder() / "numba" / about.version()


def qgis_python() -> Python:
    prefix, name = Path(sys.base_exec_prefix), "python{}.{}".format(*sys.version_info)
    if sys.platform == "win32":
        return Python(prefix / "python.exe")
    places = [Path(sys.exec_prefix, "bin", name), prefix / "bin" / name, prefix / "bin" / "python3"]
    if sys.platform == "darwin":  # newer bundles keep it beside QGIS, and its library elsewhere
        places.append(Path(sys.executable).with_name(name))
    found = next(filter(Path.is_file, places), places[0])
    return Python(found, sys.base_prefix if sys.platform == "darwin" else "")


def installed_pythons() -> list[Python]:
    """QGIS's own, and then any in the usual places, for where that is too old or lacks pip."""
    if sys.platform == "win32":
        folders = Path(os.environ["LOCALAPPDATA"], "Programs", "Python").glob("Python31?")
        others = [folder / "python.exe" for folder in folders]
    else:
        folders_named = ("/usr/local/bin", "/opt/homebrew/bin", "/usr/bin")
        others = [path for name in folders_named for path in Path(name).glob("python3.1?")]
    # The oldest first, as the libraries are late with wheels for the newest.
    return list(dict.fromkeys([qgis_python(), *map(Python, sorted(others))]))


def in_environment(folder: Path, home: str) -> Python:
    inner = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    return Python(folder / inner, home)


def start(
    python: Python, arguments: list[str], more: Mapping[str, str] | None = None, **streams: Any
) -> subprocess.Popen[str]:
    """From an empty folder, with no console window, and leading a process group of its own."""
    empty = own_folder() / "empty"
    empty.mkdir(parents=True, exist_ok=True)
    return subprocess.Popen(
        [str(python.path), "-s", *arguments],
        cwd=empty,
        env={**_variables(python), **(more or {})},
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **streams,
    )


def _variables(python: Python) -> dict[str, str]:
    variables = {key: text for key, text in os.environ.items() if not key.startswith(_DROPPED)}
    variables["PATH"] = os.pathsep.join(map(str, _search_path(python)))
    variables["PYTHONPATH"] = str(Path(__file__).parent / "shim")
    variables["PYTHONUTF8"] = variables["PYTHONNOUSERSITE"] = "1"
    if python.home:
        variables["PYTHONHOME"] = python.home
    variables.setdefault("NUMBA_CACHE_DIR", str(kernel_cache()))
    return variables


def _search_path(python: Python) -> list[Path]:
    """QGIS's PATH leads with Qt's and GDAL's DLLs, which would be loaded for the engine's own."""
    if sys.platform != "win32":
        return [python.path.parent, *map(Path, ("/usr/bin", "/bin", "/usr/sbin", "/sbin"))]
    system = Path(os.environ["SYSTEMROOT"], "System32")
    folders = [python.path.parent, python.path.parent / "Library" / "bin", system, system.parent]
    folders += [system / "Wbem", system / "WindowsPowerShell" / "v1.0"]  # joblib counts cores there
    if root := os.environ.get("OSGEO4W_ROOT"):
        folders.append(Path(root, "bin"))  # its Python's own runtime, behind the system's
    return folders
