"""Peak memory of a large job, in QGIS and its worker together."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from ..scripts.demo import process
from .support.timing import header, row
from .surveys import SIDE, SQUARE, write_survey

_SAMPLES, _CELLS_PER_SIDE = 100_000, 5000


def main() -> None:
    header("Job", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        inputs = {
            "INPUT": write_survey(folder / "survey.csv", _SAMPLES),
            "FIELD": "value",
            "EXTENT": SQUARE,
            "CELL_SIZE": SIDE / _CELLS_PER_SIDE,
            **{name: folder / f"{name}.tif" for name in ("OUTPUT", "STD_ERROR")},
        }
        job = f"`kriging` with standard errors: {_SAMPLES:,} samples, {_CELLS_PER_SIDE**2:,} cells"
        measure(f"{job}, default neighbourhood", "kriging", **inputs)
        measure(f"{job}, 32 neighbours", "kriging", **inputs, NEIGHBOURS=32)


class Cost(NamedTuple):
    seconds: float
    peak: int

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak / 1e9:.2f} GB"


def cost_of(work: Callable[[], object]) -> Cost:
    """The memory is that of all the processes that `work` starts."""
    start, peak = time.perf_counter(), 0
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        while wait([running], timeout=0.2).not_done:
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process().children(recursive=True)
                peak = max(peak, sum(member.memory_info().rss for member in family))
        running.result()
    return Cost(time.perf_counter() - start, peak)


def measure(job: str, algorithm: str, *, refused: Any = False, **inputs: Any) -> None:
    """Print a row for one run through qgis_process, which may have to be `refused` at a limit."""

    def work() -> None:
        try:
            process(algorithm, **inputs)
        except SystemExit as failure:
            if not (refused and "and the limit is" in str(failure)):
                raise
        else:
            if refused:
                raise SystemExit(f"'{job}' was not refused.")

    seconds, peak = cost_of(work)
    row(job, f"{seconds:.1f} s", f"{peak / 1e9:.2f} GB")
