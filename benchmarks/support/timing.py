"""Timing, and the tables that show it."""

import time
from collections.abc import Callable


def timed[Result](work: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The least of several times, which leaves out compiling and other programs' noise."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        runs.append((time.perf_counter() - start, result))
    return min(runs, key=lambda run: run[0])


def header(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
