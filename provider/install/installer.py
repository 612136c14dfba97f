"""Makes a virtual environment, fills it with uv, and saves what an offline computer needs."""

import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from ...engine.errors import InputError
from ..worker.pythons import Python, in_environment
from . import base_python
from .commands import Failure, Log, run
from .requirements import ENGINE, NETWORKS, PYTHON, modules, requirements
from .sources import Sources
from .uv import CONNECTION_REMEDY, Uv

# A Python that isn't an installed one lives in its environment, and so is repaired with it.
_BASE = "base"
# These need a library of the system's: OpenMP on macOS, or the Visual C++ runtime on Windows.
_MAY_NOT_LOAD = {"xgboost": ("xgboost", "xgboost-cpu"), "torch": ("torch",)}
_CPU_BUILD = "--torch-backend=cpu"


class Installer:
    """A context manager, which keeps its downloads in `folder` while it lasts."""

    def __init__(self, folder: Path, sources: Sources, log: Log) -> None:
        self._folder, self._sources, self._log = folder, sources, log
        self._uv = Uv(folder / "downloads", sources, log)

    def __enter__(self) -> Self:
        shutil.rmtree(self._uv.folder, ignore_errors=True)
        return self

    def __exit__(self, *exception: object) -> None:
        shutil.rmtree(self._uv.folder, ignore_errors=True)

    def create(self, environment: Path, base: Path | None = None) -> Python:
        self._log.stage("Making the environment", 20)
        own = environment / _BASE
        wanted = base_python.chosen(self._uv, base, own)
        options = ("--no-project", "--allow-existing", "--python", wanted)
        try:
            self._uv.run("venv", *options, environment, UV_PYTHON_INSTALL_DIR=str(own))
        except Failure as failure:
            raise InputError(
                f"No Python {PYTHON} is installed, and uv could not get one:\n{failure}\n"
                f"{CONNECTION_REMEDY} Or install Python {PYTHON} yourself."
            ) from None
        return Python(in_environment(environment), self._folder)

    def install(self, python: Python, groups: Sequence[str], more: Sequence[str] = ()) -> bool:
        """Whether all of it is there. An extra that can't be had is left out, with a warning."""
        self._log.stage("Installing the libraries", 70)
        needed = ["pip", *requirements([ENGINE]), *more]  # pip saves the wheels, and lists them
        extras = requirements(group for group in groups if group != ENGINE)
        if NETWORKS in groups:
            extras += self._saved_cpu_build()
        try:
            self._add(python, [*needed, *extras])
            is_whole = True
        except Failure:
            is_whole = self._add_singly(python, needed, extras)
        for module in filter(_MAY_NOT_LOAD.__contains__, modules(groups)):
            is_whole &= self._keep_if_it_loads(python, module)
        return is_whole

    def run(self, python: Python, *arguments: str | Path) -> list[str]:
        variables = python.variables | self._sources.pip_variables
        return run([python.path, "-u", *arguments], variables, self._folder, self._log)

    def save(self, python: Python, destination: Path) -> None:
        """The very releases that are installed, with uv and the Python."""
        self._log.stage("Saving the wheels", 100)
        shutil.copy(self._uv.wheel, destination)
        pins = self._uv.folder / "installed.txt"
        pins.parent.mkdir(exist_ok=True)
        pins.write_text("\n".join(self.run(python, "-m", "pip", "freeze", "--all")), "utf-8")
        options = [*self._sources.options, *self._cpu_index(python, pins), "--progress-bar=off"]
        options += ["--no-deps", f"--dest={destination}", f"--requirement={pins}"]
        try:
            self.run(python, "-m", "pip", "download", *options)
        except Failure as failure:
            raise InputError(
                f"pip could not save the wheels:\n{failure}\n{CONNECTION_REMEDY}"
            ) from None
        try:
            base_python.save(self._uv, python.path.parents[1] / _BASE, destination)
        except Failure as failure:
            self._log.warn(
                f"Python itself could not be saved, so the offline computer needs Python {PYTHON} "
                f"installed.\n{failure}"
            )

    def _add(self, python: Python, wanted: Sequence[str]) -> None:
        command = ["pip", "install", f"--python={python.path}", *self._uv.options, *wanted]
        if "torch" in map(_name, wanted) and not self._uv.has_own_index:
            try:
                self._uv.run(*command, _CPU_BUILD)
                return
            except Failure:
                self._log.note("That failed with PyTorch's CPU build, so its usual one is tried.")
        self._uv.run(*command)

    def _add_singly(self, python: Python, needed: list[str], extras: list[str]) -> bool:
        try:
            self._add(python, needed)
        except Failure as failure:
            is_intel_mac = sys.platform == "darwin" and not base_python.is_apple_silicon()
            remedy = _INTEL_MAC_REMEDY if is_intel_mac else CONNECTION_REMEDY
            raise InputError(f"uv could not install the libraries:\n{failure}\n{remedy}") from None
        added: list[str] = []
        for name in dict.fromkeys(map(_name, extras)):
            lines = [line for line in extras if _name(line) == name]
            try:
                # With all before it, or it might replace them by releases that they don't allow.
                self._add(python, [*needed, *added, *lines])
                added += lines
            except Failure as failure:
                self._log.warn(f"{name} could not be installed. All else works.\n{failure}")
        return len(added) == len(extras)

    def _keep_if_it_loads(self, python: Python, module: str) -> bool:
        load = f"import importlib.util as u; u.find_spec('{module}') and __import__('{module}')"
        try:
            self.run(python, "-c", load)
        except Failure as failure:
            self._uv.run("pip", "uninstall", "--python", python.path, *_MAY_NOT_LOAD[module])
            self._log.warn(f"{module} doesn't load here, so its models are left out:\n{failure}")
            return False
        return True

    def _saved_cpu_build(self) -> list[str]:
        """Beside it, uv would still take a newer CUDA build of 3 GB."""
        wheels = self._sources.saved.glob("torch-*+cpu-*.whl") if self._sources.saved else []
        releases = [wheel.name.split("-")[1] for wheel in wheels]
        newest = sorted(releases, key=lambda text: list(map(int, re.findall(r"\d+", text))))[-1:]
        return [f"torch=={release}" for release in newest]

    def _cpu_index(self, python: Python, pins: Path) -> list[str]:
        """pip's options for finding PyTorch's CPU build, whose address uv knows."""
        if "+cpu" in pins.read_text("utf-8") and not self._uv.has_own_index:
            with suppress(Failure):  # pip will say what it lacks
                options = ("--python", python.path, "--no-deps", "--emit-index-annotation")
                listed = "\n".join(self._uv.run("pip", "compile", *options, _CPU_BUILD, pins))
                addresses = re.findall(r"^torch==.*\n(?:#.*\n)*?# from (\S+)", listed, re.MULTILINE)
                return [f"--extra-index-url={address}" for address in addresses]
        return []


_INTEL_MAC_REMEDY = (
    f"numba has no wheel for Intel Macs. Make an environment with Python {PYTHON} and the engine's "
    "libraries yourself, as with conda, and name its Python in OreField's Processing settings."
)


def _name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]
