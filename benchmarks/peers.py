"""Whole jobs, files to files, each beside what a user would pick instead."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal
from qgis.core import Qgis

from ..engine.grid import Grid
from ..engine.runtime.arrays import Floats
from ..scripts.demo import process
from .memory import Cost, cost_of
from .support.gstat import RIVALS, rscript
from .support.timing import header, row, timed
from .surveys import (
    SIDE,
    SQUARE,
    fault_lines,
    true_values,
    write_covariates,
    write_faults,
    write_survey,
)
from .two_pythons import in_engine

_NEIGHBOURS, _SEED = 32, 5
_EVERY = (slice(None, None, 10),) * 2


def main() -> None:
    gdal.UseExceptions()
    header("Job", "OreField", "Peer", "Peer's", "Speed-up", "RMSE: ours, peer's")
    with tempfile.TemporaryDirectory() as scratch:
        for compare in (_kriging, _regression_kriging, _variogram, _structures):
            compare(Path(scratch))


def _least_cost(work: Callable[[], object]) -> Cost:
    """The best time of a few runs. Only the first has its memory watched, which slows it."""
    watched = cost_of(work)
    repeats = 5 if watched.seconds < 5 else 2 if watched.seconds < 15 else 1
    return Cost(min(watched.seconds, timed(work, repeats)[0]), watched.peak)


def _ours(algorithm: str, **inputs: Any) -> Cost:
    return _least_cost(lambda: process(algorithm, **inputs))


def _command(*words: object) -> Cost:
    return _least_cost(
        lambda: subprocess.run(list(map(str, words)), check=True, capture_output=True)
    )


def _gstat() -> str:
    code = 'cat(format(packageVersion("gstat")))'
    return f"R gstat {subprocess.check_output([rscript(), '-e', code], text=True)}"


def _rmse(path: Path, truth: Callable[[Floats], Floats]) -> str:
    dataset = gdal.Open(str(path))
    left, size, _, top, *_ = dataset.GetGeoTransform()
    grid = Grid(left, top, size, dataset.RasterXSize, dataset.RasterYSize)
    errors = dataset.GetRasterBand(1).ReadAsArray()[_EVERY] - truth(grid.centres(_EVERY))
    return f"{np.sqrt(np.mean(errors**2)):.3g}"


def _row(job: str, ours: Cost, peer: str, theirs: Cost, *errors: str) -> None:
    row(job, ours, peer, theirs, f"{theirs.seconds / ours.seconds:.1f}×", ", ".join(errors))


def _true_field(centres: Floats) -> Floats:
    return true_values(centres, _SEED)


def _kriging(folder: Path) -> None:
    samples, maps = (
        write_survey(folder / "a.csv", 5000, _SEED),
        [folder / "a.tif", folder / "b.tif"],
    )
    grid = {"EXTENT": SQUARE, "CELL_SIZE": SIDE / 1000, "NEIGHBOURS": _NEIGHBOURS}
    outputs = {"OUTPUT": maps[0], "STD_ERROR": folder / "error.tif"}
    ours = _ours("kriging", INPUT=samples, FIELD="value", **grid, **outputs)
    for peer, script in [
        (_gstat(), (rscript(), RIVALS / "gstat_map.R")),
        (f"PyKrige {version('pykrige')}", (sys.executable, RIVALS / "pykrige_map.py")),
    ]:
        theirs = _command(*script, samples, SIDE, 1000, _NEIGHBOURS, maps[1])
        job = "Kriging: 5,000 samples, a million cells"
        _row(job, ours, peer, theirs, *(_rmse(path, _true_field) for path in maps))


def _regression_kriging(folder: Path) -> None:
    samples, maps = (
        write_survey(folder / "a.csv", 1500, _SEED),
        [folder / "a.tif", folder / "b.tif"],
    )
    rasters = write_covariates(folder, 2000, _SEED)
    inputs = {"INPUT": samples, "FIELD": "value", "COVARIATES": rasters, "EXTENT": SQUARE}
    ours = _ours("regressionkriging", **inputs, MODEL="RF-OK", OUTPUT=maps[0])
    script = sys.executable, RIVALS / "pykrige_map.py"
    theirs = _command(*script, samples, SIDE, 2000, _NEIGHBOURS, maps[1], *rasters)
    job = "Forest + kriging: 1,500 samples, 5 covariates, 4 million cells"
    peer = f"scikit-learn {version('scikit-learn')} + PyKrige"
    _row(job, ours, peer, theirs, *(_rmse(path, _true_field) for path in maps))


def _variogram(folder: Path) -> None:
    samples = write_survey(folder / "a.csv", 20_000, _SEED)
    ours = _ours("variogram", INPUT=samples, FIELD="value")
    theirs = _command(rscript(), RIVALS / "gstat_variogram.R", samples)
    _row("Variogram: 20,000 samples", ours, _gstat(), theirs)


def _structures(folder: Path) -> None:
    faults, maps = write_faults(folder / "faults.gpkg", 2000), [folder / "a.tif", folder / "b.tif"]
    lines = fault_lines(2000)
    segments = np.concatenate([lines[:, :-1], lines[:, 1:]], axis=2).reshape(-1, 4)

    def qgis(algorithm: str, **inputs: object) -> Cost:
        return _command(
            "qgis_process", "run", algorithm, *(f"--{k}={v}" for k, v in inputs.items())
        )

    ours = _ours(
        "structuralcovariates", FAULTS=faults, EXTENT=SQUARE, CELL_SIZE=5, FAULT_DISTANCE=maps[0]
    )
    cells, burnt = {"UNITS": 1, "WIDTH": 5, "HEIGHT": 5, "EXTENT": SQUARE}, folder / "burnt.tif"
    steps = [
        qgis("gdal:rasterize", INPUT=faults, BURN=1, DATA_TYPE=0, **cells, OUTPUT=burnt),
        qgis("gdal:proximity", INPUT=burnt, UNITS=0, OUTPUT=maps[1]),
    ]
    exact = partial(in_engine, "engine.mapping.structures:distance_to", segments)
    errors = (_rmse(path, exact) for path in maps)
    theirs = Cost(sum(step.seconds for step in steps), max(step.peak for step in steps))
    peer = f"GDAL {gdal.__version__} rasterize + proximity"
    _row("Fault distance: 40,000 segments, 4 million cells", ours, peer, theirs, *errors)

    inputs = {"FAULTS": faults, "RADIUS": 500, "CELL_SIZE": 40, "FAULT_DENSITY": maps[0]}
    ours = _ours("structuralcovariates", **inputs)
    theirs = qgis("native:linedensity", INPUT=faults, RADIUS=500, PIXEL_SIZE=40, OUTPUT=maps[1])
    peer = f"QGIS {Qgis.version().partition('-')[0]} line density"
    _row("Fault density: 40,000 segments, 70,000 cells", ours, peer, theirs)
