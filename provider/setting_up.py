"""Brings the private environment to working order. One that works stays until its heir does."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from qgis.core import QgsProcessingException
from qgis.PyQt.QtCore import QLockFile

from ..engine.errors import InputError
from . import environment, worker_pool
from .environment import CLUSTER, COMPARE, ENGINE, NETWORKS, Environment
from .installer import Failure, Installer
from .job import Job
from .pythons import Python, kernel_cache, own_folder
from .request import Request
from .staging import require_space


class _Group(NamedTuple):
    modules: tuple[str, ...]  # those that the warm-up doesn't load
    megabytes: int


_GROUPS = {
    ENGINE: _Group((), 700),
    COMPARE: _Group(("xgboost", "shap", "skgstat", "pykrige"), 200),
    NETWORKS: _Group(("torch",), 900),
    CLUSTER: _Group(("distributed",), 50),
}
# These need a library of the system's: OpenMP on macOS, or the Visual C++ runtime on Windows.
_MAY_NOT_LOAD = {"xgboost": ("xgboost", "xgboost-cpu"), "torch": ("torch",)}


def set_up(
    request: Request,
    installer: Installer,
    bases: Sequence[Python],
    extras: Sequence[str],
    afresh: bool,
) -> Environment:
    """Extras that are there already are kept, unless it starts `afresh`."""
    with _alone():
        earlier = None if afresh else Environment.recorded()
        kept = earlier.groups if earlier else []
        groups = [group for group in _GROUPS if group in (ENGINE, COMPARE, *extras, *kept)]
        if earlier and earlier.is_current and earlier.groups == groups:
            installer.stage("Checking the libraries", 10)
            if _works(request, installer, earlier):
                return earlier
        environment.clear_unrecorded()
        try:
            made = _build(request, installer, bases, groups)
            made.record()
        finally:
            worker_pool.shut_down()  # Windows can't delete what a worker has loaded
            environment.clear_unrecorded()
        return made


@contextmanager
def _alone() -> Iterator[None]:
    own_folder().mkdir(parents=True, exist_ok=True)
    lock = QLockFile(str(own_folder() / "setup.lock"))
    lock.setStaleLockTime(0)  # only a lock whose process has gone is stale
    if not lock.tryLock(0):
        raise InputError("OreField is being set up already, here or in another QGIS.")
    try:
        yield
    finally:
        lock.unlock()


def _works(request: Request, installer: Installer, found: Environment) -> bool:
    worker_pool.shut_down()  # a warm worker wouldn't notice what has broken since it started
    try:
        for module in _modules(found.groups):
            installer.run(found.python, "-c", f"import {module}")
        _warm_up(request, found.python)
    except (InputError, QgsProcessingException) as failure:
        request.stop_if_cancelled()
        request.note(f"The environment is broken, and will be made anew. {failure}")
        shutil.rmtree(kernel_cache(), ignore_errors=True)
        return False
    return True


def _build(
    request: Request, installer: Installer, bases: Sequence[Python], groups: list[str]
) -> Environment:
    folder = Path(tempfile.mkdtemp(prefix=environment.FOLDER_PREFIX, dir=own_folder()))
    require_space([(folder, sum(_GROUPS[group].megabytes for group in groups) * 10**6)])
    installer.stage("Making the environment", 12)
    python = installer.create(folder, bases)
    installer.stage("Installing the libraries", 70)
    try:
        installer.install(python, groups)
    except Failure as failure:
        # These are the likeliest to have no wheel for a new Python, and only comparisons need them.
        groups = [group for group in groups if group != COMPARE]
        _install_or_refuse(installer, python, groups)
        request.warn(
            f"pip could not install XGBoost, SHAP, PyKrige or scikit-gstat. All else "
            f"works.\n{failure}"
        )
    for module in filter(_MAY_NOT_LOAD.__contains__, _modules(groups)):
        try:
            installer.run(python, "-c", f"import {module}")
        except Failure as failure:
            installer.uninstall(python, *_MAY_NOT_LOAD[module])
            request.warn(f"{module} doesn't load here, so its models are left out:\n{failure}")
    _warm_up(request, python)
    return Environment(folder.name, python.home, groups, environment.requirements(groups))


def _install_or_refuse(installer: Installer, python: Python, groups: list[str]) -> None:
    try:
        installer.install(python, groups)
    except Failure as failure:
        raise InputError(
            f"pip could not install the libraries:\n{failure}\nCheck the connection and QGIS's "
            "proxy (Settings > Options > Network), or give a folder of wheels, and run this again."
        ) from None


def _modules(groups: list[str]) -> list[str]:
    return [module for group in groups for module in _GROUPS[group].modules]


def _warm_up(request: Request, python: Python) -> None:
    with Job("warm_up", request, python, percents=(70, 100)) as job:
        job.run()
