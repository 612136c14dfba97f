"""Whole grade models through qgis_process, with their time and peak memory."""

import tempfile
from pathlib import Path

from ..scripts.demo import process
from .holes.deposits import real_deposits
from .memory import measure
from .support.sample_runs import sample_inputs
from .support.timing import header


def main() -> None:
    header("Job", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        process("sampledata", OUTPUT=folder)
        composites = folder / "composites.gpkg"
        process("composite", **sample_inputs("composite", folder, composites), OUTPUT=composites)
        porphyry = sample_inputs("grademodel", folder, composites)
        outputs = {name: folder / f"{name}.tif" for name in ("OUTPUT", "LOWER", "UPPER", "DOMAINS")}
        outputs["REPORT"] = folder / "report.html"
        for protocol in ("recommended", "published"):
            job = f"`grademodel`, {protocol}: 5,362 composites, 1.1 million blocks"
            measure(job, "grademodel", **porphyry, **outputs, PROTOCOL=protocol, BLOCK_SIZE=4)
            measure(
                "`gradetonnage` of those",
                "gradetonnage",
                INPUT=outputs["OUTPUT"],
                OUTPUT=folder / "t.csv",
            )
        measure(
            "`exportblocks` of those",
            "exportblocks",
            INPUT=outputs["OUTPUT"],
            OUTPUT=folder / "b.csv",
        )
        job = "`grademodel`: 5,362 composites, 21 million blocks"
        measure(job, "grademodel", **porphyry, **outputs, BLOCK_SIZE=1.5)
        measure(
            "`gradetonnage` of those",
            "gradetonnage",
            INPUT=outputs["OUTPUT"],
            OUTPUT=folder / "t.csv",
        )
        for name, inputs in real_deposits(folder).items():
            measure(f"`grademodel`: {name}", "grademodel", **inputs, **outputs)
