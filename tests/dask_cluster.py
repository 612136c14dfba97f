"""`dask scheduler` and `dask worker` processes on loopback, started as a user would."""

import json
import os
import subprocess
import time
from importlib.util import find_spec

from orefield.benchmarks.two_pythons import in_engine

_KILL = 9  # Windows has no name for it
_LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def counts_by_worker(address):
    from distributed import Client

    def count(dask_worker):
        state, threads = dask_worker.state, dask_worker.active_threads
        return {"run": state.executed_count, "running": len(threads), "held": len(state.tasks)}

    with Client(address, set_as_default=False) as client:
        return list(client.run(count).values())


class DaskCluster:
    def __init__(self, folder):
        self._folder, self._workers = folder, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for process in (self.scheduler, *self._workers):
            process.kill()
            process.wait()

    def have_workers(self, count):
        self._workers = [worker for worker in self._workers if worker.poll() is None]
        for _ in range(count - len(self._workers)):
            self._workers.append(self._start("worker", self.address, "--nthreads=1", "--no-nanny"))
        wait_until(lambda: len(self._counts()) >= count)

    def kill_worker(self, pid):
        """On Windows, the process that we started is only the worker's launcher."""
        os.kill(pid, _KILL)
        wait_until(lambda: any(worker.poll() is not None for worker in self._workers))

    def tasks_run(self):
        return sum(counts["run"] for counts in self._counts())

    def tasks_running(self):
        return sum(counts["running"] for counts in self._counts())

    def tasks_held(self):
        return sum(counts["held"] for counts in self._counts())

    def _counts(self):
        if find_spec("distributed"):
            return counts_by_worker(self.address)
        return in_engine("tests.dask_cluster:counts_by_worker", self.address)

    def _start(self, *arguments):
        return subprocess.Popen(
            ["dask", *arguments, *_LOCAL], cwd=self._folder, stderr=subprocess.DEVNULL
        )
