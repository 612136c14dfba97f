from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterPoint,
    QgsProcessingParameterRasterDestination,
)

from ...engine.errors import InputError
from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import advanced, explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "section", "Bench or section", "Drill holes"
    SUMMARY = "Draws serial sections of a block model with its holes, or cuts one slice from it."
    HELP = """The report is a series of vertical sections, ready to print. Each shows the blocks,
    the outlines of the domains and classes, and the holes with their assays and logs.

    For one slice as a layer, give an elevation for a bench, or a line or its two ends for a
    vertical section. It works on grades, bounds and domains alike.

    A section's x is the distance along the line, and its y is the elevation, so it doesn't lie on
    the map. <b>If you can't see it,</b> use <i>Zoom to Layer</i>."""

    def declare(self) -> list[Any]:
        lines = [Qgis.ProcessingSourceType.VectorLine]
        return [
            parameters.block_model(),
            explained(
                parameters.optional_number("ELEVATION", "Elevation of a bench"),
                "With no elevation and no line, the bench with the most blocks.",
            ),
            explained(
                QgsProcessingParameterFeatureSource(
                    "LINE", "Line of a section", lines, optional=True
                ),
                "One line, which may bend. Select it if the layer has several.",
            ),
            *(
                explained(
                    QgsProcessingParameterPoint(
                        end, f"{end.capitalize()} of a section", optional=True
                    ),
                    "In place of a line. Pick it on the map.",
                )
                for end in ("START", "END")
            ),
            explained(
                parameters.text("FIELD", "Attribute"),
                "A grade, a calculated attribute, Class or Domain. By default, the first grade.",
            ),
            explained(
                QgsProcessingParameterFeatureSource(
                    "HOLES", "Holes", [Qgis.ProcessingSourceType.Vector], optional=True
                ),
                "The composites. The sheets show those within half the spacing, or else 4 blocks.",
            ),
            advanced(
                parameters.field("LOG_FIELD", "Log to draw", of="HOLES"),
                "By default, the model's first domain field.",
            ),
            explained(
                parameters.optional_number("SPACING", "Spacing of the sheets", least=0),
                "By default, about a dozen sheets, or just the one along a given line.",
            ),
            advanced(
                parameters.optional_number("AZIMUTH", "Azimuth of the sheets"),
                "Without a line. By default, that of the holes, or else west to east.",
            ),
            explained(
                QgsProcessingParameterRasterDestination("OUTPUT", "Bench or section", None, True),
                "One band.",
            ),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.grades import SheetsSpec
        from ...provider.read.holes.block_model import BlockModel
        from ...provider.read.holes.sections import cut_sheets, read_holes, read_line, shown_page
        from ...provider.write.holes.slices import write_slice

        if not outputs.destinations:
            raise InputError("Give an OUTPUT for one slice, or a REPORT for the sheets.")
        model = BlockModel.of(request, "INPUT")
        shown, line = shown_page(request, model), read_line(request, model)
        if "OUTPUT" in outputs.destinations:
            write_slice(request, job, outputs, shown, line)
        if "REPORT" in outputs.destinations:
            holes, names = read_holes(request, model, shown)
            sheets = cut_sheets(request, model, shown, line, holes)
            if report := outputs.report():
                spec = SheetsSpec(
                    shown.field, shown.class_names, sheets, model.grid, holes, names, report
                )
                with Job("holes.sheets", request) as drawing:
                    drawing.run(spec)
        return {}
