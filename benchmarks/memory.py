"""Peak memory of a large job, in QGIS and its worker together."""

import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from .surveys import SIDE, write_survey
from .timing import header, row

_SAMPLES, _CELLS_PER_SIDE = 100_000, 5000


def main() -> None:
    header("Job", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = [
            *("qgis_process", "run", "orefield:kriging", "--FIELD=value"),
            f"--INPUT={write_survey(folder / 'survey.csv', _SAMPLES)}",
            f"--EXTENT=0,{SIDE},0,{SIDE}",
            f"--CELL_SIZE={SIDE / _CELLS_PER_SIDE}",
            *(f"--{name}={folder / name}.tif" for name in ("OUTPUT", "STD_ERROR")),
        ]
        job = f"`kriging` with standard errors: {_SAMPLES:,} samples, {_CELLS_PER_SIDE**2:,} cells"
        _measure(f"{job}, default neighbourhood", command)
        _measure(f"{job}, 32 neighbours", [*command, "--NEIGHBOURS=32"])


def _measure(job: str, command: list[str]) -> None:
    start, peak = time.perf_counter(), 0
    running = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while running.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [running, *running.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    if running.returncode:
        raise SystemExit(f"This failed: {' '.join(command)}")
    row(job, f"{time.perf_counter() - start:.0f} s", f"{peak / 1e9:.2f} GB")
