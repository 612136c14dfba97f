"""The one seam through which work is shared between cores."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import joblib
import threadpoolctl

from .progress import SILENT, Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
_blas_lock = threading.Lock()


@contextmanager
def limited_threads(count: int | None) -> Iterator[None]:
    """Use at most `count` threads inside the block. None means one per core."""
    token = _thread_limit.set(count)
    try:
        yield
    finally:
        _thread_limit.reset(token)


def thread_count() -> int:
    return min(_thread_limit.get() or _core_count(), _core_count())


def parallel_map(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress = SILENT,
    in_processes: bool = False,
) -> list[Result]:
    """`task` of each item, in order. Inside a task, further calls run on that task's thread.

    Processes take seconds to start, and suit long tasks that hold the GIL.
    """
    threads = min(thread_count(), len(items))
    results = []
    with _single_threaded_blas():
        if threads > 1:
            backend = "loky" if in_processes else "threading"
            # Arrays that joblib shared as read-only maps would make numba compile everything again.
            pool = joblib.Parallel(threads, backend, "generator", batch_size=1, max_nbytes=None)
            finished = pool(joblib.delayed(_alone)(task, item) for item in items)
        else:
            finished = map(task, items)
        for result in finished:
            results.append(result)
            progress.update(len(results) / len(items))
    return results


def _alone(task: Callable[[Item], Result], item: Item) -> Result:
    # A BLAS that is built on OpenMP takes its limit from each thread. Left at the default, its
    # threads would spin against ours, and kriging would take many times as long.
    with limited_threads(1), _libraries().select(user_api="openmp").limit(limits=1):
        return task(item)


@contextmanager
def _single_threaded_blas() -> Iterator[None]:
    # The setting is the whole process's, so only the outermost call may change and restore it.
    if not _blas_lock.acquire(blocking=False):
        yield
        return
    try:
        with _libraries().limit(limits=1):
            yield
    finally:
        _blas_lock.release()


@cache
def _libraries() -> threadpoolctl.ThreadpoolController:
    import scipy.linalg  # noqa: F401  (it may bring its own BLAS, which must be loaded to be found)

    return threadpoolctl.ThreadpoolController()


@cache
def _core_count() -> int:
    return int(joblib.cpu_count())
