"""One worker process: starting it, talking to it and ending it."""

from __future__ import annotations

import json
import queue
import subprocess
import threading
from collections import deque
from contextlib import suppress
from typing import IO, Any

from ..engine.errors import SET_UP_REMEDY, InputError
from ..engine.process_tree import end_tree
from .pythons import Python, start


class Worker:
    def __init__(self, python: Python) -> None:
        self.python = python
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            self._process = start(python, ["-m", "orefield.engine.worker"], None, **pipes)
        except OSError as error:
            raise InputError(
                f"OreField's engine can't start with {python.path} ({error.strerror}). "
                f"{SET_UP_REMEDY}"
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
