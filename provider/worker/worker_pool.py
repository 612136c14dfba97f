"""Gives each running job its own worker, and keeps one idle worker warm."""

import threading

from .pythons import Python
from .worker_process import Worker

_lock = threading.Lock()
_idle: list[Worker] = []


def take(python: Python) -> Worker:
    with _lock:
        worker = _idle.pop() if _idle else None
    if worker and worker.is_alive and worker.python == python:
        return worker
    if worker:
        worker.end()
    return Worker(python)


def give_back(worker: Worker) -> None:
    with _lock:
        if worker.is_alive and not _idle:
            _idle.append(worker)
            return
    worker.end()


def shut_down() -> None:
    with _lock:
        while _idle:
            _idle.pop().end()
