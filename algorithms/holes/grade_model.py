from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingOutputNumber,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFolderDestination,
)

from ...engine.resources.parcels import REALISATIONS
from ...engine.runtime import limits
from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import advanced, explained, optional_number, raster
from ...provider.framework.request import Request
from ...provider.write.block_models import stated_metres
from ...provider.write.grade_model import GradeModelWriter
from ...provider.write.outputs import Outputs


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "grademodel", "Grade model", "Drill holes", "holes.grade_model"
    SUMMARY = "Estimates and simulates a 3D block model from composites and their domains."
    HELP = """Models the shape of each domain, as thin sheets or as bodies, and then the grades
    within it. Where ore and waste are plainly two populations and no log parts them, it makes a
    grade shell. Run <i>Composite drill holes</i> first, and <i>Grade and tonnage</i> next.

    The map shows each block's expected grade, with the waste in it. Step through the benches with
    <i>View, Data Filtering, Elevation Controller</i>. <b>Don't sum the map for tonnes,</b> as it is
    smoother than the ground. The file also holds realisations, which give the tonnes.

    RMSE and R² are for assayed composites in holes that the model never saw. <b>If a few assays
    make rich halos,</b> set a cap. <i>Compare grade models</i> shows whether the domains help."""

    def declare(self) -> list[Any]:
        classes = QgsProcessingParameterFolderDestination(
            "CLASS_PROBABILITIES", "Probability of each class", None, True, False
        )
        return [
            *parameters.composites(
                explained(
                    parameters.field("OTHER_FIELDS", "Further grades, and density", several=True),
                    "They share the blocks and the domains. A field named like Density or SG "
                    "weighs the tonnes.",
                )
            ),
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
                "Farther blocks aren't estimated. By default, a little under the spacing of the "
                "holes, and more where they are wider apart.",
            ),
            parameters.length_unit("Tonnes need it if the composites have no CRS."),
            advanced(
                parameters.whole_number(
                    "REALISATIONS", "Realisations", REALISATIONS, 10, limits.MAX_BLOCK_REALISATIONS
                ),
                "More of them steady the range of the tonnes and the blocks' bounds.",
            ),
            *parameters.grade_fitting(),
            raster(
                "OUTPUT",
                "Block model",
                "Each block's average grade, with a band per bench, and all that gives the tonnes.",
            ),
            raster("LOWER", "Lower bound (90%)", "1 block in 20 falls below it.", by_default=True),
            raster("UPPER", "Upper bound (90%)", "1 block in 20 falls above it.", by_default=True),
            raster("DOMAINS", "Domains", "The largest in each block, by name.", by_default=True),
            raster("DOMAIN_PROBABILITY", "Probability of that domain", "From 0 to 1."),
            explained(classes, "A folder, with each class's expected share of each block."),
            parameters.report(),
            QgsProcessingOutputNumber("RMSE", "RMSE on held-out holes"),
            QgsProcessingOutputNumber("R2", "R² on held-out holes"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.grades import GradeModelSpec
        from ...provider.read.hole_samples import read_block_area, read_hole_samples

        samples, frame, _ = read_hole_samples(request)
        metres = stated_metres(request, frame.working)
        area = read_block_area(request, samples, frame, metres)
        writer = GradeModelWriter(request, job, outputs, samples, area.grid, frame.working)
        spec = GradeModelSpec(
            samples,
            area,
            writer.grids,
            str(job.folder),
            "CLASS_PROBABILITIES" in outputs.destinations,
            request.choice("PROTOCOL"),
            request.choice("OBJECTIVE"),
            request.optional("Double", "CAP"),
            request.read("Int", "REALISATIONS"),
            metres,
            request.read("Int", "SEED"),
            outputs.report(),
        )
        result = job.run(spec)
        writer.write(result, metres)
        return {"RMSE": result.rmse, "R2": result.r2}
