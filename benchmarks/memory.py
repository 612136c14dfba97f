"""Peak memory of a large job, in QGIS and its worker together."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from ..scripts.demo import process
from .surveys import SIDE, write_survey
from .timing import header, row

_SAMPLES, _CELLS_PER_SIDE = 100_000, 5000


def main() -> None:
    header("Job", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        inputs = {
            "INPUT": write_survey(folder / "survey.csv", _SAMPLES),
            "FIELD": "value",
            "EXTENT": f"0,{SIDE},0,{SIDE}",
            "CELL_SIZE": SIDE / _CELLS_PER_SIDE,
            **{name: folder / f"{name}.tif" for name in ("OUTPUT", "STD_ERROR")},
        }
        job = f"`kriging` with standard errors: {_SAMPLES:,} samples, {_CELLS_PER_SIDE**2:,} cells"
        measure(f"{job}, default neighbourhood", "kriging", **inputs)
        measure(f"{job}, 32 neighbours", "kriging", **inputs, NEIGHBOURS=32)


def measure(job: str, algorithm: str, *, refused: Any = False, **inputs: Any) -> None:
    """Print a row for one run through qgis_process, which may have to be `refused` at a limit."""
    start, peak = time.perf_counter(), 0
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(process, algorithm, **inputs)
        while not running.done():
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process().children(recursive=True)
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        if refused != ("and the limit is" in str(running.exception())):
            raise SystemExit(f"'{job}' ended otherwise: {running.exception()}")
        if not refused:
            running.result()
    row(job, f"{time.perf_counter() - start:.1f} s", f"{peak / 1e9:.2f} GB")
