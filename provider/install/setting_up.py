"""Brings the private environment to working order. One that works stays until its heir does."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from qgis.core import QgsProcessingException
from qgis.PyQt.QtCore import QLockFile

from ...engine.contract.setting_up import WarmUpSpec
from ...engine.errors import InputError
from ..framework.job import Job
from ..framework.request import Request
from ..worker import environment, worker_pool
from ..worker.environment import Environment, own_folder
from ..worker.pythons import Python
from ..write.staging import require_space
from .installer import Installer
from .requirements import COMPARE, ENGINE, GROUPS, PYTHON, modules, requirements
from .sources import Sources

# uv doesn't say how much is left, so each line of its output takes the bar this share of the way.
_STEP_PER_LINE = 0.02


class Order(NamedTuple):
    """Extras that are there already are kept, unless it starts `afresh`."""

    sources: Sources
    extras: Sequence[str]
    afresh: bool
    base: Path | None
    save_in: Path | None


class _Log:
    def __init__(self, request: Request) -> None:
        self._feedback, self._goal = request.feedback, 0.0
        self.note, self.warn = request.note, request.warn
        self.stop_if_cancelled = request.stop_if_cancelled

    def stage(self, text: str, until_percent: float) -> None:
        self._feedback.setProgress(max(self._goal, self._feedback.progress()))
        self._feedback.setProgressText(text)
        self._goal = until_percent

    def output(self, line: str) -> None:
        self._feedback.pushConsoleInfo(line)
        left = self._goal - self._feedback.progress()
        self._feedback.setProgress(self._goal - left * (1 - _STEP_PER_LINE))


def set_up(request: Request, order: Order) -> Python:
    log = _Log(request)
    with _alone(), Installer(own_folder(), order.sources, log) as installer:
        found = None if order.afresh else Environment.recorded()
        kept = found.groups if found else []
        groups = [group for group in GROUPS if group in (ENGINE, COMPARE, *order.extras, *kept)]
        log.stage("Checking the libraries", 10)
        if not (found and found.groups == groups and _works(request, installer, found)):
            found = _replace(request, installer, order.base, groups)
        if order.save_in:
            installer.save(found.python, order.save_in)
        return found.python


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
    if not (found.is_current and found.is_whole):
        return False
    worker_pool.shut_down()  # a warm worker wouldn't notice what has broken since it started
    try:
        for module in modules(found.groups):
            installer.run(found.python, "-c", f"import {module}")
        _warm_up(request, found.python)
    except (InputError, QgsProcessingException) as failure:
        request.stop_if_cancelled()
        request.note(f"The environment is broken, and will be made anew. {failure}")
        shutil.rmtree(found.python.kernel_cache, ignore_errors=True)
        return False
    return True


def _replace(
    request: Request, installer: Installer, base: Path | None, groups: list[str]
) -> Environment:
    environment.clear_unrecorded()
    folder = own_folder() / f"{environment.FOLDER_PREFIX}{secrets.token_hex(4)}"
    try:
        folder.mkdir()
        require_space([(folder, sum(GROUPS[group].megabytes for group in groups) * 10**6)])
        python = installer.create(folder, base)
        is_whole = installer.install(python, groups)
        _warm_up(request, python)
        made = Environment(folder.name, groups, requirements(groups), PYTHON, is_whole)
        made.record()
    finally:
        worker_pool.shut_down()  # Windows can't delete what a worker has loaded
        environment.clear_unrecorded()
    return made


def _warm_up(request: Request, python: Python) -> None:
    with Job("warm_up", request, python, percents=(70, 95)) as job:
        job.run(WarmUpSpec())
