"""Direct sampling's speed: beside MPSlib, with and without KD-ADS, on two threads, and at size."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ..engine.datasets.synthetic_district import make_district
from ..engine.grid import Grid
from ..engine.map_area import MapArea
from ..engine.parallel import limited_threads
from ..engine.runtime.arrays import Floats
from ..engine.samples import Samples
from ..engine.simulation.ensemble import simulate
from ..engine.simulation.grid_statistics import grid_variogram
from ..engine.simulation.settings import RECOMMENDED, WITH_AN_IMAGE, Settings
from ..engine.simulation.simulation import Simulation
from .memory import measure
from .realisations import training_image
from .support.timing import header, row, timed
from .surveys import SIDE, write_survey

_NODES, _CANDIDATES, _SIDE, _REALISATIONS = 24, 2048, 150, 3


def main() -> None:
    _beside_mpslib()
    district = make_district(3)
    samples = Samples("Cu", district.sample_coordinates, district.sample_values)

    def seconds(settings: Settings, threads: int) -> float:
        prepared = Simulation(settings).prepare(MapArea(district.grid), samples)
        with limited_threads(threads):
            return timed(partial(simulate, prepared, 16, np.empty((16, *district.grid.shape))))[0]

    plain = seconds(replace(RECOMMENDED, knowledge_driven=False, adaptive=False), 1)
    one, two = seconds(RECOMMENDED, 1), seconds(RECOMMENDED, 2)
    header("16 realisations of 120,000 cells", "Time", "Ratio")
    row("Plain DS, one thread", f"{plain:.2f} s", "")
    row("KD-ADS, one thread", f"{one:.2f} s", f"{one / plain:.2f}× the time")
    row("KD-ADS, two threads", f"{two:.2f} s", f"{one / two:.2f}× the speed")
    print()
    header("Job", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        measure(
            "`kdads`: 2,000 samples, 50 realisations of a million cells, with its report",
            "kdads",
            INPUT=write_survey(folder / "survey.csv", 2000),
            FIELD="value",
            EXTENT=f"0,{SIDE},0,{SIDE}",
            CELL_SIZE=SIDE / 1000,
            **{
                name: folder / f"{name}.tif"
                for name in ("OUTPUT", "MEAN", "LOWER", "UPPER", "EXCEEDANCE")
            },
            ANOMALIES=folder / "anomalies.gpkg",
            REPORT=folder / "report.html",
        )


def _beside_mpslib() -> None:
    package = find_spec("mpslib")
    if not (package and package.origin and os.environ.get("OREFIELD_DATA")):
        print(
            "MPSlib is left out. It needs OREFIELD_DATA, and `pip install --no-deps scikit-mps`.\n"
        )
        return
    image, lags = training_image("ti_stonewall"), np.arange(1, 33)
    # Its four continuations make up the other half of the candidates, at most.
    settings = replace(
        WITH_AN_IMAGE, nodes=_NODES, most_candidates=_CANDIDATES // 2, coarse_effort=1
    )

    def ours() -> Floats:
        fields = np.empty((_REALISATIONS, _SIDE, _SIDE))
        prepared = Simulation(settings).prepare(MapArea(Grid(0, 0, 1, _SIDE, _SIDE)), image=image)
        with limited_threads(1):
            simulate(prepared, len(fields), fields)
        return fields

    program = Path(package.origin).parent / "bin" / "mps_genesim"
    runs = {
        "OreField": timed(ours),
        "MPSlib's mps_genesim": timed(partial(_genesim, program, image), 1),
    }
    header(
        f"{_NODES} nodes, {_CANDIDATES:,} candidates",
        "Time",
        "Ratio",
        "Mean error of the variogram",
    )
    for name, (seconds, fields) in runs.items():
        ratios = np.mean([grid_variogram(f, lags) for f in fields], axis=0) / grid_variogram(
            image, lags
        )
        row(
            name,
            f"{seconds:.2f} s",
            f"{seconds / runs['OreField'][0]:.0f}×",
            f"{np.abs(ratios - 1).mean():.0%}",
        )
    print()


def _genesim(program: Path, image: Floats) -> Floats:
    """Its parameter file is read by position, from after each line's #."""
    search = [_REALISATIONS, 1, 1, f"{_NODES} 0", _CANDIDATES, "2 0 2", 0, "1000 1000"]
    grid = [_SIDE, _SIDE, 1, 0, 0, 0, 1, 1, 1]
    rest = ["ti.dat", ".", "1 4", 1, "hard.dat", 1, "0;1", "soft.dat", 1, -1, "mask.dat", 0, 0]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "mps.txt").write_text("".join(f"- # {item}\n" for item in search + grid + rest))
        heading = f"{image.shape[1]} {image.shape[0]} 1\n1\nvalue"
        np.savetxt(folder / "ti.dat", image.ravel(), "%g", header=heading, comments="")
        copy = Path(shutil.copy(program, folder))
        copy.chmod(0o755)
        subprocess.run([copy, "mps.txt"], cwd=folder, check=True, capture_output=True)
        fields = [np.loadtxt(path, skiprows=3) for path in folder.glob("ti.dat_sg_*.gslib")]
    return np.reshape(fields, (_REALISATIONS, _SIDE, _SIDE))
