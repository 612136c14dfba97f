"""Each step from holes to an export, on half a million assays and 20 million blocks."""

import tempfile
from pathlib import Path

from ..memory import measure
from ..support.timing import header
from .deposits import write_drill_tables

_HOLES_PER_SIDE, _BLOCK = 68, 1.4


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tables, count = write_drill_tables(folder, _HOLES_PER_SIDE)
        holes, model, equivalent = (folder / name for name in ("c.gpkg", "m.tif", "eq.tif"))
        grade, report = {"INPUT": holes, "FIELD": "Cu"}, {"REPORT": folder / "report.html"}
        blocks = grade | report | {"BLOCK_SIZE": _BLOCK, "OUTPUT": model}
        steps: list[tuple[str, str, dict]] = [
            (f"{count:,} assays", "composite", tables | {"OUTPUT": holes, "CRS": "EPSG:32635"}),
            ("with its report", "explore", grade | report),
            ("with its report", "variogram", grade | report),
            ("at a cut-off", "domainmodel", blocks | {"CUTOFF": 0.3, "SOLIDS": folder / "s.obj"}),
            (
                "kriging in solids",
                "grademodel",
                blocks | {"METHOD": 2, "SOLIDS": [folder / "s.obj"]},
            ),
            ("Automatic", "grademodel", blocks),
            (
                "one attribute",
                "blockcalculator",
                {"INPUT": model, "NAME": "CuEq", "EXPRESSION": '2 * "Cu"', "OUTPUT": equivalent},
            ),
            (
                "by class",
                "gradetonnage",
                report | {"INPUT": equivalent, "BY_CLASS": True, "OUTPUT": folder / "t.csv"},
            ),
            ("12 sheets", "section", report | {"INPUT": equivalent, "HOLES": holes}),
            *(
                (end, "exportblocks", {"INPUT": equivalent, "OUTPUT": folder / f"b.{end}"})
                for end in ("parquet", "omf")
            ),
        ]
        header("Step", "Time", "Peak memory")
        for about, algorithm, inputs in steps:
            measure(f"`{algorithm}`: {about}", algorithm, **inputs)
