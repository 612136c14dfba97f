"""Every algorithm, small and large, through a new qgis_process, an open QGIS and the engine."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingFeedback

from ..provider.framework.clock import COMPUTING, FIGURES, PHASES, READING, START_UP, WRITING
from ..scripts.demo import process
from ..scripts.headless import start_qgis
from .support.timing import header, row, timed
from .surveys import SIDE, SQUARE, write_covariates, write_faults, write_survey
from .two_pythons import in_engine

_SEED = 9  # nothing was tuned to these inputs
Run = tuple[str, str, dict[str, Any]]


def main() -> None:
    """OREFIELD_ONLY may name the algorithms to time."""
    start_qgis()
    bare = timed(lambda: subprocess.run(["qgis_process", "list"], capture_output=True))[0]
    print(f"qgis_process's own start takes {bare:.1f} s.\n")
    phases = (START_UP, READING, COMPUTING, FIGURES, WRITING)
    header(
        "Job",
        "qgis_process",
        *map(str.capitalize, phases),
        "Reading + writing",
        "Open QGIS",
        "Engine",
    )
    with tempfile.TemporaryDirectory() as scratch:
        for is_large in (False, True):
            for algorithm, size, inputs in _runs(Path(scratch), is_large):
                if algorithm in os.environ.get("OREFIELD_ONLY", algorithm).split():
                    _time(algorithm, size, inputs, is_large)


def _runs(folder: Path, is_large: bool) -> Iterator[Run]:
    def files(ending: str, *names: str) -> dict[str, str]:
        return {name: str(folder / f"{name.lower()}.{ending}") for name in names}

    def survey(count: int) -> dict[str, Any]:
        return {"INPUT": write_survey(folder / f"{count}.csv", count, _SEED), "FIELD": "value"}

    def cells(side: int) -> dict[str, Any]:
        return {"EXTENT": SQUARE, "CELL_SIZE": SIDE / side}

    count, fewer, side = (20_000, 2000, 2000) if is_large else (155, 155, 200)
    report, scores = files("html", "REPORT"), files("csv", "SCORES")
    many, some, area = f"{count:,} samples", f"{fewer:,} samples", f"{side**2:,} cells"
    rasters = {"COVARIATES": write_covariates(folder, side, _SEED)}
    if not is_large:
        yield "sampledata", "one district", {"OUTPUT": str(folder / "data"), "LOAD": False}
        meuse = {
            "INPUT": in_engine("benchmarks.surveys:write_meuse", folder / "meuse.csv"),
            "FIELD": "zinc",
        }
        yield "kriging", "Meuse, with the defaults", meuse | files("tif", "OUTPUT", "STD_ERROR")
    yield "explore", many, survey(count) | rasters | report
    yield "variogram", many, survey(count) | report
    yield (
        "spatialfolds",
        many,
        {"INPUT": survey(count)["INPUT"], "METHOD": 1} | files("gpkg", "OUTPUT"),
    )
    faults = {"FAULTS": write_faults(folder / f"faults{side}.gpkg", side)} | cells(side)
    measures = files("tif", "FAULT_DISTANCE", "FAULT_DENSITY")
    yield "structuralcovariates", f"{20 * side:,} segments, {area}", faults | measures
    kriged = files("tif", "OUTPUT", "STD_ERROR")
    if is_large:
        yield "kriging", f"{many}, {area}", survey(count) | cells(side) | kriged
    mapped = files("tif", "OUTPUT", "LOWER", "UPPER") | report
    yield "regressionkriging", f"{some}, {area}", survey(fewer) | rasters | cells(side) | mapped
    models = {"MODELS": "Automatic,RF,RF-OK,OK,UK,IDW"}
    yield "comparemodels", f"{some}, 6 models", survey(fewer) | rasters | models | scores | report
    simulated = survey(fewer) | cells(side // 2) | report | {"REALISATIONS": 20}
    size = f"{some}, 20 × {side**2 // 4:,} cells"
    yield "kdads", size, simulated | files("tif", "OUTPUT", "MEAN", "EXCEEDANCE")
    yield (
        "validatesimulation",
        f"{some}, 20 × {side**2 // 16:,} cells",
        simulated | cells(side // 4) | scores,
    )

    tables, count = in_engine(
        "benchmarks.holes.deposits:write_drill_tables", folder, 22 if is_large else 4, _SEED
    )
    composites, blocks = str(folder / "composites.gpkg"), str(folder / "blocks.tif")
    yield "composite", f"{count:,} assays", tables | {"OUTPUT": composites}
    holes = {"INPUT": composites, "FIELD": "Cu"} | report
    size, block = ("3 m blocks", 3) if is_large else ("10 m blocks", 10)
    bounded = files("tif", "LOWER", "UPPER") | {"OUTPUT": blocks, "BLOCK_SIZE": block}
    yield "grademodel", f"those, {size}", holes | bounded
    yield "comparegrademodels", "those", holes | scores
    model = {"INPUT": blocks}
    yield "gradetonnage", size, model | files("csv", "OUTPUT") | report
    yield "section", size, model | files("tif", "OUTPUT")
    yield "exportblocks", size, model | files("csv", "OUTPUT")


def _phases(log: str) -> dict[str, float]:
    summary = log.rpartition("Seconds: ")[2]
    return {phase: float(re.findall(rf"{phase} ([\d.]+)", summary)[0]) for phase in PHASES}


def _time(algorithm: str, size: str, inputs: dict[str, Any], is_large: bool) -> None:
    import processing

    def in_open_qgis() -> str:
        feedback = QgsProcessingFeedback()
        processing.run(f"orefield:{algorithm}", inputs, feedback=feedback)
        return str(feedback.textLog())

    warm, warm_log = timed(in_open_qgis, 1 if is_large else 2)
    cold, results = timed(lambda: process(algorithm, **inputs), 1 if is_large else 2)
    split, engine = _phases(results["log"]["info"][-1]), _phases(warm_log)
    files = split[READING] + split[WRITING]
    shown = split[READING], split[COMPUTING], split[FIGURES], split[WRITING]
    row(
        f"`{algorithm}`: {size}",
        *(f"{seconds:.1f}" for seconds in (cold, cold - sum(shown), *shown)),
        f"{files / cold:.0%}",
        *(f"{seconds:.2f}" for seconds in (warm, engine[COMPUTING] + engine[FIGURES])),
    )
