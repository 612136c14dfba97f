"""One worker process: starting it, talking to it and ending it."""

from __future__ import annotations

import json
import os
import queue
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import QgsApplication

from ..engine.errors import InputError
from ..engine.process_tree import end_tree
from . import about

PYTHON_SETTING = "OREFIELD_PYTHON"


def engine_python() -> Path:
    """The Python named in the settings or the environment, or else QGIS's own."""
    named = ProcessingConfig.getSetting(PYTHON_SETTING) or os.environ.get(PYTHON_SETTING)
    return Path(named) if named else _own_python()


def _own_python() -> Path:
    # sys.executable is QGIS itself.
    return Path(sys.exec_prefix, "python.exe" if sys.platform == "win32" else "bin/python3")


class Worker:
    def __init__(self, python: Path) -> None:
        self.python = python
        home = Path(QgsApplication.qgisSettingsDirPath(), "orefield")
        (home / "empty").mkdir(parents=True, exist_ok=True)
        try:
            self._process = subprocess.Popen(
                [str(python), "-s", "-m", "orefield.engine.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=home / "empty",
                env=_environment(python, home),
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise InputError(
                f"OreField's engine can't start with {python} ({error.strerror}). Name a Python "
                "that has its libraries in OreField's Processing settings, as the README says."
            ) from None
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._last_words: deque[str] = deque(maxlen=12)
        self._listeners = [
            threading.Thread(target=listen, args=(stream,), daemon=True)
            for listen, stream in [
                (self._keep_last_words, self._process.stderr),
                (self._queue_replies, self._process.stdout),
            ]
        ]
        for listener in self._listeners:
            listener.start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, **request: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # a dead worker is reported by `reply`
            self._process.stdin.write(json.dumps(request) + "\n")
            self._process.stdin.flush()

    def reply(self, seconds: float) -> tuple[str, Any]:
        """The next reply, ("waiting", None) if none comes in time, or ("died", the reason)."""
        try:
            return self._replies.get(timeout=seconds)
        except queue.Empty:
            return "waiting", None

    def end(self) -> None:
        """Kill the worker and its children, and wait until its files are free."""
        if self.is_alive:
            end_tree(self._process.pid)
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _keep_last_words(self, stream: IO[str]) -> None:
        with stream:
            for line in stream:
                self._last_words.append(line)

    def _queue_replies(self, stream: IO[str]) -> None:
        with stream:
            for line in stream:
                with suppress(ValueError):  # printed at start-up, before the worker took the pipe
                    kind, content = json.loads(line)
                    self._replies.put((kind, content))
        status = self._process.wait()
        end_tree(self._process.pid)  # a worker that crashed leaves its children behind
        self._listeners[0].join(1)
        how = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
        self._replies.put(("died", f"{how}. {''.join(self._last_words)}".strip()))


def _environment(python: Path, home: Path) -> dict[str, str]:
    # QGIS's Python settings would put its packages, and other plugins, in the engine's way.
    kept = {"PYTHONHOME"} if python == _own_python() else set()
    variables = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON") or k in kept}
    variables["PYTHONPATH"] = str(Path(__file__).parent / "shim")
    variables["PYTHONUTF8"] = "1"
    # numba's cache would miss a new release's change to a kernel that another file's calls.
    variables.setdefault("NUMBA_CACHE_DIR", str(home / "numba" / about.version()))
    return variables
