"""Whole algorithms, files to files, through a new qgis_process and through a QGIS that is open."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

from ..scripts.demo import process
from ..scripts.headless import start_qgis
from .surveys import SIDE, real_surveys, write_faults, write_survey
from .timing import header, row, timed


def main() -> None:
    start_qgis()
    header("Job", "qgis_process", "Open QGIS")
    bare = timed(lambda: subprocess.run(["qgis_process", "list"], capture_output=True))[0]
    row("QGIS's own start", f"{bare:.1f} s", "")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (
            {"INPUT": write_survey(folder / f"{count}.csv", count), "FIELD": "value"}
            for count in (200, 20_000)
        )
        kriged = {name: str(folder / f"{name}.tif") for name in ("OUTPUT", "STD_ERROR")}
        mapped = {name: str(folder / f"{name}.tif") for name in ("OUTPUT", "LOWER", "UPPER")}
        report = {"REPORT": str(folder / "report.html")}
        folds = {"INPUT": large["INPUT"], "METHOD": 1, "OUTPUT": str(folder / "folds.gpkg")}
        _time("variogram", "200 samples", **small, **report)
        _time("variogram", "20,000 samples", **large, **report)
        _time("kriging", "200 samples, 10,000 cells", **small, **kriged, CELL_SIZE=107)
        _time("kriging", "20,000 samples, 4 million cells", **large, **kriged, CELL_SIZE=5.04)
        _time("spatialfolds", "20,000 samples, kNNDM", **folds)
        _time("explore", "20,000 samples", **large, **report)
        faults = {"FAULTS": write_faults(folder / "faults.csv", 2000), "CELL_SIZE": 5}
        measures = {
            name: str(folder / f"{name}.tif") for name in ("FAULT_DISTANCE", "FAULT_DENSITY")
        }
        area = f"0,{SIDE},0,{SIDE}"
        _time(
            "structuralcovariates",
            "40,000 segments, 4 million cells",
            **faults,
            **measures,
            EXTENT=area,
        )
        _time("regressionkriging", "200 samples, 290,000 cells", **small, **mapped, **report)
        if lapland := real_surveys().get("Lapland"):
            size = "Lapland Cu, 12 covariates, 500,000 cells"
            _time("regressionkriging", size, **lapland[0], FIELD="Cu_ppm_511", **mapped, **report)


def _time(algorithm: str, size: str, **inputs: Any) -> None:
    import processing

    warm = timed(lambda: processing.run(f"orefield:{algorithm}", inputs), 2)[0]
    cold = timed(lambda: process(algorithm, **inputs), 1)[0]
    row(f"`{algorithm}`: {size}", f"{cold:.1f} s", f"{warm:.2f} s")
