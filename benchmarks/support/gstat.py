"""Runs the R scripts of `rivals`."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from ...engine.runtime.arrays import Floats

RIVALS = Path(__file__).parents[1] / "rivals"


def rscript() -> Path:
    return Path(os.environ["OREFIELD_R"], "bin", "Rscript")


def gstat_seconds(script: str, tables: dict[str, Floats], *more: object) -> float:
    """The time that the script prints. It gets `tables`, by their headers, as CSV files."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{number}.csv") for number in range(len(tables))]
        for file, (names, values) in zip(files, tables.items(), strict=True):
            np.savetxt(file, values, "%.17g", ",", header=names, comments="")
        return float(subprocess.check_output([rscript(), RIVALS / script, *files, *map(str, more)]))
