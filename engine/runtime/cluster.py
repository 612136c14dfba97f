"""Runs tasks on a Dask cluster. Dask is loaded only when the first task is sent."""

import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import metadata
from importlib.util import find_spec
from typing import Any

from .. import __version__
from ..errors import InputError

SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 20
# What crosses as pickles, or decides the results. Each counts only if it is installed here.
_MUST_MATCH = ("distributed", "joblib", "numpy", "scipy", "numba", "scikit-learn", "torch")

_is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=lambda: False)


def stop_if_abandoned() -> None:
    """Dask can't stop a running task, so one whose client has gone stops itself here."""
    if _is_abandoned.get()():
        raise CancelledError


class Cluster:
    def __init__(self, scheduler: str) -> None:
        self._scheduler, self._client = scheduler, None

    def results(self, task: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        client = self._client = self._client or self._connect()
        from distributed import KilledWorker

        def work(number: int) -> Any:
            return task(items[number])

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Scattered data would die with its worker. The scheduler can make this again.
            shipment = client.submit(lambda: work, pure=False)
        try:
            with _while_workers_last(client, shipment):
                waiting = deque(
                    client.submit(_perform, shipment, number, pure=False, priority=-number)
                    for number in range(len(items))
                )
                while waiting:  # a worker frees a result once its future is dropped
                    yield waiting.popleft().result()
        except KilledWorker:
            raise self._error("lost each worker that took one task: is memory short?") from None
        except (CancelledError, OSError) as error:
            raise self._error("went away, or lost all its workers.") from error

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _connect(self) -> Any:
        if not find_spec("distributed"):
            raise self._error('needs Dask here too: tick "Add Dask" in "Set up OreField".')
        from distributed import Client

        try:
            client = Client(self._scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._error(f"can't be reached ({error}).") from None
        try:
            self._check(client)
        except BaseException:
            client.close()
            raise
        return client

    def _check(self, client: Any) -> None:
        try:
            client.wait_for_workers(1, SECONDS_TO_CONNECT)
        except TimeoutError:
            raise self._error("has no workers.") from None
        try:
            found = {"its scheduler": client.run_on_scheduler(releases), **client.run(releases)}
        except Exception as error:  # another release can fail in any way
            raise self._error(f"lacks this release of OreField's engine ({error}).") from None
        for machine, theirs in found.items():
            if others := [
                f"{name} is {theirs.get(name, 'missing')} there and {release} here"
                for name, release in releases().items()
                if theirs.get(name) != release
            ]:
                raise self._error(f"has other versions on {machine}: {'; '.join(others)}.")

    def _error(self, trouble: str) -> InputError:
        return InputError(
            f"The Dask cluster at {self._scheduler} {trouble} Mend that, or clear the scheduler's "
            "address to use this computer."
        )


def releases() -> dict[str, str]:
    """Python's patch level, and a library's build for a kind of processor, may differ."""
    found = {"OreField": __version__, "Python": "{}.{}".format(*sys.version_info)}
    for name in (*_MUST_MATCH, "xgboost", "xgboost-cpu"):
        with suppress(metadata.PackageNotFoundError):
            found[name.removesuffix("-cpu")] = metadata.version(name).partition("+")[0]
    return found


def _perform(work: Callable[[int], Any], number: int) -> Any:
    from distributed import get_worker

    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    token = _is_abandoned.set(lambda: state.state == "cancelled")
    try:
        return work(number)
    finally:
        _is_abandoned.reset(token)


@contextmanager
def _while_workers_last(client: Any, shipment: Any) -> Iterator[None]:
    """Cancelling the shipment cancels every task, as all depend on it."""
    finished = threading.Event()

    def watch() -> None:
        last_seen = time.monotonic()
        with suppress(OSError, CancelledError):  # the client fails the tasks itself
            while not finished.wait(1) and client.status == "running":
                if client.nthreads():
                    last_seen = time.monotonic()
                elif time.monotonic() - last_seen > SECONDS_WITHOUT_WORKERS:
                    client.cancel(shipment)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        if client.status == "running":
            client.cancel(shipment)
