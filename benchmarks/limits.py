"""Ten times the usual size, input past the limits, and how soon a cancel takes effect."""

import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from qgis.core import QgsProcessingException, QgsProcessingFeedback

from ..scripts.demo import process
from ..scripts.headless import start_qgis
from .memory import measure
from .support.sample_runs import sample_inputs
from .support.timing import header, row
from .surveys import SIDE, SQUARE, write_survey
from .two_pythons import in_engine

_SECONDS_BEFORE_CANCEL = 0.7


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        header("Job", "Time", "Peak memory")
        for times in (1, 10):
            _scaled(folder, times)
        print()
        header("Past a limit", "Time", "Peak memory")
        _past_the_limits(folder)
        print()
        header("Algorithm", "From cancel to return")
        _cancelled(folder)


def _scaled(folder: Path, times: int) -> None:
    survey = {"INPUT": write_survey(folder / "survey.csv", 1000 * times), "FIELD": "value"}
    grid = {"EXTENT": SQUARE, "CELL_SIZE": SIDE / 1000 / times**0.5 * 1.001}
    size, output = f"{1000 * times:,} samples, {times} million cells", folder / "map.tif"
    for algorithm in ("kriging", "regressionkriging"):
        measure(f"`{algorithm}`: {size}", algorithm, **survey, **grid, OUTPUT=output)
    measure(
        f"`kdads`: {size}, 2 realisations", "kdads", **survey, **grid, REALISATIONS=2, OUTPUT=output
    )
    holes_per_side = round(21.5 * times**0.5)
    raw, count = in_engine("benchmarks.holes.deposits:write_drill_tables", folder, holes_per_side)
    size, composites = f"{count:,} composites", folder / "composites.gpkg"
    measure(f"`composite`: {size}", "composite", **raw, OUTPUT=composites)
    measure(f"`grademodel`: {size}", "grademodel", INPUT=composites, FIELD="Cu", OUTPUT=output)


def _past_the_limits(folder: Path) -> None:
    output = {"OUTPUT": folder / "map.tif"}
    small = {"INPUT": write_survey(folder / "survey.csv", 1000), "FIELD": "value", **output}
    many = folder / "many.csv"
    many.write_text("x,y,value\n" + "512345.6,7012345.6,12.5\n" * 2_100_000)
    measure("2.1 million rows", "kriging", refused=True, INPUT=many, FIELD="value", **output)
    measure("Cells of 1 cm", "kriging", refused=True, **small, CELL_SIZE=0.01)
    measure("100 million cells to simulate", "kdads", refused=True, **small, CELL_SIZE=1)
    process("sampledata", OUTPUT=folder)
    composites = folder / "composites.gpkg"
    tables = sample_inputs("composite", folder, composites) | {"OUTPUT": composites}
    measure("Composites of 2 mm", "composite", refused=True, **tables, LENGTH=0.002)
    process("composite", **tables)
    holes = sample_inputs("grademodel", folder, composites)
    measure("Blocks of 1 cm", "grademodel", refused=True, **holes, **output, BLOCK_SIZE=0.01)


def _cancelled(folder: Path) -> None:
    start_qgis()
    import processing

    raster, table = {"OUTPUT": str(folder / "a.tif")}, {"SCORES": str(folder / "a.csv")}
    jobs: dict[str, dict] = {
        **{name: raster | {"CELL_SIZE": 8} for name in ("kriging", "regressionkriging", "kdads")},
        **dict.fromkeys(("comparemodels", "comparegrademodels", "validatesimulation"), table),
        "grademodel": raster,
        "composite": {"OUTPUT": str(folder / "a.gpkg"), "LENGTH": 0.02},
        "exportblocks": {"OUTPUT": str(folder / "a.gpkg")},
    }
    for algorithm, outputs in jobs.items():
        feedback, inputs = (
            QgsProcessingFeedback(),
            sample_inputs(algorithm, folder, folder / "composites.gpkg"),
        )
        threading.Timer(_SECONDS_BEFORE_CANCEL, feedback.cancel).start()
        start = time.perf_counter()
        with suppress(QgsProcessingException):
            processing.run(f"orefield:{algorithm}", inputs | outputs, feedback=feedback)
        row(f"`{algorithm}`", f"{time.perf_counter() - start - _SECONDS_BEFORE_CANCEL:.2f} s")
