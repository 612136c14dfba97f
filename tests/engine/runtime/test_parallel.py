import importlib
import os
import subprocess
import sys

import pytest
import threadpoolctl

from orefield.engine import parallel
from orefield.engine.parallel import limited_threads, parallel_map, spread, thread_count


@pytest.mark.parametrize("threads", [1, 2])
def test_a_task_never_starts_threads_of_its_own(threads):
    def limits(_):
        libraries = threadpoolctl.threadpool_info()
        return {thread_count(), *(library["num_threads"] for library in libraries)}

    with limited_threads(threads):
        assert parallel_map(limits, range(4)) == [{1}] * 4


@pytest.mark.parametrize("threads", [1, 2])
def test_rival_libraries_never_share_a_process(monkeypatch, threads):
    monkeypatch.setattr(parallel, "RIVAL_LIBRARIES", ("wave", "quopri"))
    names = ["wave", "quopri", "math", "quopri", "wave"]

    def load(name):
        return importlib.import_module(name).__name__, os.getpid()

    with limited_threads(threads):
        results = list(spread(load, names, library_of=str))
    assert [name for name, _ in results] == names
    first, second = ({pid for name, pid in results if name == rival} for rival in names[:2])
    assert not first & second and os.getpid() not in first | second


def test_a_library_that_is_loaded_after_the_first_task_is_limited_too():
    program = """
from threadpoolctl import threadpool_info
from orefield.engine.parallel import parallel_map
parallel_map(abs, [1, 2])
import sklearn.ensemble
limits = parallel_map(lambda _: {found["num_threads"] for found in threadpool_info()}, [1, 2])
assert limits == [{1}, {1}], limits
"""
    subprocess.run([sys.executable, "-c", program], check=True)
