"""Starts programs apart from QGIS, whose variables and DLLs would break the engine's libraries."""

import os
import subprocess  # nosec B404
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...engine import __version__
from ...engine.runtime.process_tree import CREATION_FLAGS, lead_tree

# These would put QGIS's packages in the engine's way, or send the engine's into QGIS's.
_DROPPED = ("PYTHON", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_USER", "MPLBACKEND")
# Each needs only those before it.
_VISUAL_CPP_RUNTIME = (
    *("vcruntime140", "vcruntime140_1", "vcruntime140_threads", "msvcp140", "msvcp140_1"),
    *("msvcp140_2", "msvcp140_atomic_wait", "concrt140", "vcomp140"),
)


class Python(NamedTuple):
    """One that runs the engine. `folder` is OreField's own, in the QGIS profile."""

    path: Path
    folder: Path

    @property
    def kernel_cache(self) -> Path:
        """By release, as numba misses a change to a kernel that another file's kernel calls."""
        return self.folder / "numba" / __version__

    @property
    def variables(self) -> dict[str, str]:
        variables = inherited_variables()
        variables["PATH"] = os.pathsep.join(map(str, _search_path(self.path)))
        variables["PYTHONPATH"] = str(Path(__file__).parent / "shim")
        variables["PYTHONUTF8"] = variables["PYTHONNOUSERSITE"] = "1"
        variables.setdefault("NUMBA_CACHE_DIR", str(self.kernel_cache))
        if sys.platform == "win32":
            variables["OREFIELD_RUNTIME"] = os.pathsep.join(map(str, _qgis_runtime()))
        return variables


def inherited_variables() -> dict[str, str]:
    return {key: text for key, text in os.environ.items() if not key.startswith(_DROPPED)}


def in_environment(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def qgis_python() -> Path:
    """sys.executable is QGIS itself."""
    prefix, name = Path(sys.base_exec_prefix), "python{}.{}".format(*sys.version_info)
    if sys.platform == "win32":
        return prefix / "python.exe"
    places = [Path(sys.exec_prefix, "bin", name), prefix / "bin" / name, prefix / "bin" / "python3"]
    if sys.platform == "darwin":  # newer bundles keep it beside QGIS, and its library elsewhere
        places.append(Path(sys.executable).with_name(name))
    return next(filter(Path.is_file, places), places[0])


def is_in_qgis_bundle(path: Path) -> bool:
    """macOS lets the Python in there load only libraries that QGIS's makers have signed."""
    return any(part.startswith("QGIS") and part.endswith(".app") for part in path.resolve().parts)


def start(
    command: Sequence[str | Path], variables: Mapping[str, str], folder: Path, **streams: Any
) -> subprocess.Popen[str]:
    """From an empty folder in `folder`, with no console window, and ready for `end_tree`."""
    empty = folder / "empty"
    empty.mkdir(parents=True, exist_ok=True)
    process = subprocess.Popen(  # nosec B603
        list(map(str, command)),
        cwd=empty,
        env=variables,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        creationflags=CREATION_FLAGS,
        **streams,
    )
    lead_tree(process.pid)
    return process


def _search_path(python: Path) -> list[Path]:
    """QGIS's PATH leads with Qt's and GDAL's DLLs, which would be loaded for the engine's own."""
    if sys.platform != "win32":
        return [python.parent, *map(Path, ("/usr/bin", "/bin", "/usr/sbin", "/sbin"))]
    system = Path(os.environ["SYSTEMROOT"], "System32")
    folders = [python.parent, python.parent / "Library" / "bin", system, system.parent]
    folders += [system / "Wbem", system / "WindowsPowerShell" / "v1.0"]  # joblib counts cores there
    return folders


def _qgis_runtime() -> list[Path]:
    """QGIS's copies of the Visual C++ runtime, for the shim to load where Windows has none."""
    folders = [Path(sys.executable).parent, Path(sys.base_prefix), *map(Path, os.get_exec_path())]
    found = (
        next(filter(os.path.isfile, (folder / f"{name}.dll" for folder in folders)), None)
        for name in _VISUAL_CPP_RUNTIME
    )
    return [path.absolute() for path in found if path]
