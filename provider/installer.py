"""Makes a virtual environment and fills it with pip, with progress and cancel."""

from __future__ import annotations

import queue
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..engine.errors import InputError
from ..engine.process_tree import end_tree
from .environment import NETWORKS, requirements
from .proxy import proxy_variables
from .pythons import Python, in_environment, start
from .request import SECONDS_BETWEEN_CANCEL_CHECKS, Request

_OLDEST_PYTHON = (3, 10)
# pip doesn't say how much is left, so each line of its output takes the bar this share of the way.
_STEP_PER_LINE = 0.02


class Failure(InputError):
    """A command failed. The message is its last words."""


class Installer:
    """With `wheels`, nothing is fetched. `index` is searched as well as pip's own."""

    def __init__(self, request: Request, wheels: str, index: str) -> None:
        self._request, self._goal = request, 0.0
        self._sources = ["--no-index", "--find-links", wheels] if wheels else []
        self._variables = proxy_variables() | ({"PIP_EXTRA_INDEX_URL": index} if index else {})

    def stage(self, text: str, until_percent: float) -> None:
        self._request.feedback.setProgress(self._goal)
        self._request.feedback.setProgressText(text)
        self._goal = until_percent

    def create(self, folder: Path, bases: Sequence[Python]) -> Python:
        """From the first of `bases` that can make one."""
        is_new = (
            f"import sys; sys.exit(sys.version_info < {_OLDEST_PYTHON} and 'older than 3.10' or 0)"
        )
        reasons = []
        for base in bases:
            python = in_environment(folder, base.home)
            try:
                self.run(base, "-c", is_new)
                # venv's own call of ensurepip would drop the PYTHONHOME that a bundle needs.
                self.run(base, "-m", "venv", "--clear", "--without-pip", str(folder))
                self.run(python, "-m", "ensurepip")
            except Failure as failure:
                reasons.append(f"{base.path}: {failure}")
                shutil.rmtree(folder, ignore_errors=True)
            else:
                self._request.note(f"The environment is made from {base.path}.")
                return python
        remedy = "the package python3-venv" if sys.platform == "linux" else "Python 3.12"
        raise InputError(
            f"No Python here can make an environment. Install {remedy}, or name a Python of 3.10 "
            "or later under the advanced parameters, and run this again.\n" + "\n".join(reasons)
        )

    def install(self, python: Python, groups: Sequence[str]) -> None:
        self._pip(python, "install", "--no-user", *self._wanted(python, groups))

    def uninstall(self, python: Python, *packages: str) -> None:
        self.run(python, "-m", "pip", "uninstall", "--yes", *packages)

    def save_wheels(self, python: Python, groups: Sequence[str], folder: Path) -> None:
        self._pip(python, "download", "--dest", str(folder), *self._wanted(python, groups))

    def run(self, python: Python, *arguments: str) -> str:
        """What it printed, which also goes to the log."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        try:
            process = start(
                python, ["-u", *arguments], self._variables, stderr=subprocess.STDOUT, **pipes
            )
        except OSError as error:
            raise Failure(f"it can't start ({error.strerror})") from None
        try:
            lines = self._follow(process)
        finally:
            if process.poll() is None:
                end_tree(process.pid)
            process.wait()
        if process.returncode:
            raise Failure("\n".join(lines[-4:]) or f"exit status {process.returncode}")
        return "\n".join(lines)

    def _follow(self, process: subprocess.Popen[str]) -> list[str]:
        waiting: queue.SimpleQueue[str | None] = queue.SimpleQueue()

        def listen() -> None:
            assert process.stdout
            with process.stdout as stream:
                for line in stream:
                    waiting.put(line.strip())
            process.wait()
            waiting.put(None)

        threading.Thread(target=listen, daemon=True).start()
        feedback, lines = self._request.feedback, list[str]()
        while True:
            self._request.stop_if_cancelled()
            with suppress(queue.Empty):
                if (line := waiting.get(timeout=SECONDS_BETWEEN_CANCEL_CHECKS)) is None:
                    return lines
                if line and not line.startswith("Requirement already"):
                    lines.append(line)
                    feedback.pushConsoleInfo(line)
                    left = self._goal - feedback.progress()
                    feedback.setProgress(self._goal - left * (1 - _STEP_PER_LINE))

    def _pip(self, python: Python, command: str, *arguments: str) -> str:
        # Only wheels, as users have no compiler.
        options = ["--disable-pip-version-check", "--no-input", "--only-binary=:all:"]
        bar = [] if command == "index" else ["--progress-bar=off"]
        return self.run(python, "-m", "pip", command, *options, *bar, *self._sources, *arguments)

    def _wanted(self, python: Python, groups: Sequence[str]) -> list[str]:
        wanted = requirements(groups)
        if NETWORKS in groups:
            # Where a CPU build is on offer, pip would still take a newer CUDA one of 3 GB.
            offered = self._pip(python, "index", "versions", "torch")
            wanted += [f"torch=={build}" for build in re.findall(r"[\d.]+\+cpu", offered)[:1]]
        return wanted
