"""One worker process: starting it, talking to it and ending it."""

import json
import queue
import subprocess  # nosec B404
import threading
from collections import deque
from contextlib import suppress
from typing import IO, Any, cast

from ...engine.errors import SET_UP_REMEDY, InputError
from ...engine.runtime.process_tree import end_tree
from .pythons import Python, start


class Worker:
    def __init__(self, python: Python) -> None:
        self.python = python
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [str(python.path), "-s", "-m", "orefield.engine.runtime.worker"]
        try:
            self._process = start(command, python.variables, python.folder, **pipes)
        except OSError as error:
            raise InputError(
                f"OreField's engine can't start with {python.path} ({error.strerror}). "
                f"{SET_UP_REMEDY}"
            ) from None
        self._requests = cast(IO[str], self._process.stdin)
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
        with suppress(OSError):  # a dead worker is reported by `reply`
            self._requests.write(json.dumps(request) + "\n")
            self._requests.flush()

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
        with suppress(OSError):
            self._requests.close()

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
