from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterBoolean

from ...engine.tables.units import GRADE_UNITS
from ...provider.framework import block_parameters, parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.choices import choice
from ...provider.framework.job import Job
from ...provider.framework.parameters import advanced, explained, text
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs
from ...provider.write.vectors import VectorOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = (
        "gradetonnage",
        "Grade and tonnage",
        "Drill holes",
        "holes.grade_tonnage",
    )
    SUMMARY = "Gives a block model's tonnes, grade and metal above cut-offs, with their range."
    HELP = """Applies each cut-off to each of the model's realisations. The figures are their mean,
    and the truth lies within the range 9 times in 10. Every grade of the model is reported.

    Tonnes are in place and undiluted: where a vein crosses a block, only the vein counts. A pit's
    surface or a solid can limit them. The classes are a proposal for a Competent Person.

    <b>If the tonnes look wrong,</b> set the density: 2.7 suits fresh silicate rock, not oxides
    or massive sulphides."""

    def declare(self) -> list[Any]:
        return [
            parameters.block_model(),
            explained(
                text("CUTOFFS", "Cut-offs"), "Such as 0.1, 0.2, 0.5. By default, round steps."
            ),
            explained(
                text("FIELD", "The cut-off applies to"),
                "One of the model's grades, by name. By default, the first.",
            ),
            explained(
                QgsProcessingParameterBoolean("DILUTED", "Whole blocks, with their waste", False),
                "The cut-off then applies to each block's average, as in mining.",
            ),
            explained(
                QgsProcessingParameterBoolean("BY_CLASS", "Rows for each class", False),
                "Adds Measured, Indicated and Inferred to the table. The report always has them.",
            ),
            *block_parameters.weighing(),
            explained(
                choice(
                    "GRADE_UNIT",
                    "Unit of the grade",
                    {"auto": "From its name", **{u: u for u in GRADE_UNITS}},
                ),
                "It turns tonnes and grade into metal.",
            ),
            explained(
                parameters.raster_layer("DOMAINS", "Domains"),
                "Of the same run. Adds rows for each.",
            ),
            advanced(
                text("DOMAIN_FIELD", "Domain field"),
                "To group by one field, not by every combination.",
            ),
            explained(
                parameters.raster_layer("PIT", "Pit surface"),
                "Elevations. Only the rock above them counts, and none where they have no data.",
            ),
            block_parameters.solids("Limiting solids", "Only the rock inside them counts."),
            parameters.table("OUTPUT", "Grade and tonnage", "A row per domain and cut-off.", True),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.grades import TonnageReportSpec
        from ...provider.read.holes.tonnage import TonnageReader

        reader = TonnageReader(request)
        statement = reader.statement()
        for warning in statement.warnings:
            request.feedback.pushWarning(warning)
        if report := outputs.report():
            job.run(TonnageReportSpec(statement=statement, report=report))
        VectorOutput(request, outputs).table(
            "OUTPUT",
            statement.rows(reader.volume, reader.by_domain, request.read("Boolean", "BY_CLASS")),
        )
        return {}
