from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingOutputNumber,
    QgsProcessingParameterFolderDestination,
)

from ...engine.resources.parcels import REALISATIONS
from ...engine.runtime import limits
from ...provider.framework import block_parameters, parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import advanced, explained, raster
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs

_DIAGNOSTICS = [
    ("VARIANCE", "Kriging variance", "With METHOD set to kriging."),
    (
        "SLOPE",
        "Slope of regression",
        "With kriging. Near 1, a block is as rich as it is estimated.",
    ),
    ("SAMPLE_COUNT", "Composites used", "With kriging, inverse distance or nearest neighbour."),
    ("HOLE_COUNT", "Holes used", "With kriging, inverse distance or nearest neighbour."),
]


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "grademodel", "Grade model", "Drill holes", "holes.grade_model"
    SUMMARY = "Estimates and simulates a 3D block model from composites and their domains."
    HELP = """Models the shape of each domain, as thin sheets or as bodies, and then the grades
    within it. Where ore and waste are plainly two populations and no log parts them, it makes a
    grade shell. Run <i>Composite drill holes</i> first, and <i>Grade and tonnage</i> next.

    The map shows each block's expected grade, with the waste in it. Step through the benches with
    <i>View, Data Filtering, Elevation Controller</i>. <b>Don't sum the map for tonnes,</b> as it is
    smoother than the ground. The file also holds realisations, which give the tonnes, and a
    proposed class for each block. Your own solids can take the place of the modelled shapes.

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
            block_parameters.solids(
                "Solids of the domains", "Where they overlap, the smaller counts."
            ),
            *block_parameters.block_area(),
            *block_parameters.estimation(),
            *block_parameters.class_rules(),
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
            raster("CLASSES", "Classes", "Measured, Indicated and Inferred, as proposed.", True),
            raster("DOMAIN_PROBABILITY", "Probability of that domain", "From 0 to 1."),
            explained(classes, "A folder, with each class's expected share of each block."),
            *(advanced(raster(name, title, ""), tip) for name, title, tip in _DIAGNOSTICS),
            parameters.report(),
            QgsProcessingOutputNumber("RMSE", "RMSE on held-out holes"),
            QgsProcessingOutputNumber("R2", "R² on held-out holes"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.grades import GradeModelSpec
        from ...provider.read.holes import hole_samples
        from ...provider.read.holes.block_model import stated_metres
        from ...provider.read.holes.solids import read_solids
        from ...provider.write.holes.grade_model import GradeModelWriter

        samples, frame, _ = hole_samples.read_hole_samples(request)
        metres = stated_metres(request, frame.working)
        area = hole_samples.read_block_area(request, samples, frame, metres)
        writer = GradeModelWriter(request, job, outputs, samples, area.grid, frame.working)
        spec = GradeModelSpec(
            samples,
            area,
            read_solids(request, "SOLIDS", frame),
            writer.grids,
            str(job.folder),
            "CLASS_PROBABILITIES" in outputs.destinations,
            request.choice("PROTOCOL"),
            request.choice("OBJECTIVE"),
            request.optional("Double", "CAP"),
            hole_samples.read_estimation(request),
            hole_samples.read_class_rules(request, metres),
            request.optional("Double", "CUTOFF"),
            request.read("Int", "REALISATIONS"),
            metres,
            request.read("Int", "SEED"),
            outputs.report(),
        )
        result = job.run(spec)
        writer.write(result, metres)
        return {"RMSE": result.rmse, "R2": result.r2}
