from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingOutputNumber,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFolderDestination,
)

from ..engine.inputs.names import distinct_names
from ..provider import parameters
from ..provider.algorithm import OreFieldAlgorithm
from ..provider.block_models import block_details, block_layout, domain_names
from ..provider.hole_samples import read_block_area, read_hole_samples
from ..provider.job import Job
from ..provider.outputs import Outputs
from ..provider.parameters import advanced, explained, optional_number, raster
from ..provider.rasters import Map, RasterOutput
from ..provider.request import Request

_OF_DOMAINS = ("DOMAINS", "DOMAIN_PROBABILITY", "CLASS_PROBABILITIES")


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "grademodel", "Grade model", "Drill holes", "grade_model"
    SUMMARY = "Estimates a 3D block model from composites and their geological domains."
    HELP = """Predicts each block's domains from the logs, and then its grade from its place and
    those domains, with random forests that a particle swarm tunes. Run <i>Composite drill holes</i>
    first. Step through the benches with <i>View, Data Filtering, Elevation Controller</i>.

    RMSE and R² are for composites in holes that the model never saw. Blocks are larger, and nearer
    to holes, so they are surer than that. The bounds are for a block's average grade.

    <b>If R² is near zero,</b> the holes are too far apart for the grade's continuity. <b>If a few
    assays make rich halos,</b> set a cap. <i>Compare grade models</i> shows whether the domains
    help."""

    def declare(self) -> list[Any]:
        classes = QgsProcessingParameterFolderDestination(
            "CLASS_PROBABILITIES", "Probability of each class", None, True, False
        )
        return [
            *parameters.composites(),
            explained(
                optional_number("BLOCK_SIZE", "Block size (10 m if not set)", least=0),
                "In plan, in the CRS's unit. The default grows past 100 million blocks.",
            ),
            explained(
                optional_number("BENCH_HEIGHT", "Bench height", least=0),
                "The block size, if not set.",
            ),
            explained(
                parameters.raster_layer("TOPOGRAPHY", "Topography"),
                "Blocks with their centre above it are left out. Without it, a surface through "
                "the tops of the holes serves.",
            ),
            explained(
                QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
                "Blocks start at its top-left corner. By default, it goes round the holes.",
            ),
            advanced(
                optional_number("ROTATION", "Rotation"),
                "Clockwise, in degrees: the azimuth of the model's north.",
            ),
            advanced(optional_number("TOP", "Top of the model"), "By default, the highest ground."),
            advanced(
                optional_number("BOTTOM", "Bottom of the model"),
                "By default, the deepest composite.",
            ),
            advanced(
                optional_number("MAX_DISTANCE", "Greatest distance from a hole", least=0),
                "Farther blocks aren't estimated. By default, the usual distance to the third "
                "nearest hole.",
            ),
            *parameters.grade_fitting(),
            raster("OUTPUT", "Block model", "Each block's average grade, with a band per bench."),
            raster("LOWER", "Lower bound (90%)", "1 block in 20 falls below it.", by_default=True),
            raster("UPPER", "Upper bound (90%)", "1 block in 20 falls above it.", by_default=True),
            raster(
                "DOMAINS", "Domains", "The likeliest classes, with their names.", by_default=True
            ),
            raster("DOMAIN_PROBABILITY", "Probability of that domain", "From 0 to 1."),
            explained(classes, "A folder, with a block model for each class of each field."),
            parameters.report(),
            QgsProcessingOutputNumber("RMSE", "RMSE on held-out holes"),
            QgsProcessingOutputNumber("R2", "R² on held-out holes"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        samples, frame, _ = read_hole_samples(request)
        area, name = read_block_area(request, samples, frame), samples.name
        if not samples.fields:
            outputs.drop(*_OF_DOMAINS, because="there is no domain field")
        maps = {
            "OUTPUT": Map("grade", f"{name}, block model", "grade"),
            "LOWER": Map("lower", f"{name}, lower bound", "grade", comparable=True),
            "UPPER": Map("upper", f"{name}, upper bound", "grade", comparable=True),
            "DOMAINS": Map("domain", "Domains", "classes"),
            "DOMAIN_PROBABILITY": Map("probability", "Probability of the domain", "probability"),
        }
        folder, layout = outputs.destinations.get("CLASS_PROBABILITIES"), block_layout(area.grid)
        rasters = RasterOutput(request, job, outputs, layout, frame.working)
        classes = sum(len(field.class_names) for field in samples.fields) if folder else 0
        result = job.run(
            samples=samples,
            area=area,
            outputs=rasters.plan(maps, scratch_grids=classes),
            class_folder=str(job.folder) if folder else None,
            published=request.choice("PROTOCOL") == "published",
            objective=request.choice("OBJECTIVE"),
            cap=request.optional("Double", "CAP"),
            seed=request.read("Int", "SEED"),
            report=outputs.report(),
        )
        fields = [field.name for field in samples.fields]
        details = block_details(name, fields, result["domains"] if fields else ())
        rasters.write(domain_names(result["domains"]), **details)
        titles = [f"{field}: {label}" for field, label, _ in result["classes"]]
        stems = distinct_names([re.sub(r"\W+", "_", title)[:80] for title in titles])
        for title, stem, (_, _, values) in zip(titles, stems, result["classes"]):
            planned = Map("probability", f"Probability of {title}", "probability")
            rasters.write_file(
                Path(folder or "", f"{stem}.tif"), values, planned, (), **block_details(title)
            )
        return {"RMSE": result["rmse"], "R2": result["r2"]}
