"""The one seam through which work is shared between cores, processes and machines."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, partial
from typing import Any

import joblib
import threadpoolctl

from .runtime.cluster import Cluster, stop_if_abandoned
from .runtime.progress import SILENT, Progress

# On macOS these two bring an OpenMP each, and crash a process that loads both.
RIVAL_LIBRARIES = ("torch", "xgboost") if sys.platform == "darwin" else ()

_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)
_blas_lock = threading.Lock()


def limited_threads(count: int | None) -> AbstractContextManager[None]:
    """Use at most `count` of this computer's threads inside the block. None means one per core."""
    return _holding(_thread_limit, count)


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Inside the block, folds, tuning and realisations run on the Dask cluster at this address.

    Each side runs code that the other sends, so the cluster must be a trusted one.
    """
    cluster = Cluster(scheduler) if scheduler else None
    try:
        with _holding(_cluster, cluster):
            yield
    finally:
        if cluster:
            cluster.close()


def thread_count() -> int:
    return min(_thread_limit.get() or _core_count(), _core_count())


def parallel_map[Item, Result](
    task: Callable[[Item], Result], items: Sequence[Item], progress: Progress = SILENT
) -> list[Result]:
    """`task` of each item, in order, on threads. Calls inside a task stay on its thread."""
    return list(_counted(_here(task, items), len(items), progress))


def spread[Item, Result](
    task: Callable[[Item], Result],
    items: Sequence[Item],
    progress: Progress = SILENT,
    in_processes: bool = False,
    library_of: Callable[[Item], str | None] = lambda item: None,
) -> Iterator[Result]:
    """`parallel_map` for long tasks. They may run elsewhere, so they must touch no file.

    Processes take seconds to start, and suit tasks that hold the GIL.
    """
    rivals = [name if name in RIVAL_LIBRARIES else "" for name in map(library_of, items)]
    if (cluster := _cluster.get()) and len(items) > 1:
        finished = cluster.results(partial(_alone, task), items)
    elif any(rivals):
        finished = _apart(task, items, rivals)
    elif in_processes and min(thread_count(), len(items)) > 1:
        finished = _in_processes(task, items)
    else:
        finished = _here(task, items)
    return _counted(finished, len(items), progress)


def _counted[Result](results: Iterable[Result], count: int, progress: Progress) -> Iterator[Result]:
    for number, result in enumerate(results, 1):
        progress.update(number / count)
        yield result


def _here[Item, Result](task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    with _single_threaded_blas():
        if (threads := min(thread_count(), len(items))) > 1:
            pool = joblib.Parallel(threads, "threading", "generator")
            yield from pool(joblib.delayed(_alone)(task, item) for item in items)
        else:
            for item in items:
                stop_if_abandoned()
                yield task(item)


def _in_processes[Item, Result](
    task: Callable[[Item], Result], items: Sequence[Item], library: str | None = ""
) -> Iterator[Result]:
    pool = joblib.Parallel(
        max(thread_count(), 2),  # one would mean this process
        "loky",
        "generator",
        pre_dispatch=thread_count() if thread_count() == 1 else "2 * n_jobs",
        batch_size=1,
        max_nbytes=None,  # arrays shared as read-only maps would make numba compile again
        initializer=str,  # joblib reuses processes only for the same arguments
        initargs=(library,),
    )
    yield from pool(joblib.delayed(_alone)(task, item) for item in items)


def _apart[Item, Result](
    task: Callable[[Item], Result], items: Sequence[Item], libraries: Sequence[str | None]
) -> Iterator[Result]:
    results: dict[int, Result] = {}
    for library in dict.fromkeys(libraries):
        numbers = [number for number, own in enumerate(libraries) if own == library]
        finished = _in_processes(task, [items[number] for number in numbers], library)
        results.update(zip(numbers, finished, strict=True))
    yield from (results[number] for number in range(len(items)))


def _alone[Item, Result](task: Callable[[Item], Result], item: Item) -> Result:
    # A BLAS that is built on OpenMP takes its limit from each thread. Left at the default, its
    # threads would spin against ours, and kriging would take many times as long.
    with limited_threads(1), _single_threaded_blas(), _openmp().limit(limits=1):
        return task(item)


@contextmanager
def _holding(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def _single_threaded_blas() -> Iterator[None]:
    # The setting is the whole process's, so only the outermost call may change and restore it.
    if not _blas_lock.acquire(blocking=False):
        yield
        return
    try:
        _forget_libraries_if_new(len(sys.modules))
        with _libraries().limit(limits=1):
            yield
    finally:
        _blas_lock.release()


@lru_cache(maxsize=1)
def _forget_libraries_if_new(module_count: int) -> None:
    """A warm worker's later job may load another OpenMP. Searching for them takes milliseconds."""
    _libraries.cache_clear()
    _openmp.cache_clear()


@cache
def _libraries() -> threadpoolctl.ThreadpoolController:
    import scipy.linalg  # noqa: F401  (it may bring its own BLAS, which must be loaded to be found)

    return threadpoolctl.ThreadpoolController()


@cache
def _openmp() -> threadpoolctl.ThreadpoolController:
    return _libraries().select(user_api="openmp")


@cache
def _core_count() -> int:
    return int(joblib.cpu_count())
