"""A real Dask scheduler and two workers, on loopback."""

import os
import socket
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from orefield.engine.covariate import Covariate
from orefield.engine.errors import InputError
from orefield.engine.grades.grade_model import GradeModel
from orefield.engine.grades.hole_samples import HoleSamples
from orefield.engine.grades.hole_validation import fit_and_validate
from orefield.engine.grades.splits import hole_folds
from orefield.engine.grid import Grid
from orefield.engine.map_area import MapArea
from orefield.engine.mapping.comparison import compare_models
from orefield.engine.mapping.points import Points
from orefield.engine.parallel import on_cluster, parallel_map, spread
from orefield.engine.runtime import cluster
from orefield.engine.runtime.grid_file import GridFile
from orefield.engine.samples import Samples
from orefield.engine.simulation.ensemble import simulate
from orefield.engine.simulation.simulation import Simulation
from orefield.tests.dask_cluster import DaskCluster, wait_until


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture
def dask(shared):
    shared.have_workers(2)
    return shared


def here_and_there(dask, work):
    before = dask.tasks_run()
    with on_cluster(dask.address):
        there = work()
    assert dask.tasks_run() > before
    return work(), there


def test_folds_give_the_local_results(dask, meuse):
    samples = Points(meuse[0], np.log(meuse[0][:, :1]), (Covariate("east"),))
    here, there = here_and_there(
        dask, lambda: compare_models(samples, meuse[1], ["Automatic", "XGB-OK"], folds=2).ranked
    )
    for name, run in here.items():
        assert_allclose(there[name].held_out.predicted, run.held_out.predicted, 1e-9)


def test_a_grade_models_tuning_and_folds_give_the_local_results(dask, rng):
    holes, depths = np.divmod(np.arange(160), 10)
    xyz = np.column_stack([rng.uniform(0, 100, (16, 2))[holes], -2.0 * depths])
    samples = HoleSamples(xyz, rng.lognormal(depths / 5), holes, np.full(160, 2.0), xyz[:, :0], ())

    def tune():
        return GradeModel().fit(samples).predict(xyz + 1).grades

    def validate():
        fitted, found = fit_and_validate(GradeModel(), samples, hole_folds(holes, 2, 0))
        return np.append(fitted.predict(xyz + 1).grades, found.held_out.grades)

    for work in (tune, validate):
        assert_allclose(*here_and_there(dask, work), 1e-9)


def test_realisations_need_no_shared_disk(dask, meuse, tmp_path, monkeypatch):
    grid = Grid(178_500, 333_700, 100, 30, 40)
    monkeypatch.chdir(tmp_path)  # the workers are elsewhere, so they can't open these paths
    mask = GridFile.create(tmp_path.relative_to(tmp_path) / "mask.npy", grid.shape, "uint8")
    output = GridFile.create(tmp_path.relative_to(tmp_path) / "a.npy", (4, *grid.shape), "float32")
    mask[(slice(5, None),)] = 1
    prepared = Simulation().prepare(MapArea(grid, mask), Samples("zinc", *meuse))

    def work():
        simulate(prepared, 4, output)
        return output[()]

    here, there = here_and_there(dask, work)
    assert_array_equal(here, there)
    assert np.isfinite(there[:, 5:]).all()


def test_a_refusal_comes_back_as_itself(dask):
    def refuse(number):
        raise InputError("Too few samples.")

    with on_cluster(dask.address), pytest.raises(InputError, match="^Too few samples"):
        list(spread(refuse, range(2)))


def test_a_worker_killed_mid_run_loses_nothing(dask):
    table = np.arange(100_000)

    def task(number):
        time.sleep(0.15)
        return table[number], os.getpid()

    results = []
    with on_cluster(dask.address):
        for result in spread(task, range(12)):
            if not results:
                dask.kill_worker(result[1])
            results.append(result)
    assert [number for number, _ in results] == list(range(12))
    assert len({pid for _, pid in results}) == 2


def test_a_running_task_stops_once_its_client_has_gone(dask):
    def task(steps):
        return parallel_map(time.sleep, [0.1] * steps)

    with on_cluster(dask.address):
        results = spread(task, [0, 600, 600])
        next(results)
        wait_until(lambda: dask.tasks_running() == 2)
    assert wait_until(lambda: dask.tasks_running() == 0, seconds=5)


def test_another_version_is_refused(dask, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "0.0.1")
    message = "other versions on .*OreField is .* there and 0.0.1 here"
    with on_cluster(dask.address), pytest.raises(InputError, match=message):
        list(spread(abs, range(2)))


def test_a_worker_without_the_engine_is_refused(tmp_path, monkeypatch):
    with DaskCluster(tmp_path) as own, on_cluster(own.address):
        monkeypatch.delenv("PYTHONPATH")
        own.have_workers(1)
        with pytest.raises(InputError, match="lacks this release .*No module named 'orefield'"):
            list(spread(abs, range(2)))


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "nonsense://"):
            with on_cluster(address), pytest.raises(InputError, match=f"{address} can't be reach"):
                list(spread(abs, range(2)))


def test_losing_every_worker_ends_the_run(dask, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0.5)
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 1)
    with on_cluster(dask.address), pytest.raises(InputError, match="lost all its workers"):
        list(spread(os._exit, [1, 1]))
    with on_cluster(dask.address), pytest.raises(InputError, match="has no workers"):
        list(spread(abs, range(2)))


def test_losing_the_scheduler_ends_the_run(tmp_path):
    with DaskCluster(tmp_path) as own, on_cluster(own.address):
        own.have_workers(1)
        threading.Thread(
            target=lambda: wait_until(own.tasks_running) and own.scheduler.kill()
        ).start()
        with pytest.raises(InputError, match="went away"):
            list(spread(time.sleep, [30, 30]))
