"""One call of the engine: its scratch folder, its worker, and progress and cancel."""

from __future__ import annotations

import itertools
import math
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import QgsProcessingException, QgsProcessingUtils

from ...engine.contract import handover
from ...engine.contract.spec import Spec
from ...engine.errors import SET_UP_REMEDY, InputError
from ...engine.grid import Grid
from ...engine.runtime.grid_file import GridFile
from ...engine.runtime.progress import REPORTING
from ..plugin import settings
from ..worker import worker_pool
from ..worker.environment import engine_python
from ..worker.pythons import Python
from ..write.geotiff import Layout
from ..write.staging import new_folder, require_space
from . import clock
from .request import SECONDS_BETWEEN_CANCEL_CHECKS, Request

# Reading the layers comes before this share of the progress bar, and writing them after it.
_ENGINE_PERCENTS = (5, 95)


class Job:
    """A context manager. Making one starts the engine's imports, while the layers are read."""

    def __init__(
        self,
        name: str,
        request: Request,
        python: Python | None = None,
        percents: tuple[int, int] = _ENGINE_PERCENTS,
    ) -> None:
        self._name, self._request, self._percents = name, request, percents
        self._numbers = itertools.count()
        if name:
            self._worker = worker_pool.take(python or engine_python())
            self._worker.send(job=name)
        self._is_sound, self._is_spent = True, False

    def __enter__(self) -> Job:
        scratch = QgsProcessingUtils.tempFolder(self._request.context)
        self.folder = new_folder(Path(scratch), "orefield-")
        self.clear_if_orphaned(self.folder)
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear_if_orphaned(None)
        if self._is_spent or not self._is_sound:
            self._worker.end()
        elif self._name:
            worker_pool.give_back(self._worker)
        shutil.rmtree(self.folder, ignore_errors=True)

    def clear_if_orphaned(self, folder: Path | None) -> None:
        """Have the worker delete this folder too, should QGIS be killed. None forgets them all."""
        if self._name:
            self._worker.send(scratch=folder and str(folder))

    def grid_file(self, grid: Grid | Layout, dtype: str = "float32") -> GridFile:
        require_space([(self.folder, math.prod(grid.shape) * np.dtype(dtype).itemsize)])
        return GridFile.create(self.folder / f"grid-{next(self._numbers)}.npy", grid.shape, dtype)

    def run[Result](self, spec: Spec[Result]) -> Result:
        """The result of the engine's `jobs.<name>.run`."""
        request = self._request
        handover.save(self.folder, handover.SPEC, spec)
        threads = request.context.maximumThreads()
        self._is_sound = False
        request.clock.turn_to(clock.START_UP)
        self._worker.send(
            job=self._name,
            folder=str(self.folder),
            threads=threads if threads > 0 else None,
            scheduler=settings.read(settings.SCHEDULER),
        )
        has_started = False
        while True:
            request.stop_if_cancelled()
            kind, content = self._worker.reply(SECONDS_BETWEEN_CANCEL_CHECKS)
            if kind == "done":
                self._is_sound = True
                request.clock.turn_to(clock.WRITING)
                return handover.load(self.folder, handover.RESULT)
            if kind == "refused":
                self._is_sound = True
                raise InputError(content)
            if kind == "died" and not has_started:
                raise InputError(f"OreField's engine can't start: {content} {SET_UP_REMEDY}")
            if kind == "died":
                raise QgsProcessingException(
                    f"OreField's engine stopped unexpectedly: {content} Nothing was written. If "
                    "memory or disk space ran out, free some, and run it again."
                )
            if kind == "failed":
                raise QgsProcessingException(
                    f"This is a fault in OreField. Please report it, with this text:\n{content}"
                )
            has_started |= kind == "started"
            self._show(kind, content)

    def _show(self, kind: str, content: Any) -> None:
        feedback, (first, last) = self._request.feedback, self._percents
        if kind == "progress":
            feedback.setProgress(first + content * (last - first))
        elif kind == "started":
            self._request.clock.turn_to(clock.COMPUTING)
        elif kind == "spent":
            self._is_spent = True
        elif kind == "stage":
            self._request.clock.turn_to(clock.FIGURES if content == REPORTING else clock.COMPUTING)
            feedback.setProgressText(content)
        elif kind == "note":
            self._request.note(content)
        elif kind == "warning":
            self._request.warn(content)
