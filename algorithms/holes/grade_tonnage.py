from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsProcessingParameterBoolean, QgsProcessingParameterNumber

from ...engine.tables.units import GRADE_UNITS, HEAVIEST, LIGHTEST, USUAL_DENSITY
from ...provider.framework import parameters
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

    Tonnes are in place and undiluted: where a vein crosses a block, only the vein counts. They are
    no classified resource, and no more than could be mined with perfect knowledge of each block.

    <b>If the tonnes look wrong,</b> set the density: 2.7 suits fresh silicate rock, not oxides
    or massive sulphides."""

    def declare(self) -> list[Any]:
        kind = Qgis.ProcessingNumberParameterType.Double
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
                QgsProcessingParameterNumber(
                    "DENSITY", "Density (t/m³)", kind, USUAL_DENSITY, False, LIGHTEST, HEAVIEST
                ),
                "Dry bulk density, unless the model has a density or a domain is given its own.",
            ),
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
            advanced(
                text("DOMAIN_DENSITIES", "Densities of domains"),
                "Such as Oxide = 2.3; Hypogene = 2.8. Of two that fit a block, the later counts.",
            ),
            parameters.length_unit(
                "Needed if the model has no CRS, and Grade model was not told the unit."
            ),
            parameters.table("OUTPUT", "Grade and tonnage", "A row per domain and cut-off.", True),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.grades import TonnageReportSpec
        from ...provider.read.tonnage import TonnageReader

        reader = TonnageReader(request)
        statement = reader.statement()
        for warning in statement.warnings:
            request.feedback.pushWarning(warning)
        if report := outputs.report():
            job.run(TonnageReportSpec(statement=statement, report=report))
        VectorOutput(request, outputs).table(
            "OUTPUT", statement.rows(reader.volume, reader.by_domain)
        )
        return {}
