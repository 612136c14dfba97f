import pytest
import threadpoolctl

from orefield.engine.parallel import limited_threads, parallel_map, thread_count


@pytest.mark.parametrize("threads", [1, 2])
def test_a_task_never_starts_threads_of_its_own(threads):
    def limits(_):
        libraries = threadpoolctl.threadpool_info()
        return {thread_count(), *(library["num_threads"] for library in libraries)}

    with limited_threads(threads):
        assert parallel_map(limits, range(4)) == [{1}] * 4
