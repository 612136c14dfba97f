"""Runs the setup's commands, with their output in the log, and cancel."""

import queue
import subprocess  # nosec B404
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Protocol, cast

from ...engine.errors import InputError
from ...engine.runtime.process_tree import end_tree
from ..worker.pythons import start

_SECONDS_BETWEEN_LOOKS = 0.05
_LAST_LINES = 8


class Log(Protocol):
    def stage(self, text: str, until_percent: float) -> None: ...
    def output(self, line: str) -> None: ...
    def note(self, text: str) -> None: ...
    def warn(self, text: str) -> None: ...
    def stop_if_cancelled(self) -> None: ...


class Failure(InputError):
    """A command failed. The message is its last words."""


def run(
    command: Sequence[str | Path],
    variables: Mapping[str, str],
    folder: Path,
    log: Log,
    is_private: bool = False,
) -> list[str]:
    """The lines that it printed, which also go to the log unless they may hold a password."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    try:
        process = start(command, variables, folder, **pipes)
    except OSError as error:
        raise Failure(f"{command[0]} can't start ({error.strerror}).") from None
    waiting: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(process, waiting), daemon=True).start()
    lines: list[str] = []
    try:
        while True:
            log.stop_if_cancelled()
            with suppress(queue.Empty):
                if (line := waiting.get(timeout=_SECONDS_BETWEEN_LOOKS)) is None:
                    break
                lines.append(line)
                if not is_private:
                    log.output(line)
    finally:
        end_tree(process.pid)
        process.wait()
    if process.returncode:
        last_words = "" if is_private else "\n".join(lines[-_LAST_LINES:])
        raise Failure(last_words or f"exit status {process.returncode}")
    return lines


def _listen(process: subprocess.Popen[str], waiting: queue.SimpleQueue[str | None]) -> None:
    with cast(IO[str], process.stdout) as stream:
        for line in filter(None, map(str.strip, stream)):
            waiting.put(line)
    process.wait()
    waiting.put(None)
