"""`dask scheduler` and `dask worker` processes on loopback, started as a user would."""

import json
import subprocess
import time

from distributed import Client

_LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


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
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, 60)

    def kill_worker(self, pid):
        (worker,) = (worker for worker in self._workers if worker.pid == pid)
        worker.kill()
        worker.wait()

    def tasks_run(self):
        return self._sum(lambda dask_worker: dask_worker.state.executed_count)

    def tasks_running(self):
        return self._sum(lambda dask_worker: len(dask_worker.active_threads))

    def tasks_held(self):
        return self._sum(lambda dask_worker: len(dask_worker.state.tasks))

    def _sum(self, of_worker):
        with Client(self.address, set_as_default=False) as client:
            return sum(client.run(of_worker).values())

    def _start(self, *arguments):
        return subprocess.Popen(
            ["dask", *arguments, *_LOCAL], cwd=self._folder, stderr=subprocess.DEVNULL
        )
