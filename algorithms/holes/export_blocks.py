from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsProcessingParameterMultipleLayers

from ...provider.framework import block_parameters, parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.choices import choice
from ...provider.framework.job import Job
from ...provider.framework.layers import layer_list
from ...provider.framework.parameters import advanced, explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs

_ROWS = {"auto": "Each domain's part of a block", "blocks": "Whole blocks"}


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "exportblocks", "Export blocks", "Drill holes"
    JOB = "holes.export_blocks"
    SUMMARY = "Writes a block model as CSV, Parquet, OMF or 3D points, for a mine planner."
    HELP = """Writes a row for each domain's part of each block, with its place, tonnes,
    class and grades. Mine-planning programs import the endings .csv, .parquet and .omf. Any other
    format gives 3D points, which QGIS's 3D view can show.

    Each grade comes twice. Under its own name it is the best estimate, which is smoother than the
    ground. The <i>localised</i> grade has the spread of the realisations, so the rows above a
    cut-off on it add up to the tonnes of <i>Grade and tonnage</i>.

    <b>If the file is too large,</b> set a cut-off."""

    def declare(self) -> list[Any]:
        kind = Qgis.ProcessingSourceType.Raster
        return [
            parameters.block_model(),
            explained(
                QgsProcessingParameterMultipleLayers(
                    "OTHERS", "Further models", kind, optional=True
                ),
                "With the same blocks, such as the bounds. Each adds fields.",
            ),
            explained(
                parameters.optional_number("CUTOFF", "Cut-off"),
                "Rows below it are left out. It applies to the localised grade, if there is one.",
            ),
            explained(
                parameters.text("FIELD", "The cut-off applies to"),
                "A grade, by name, which the other localised grades then follow. By default, the "
                "first. With no cut-off either, each grade is localised on its own.",
            ),
            *block_parameters.weighing(),
            advanced(
                choice("ROWS", "A row for", _ROWS),
                "Whole blocks, and any model without realisations, have no localised grades.",
            ),
            parameters.table(
                "OUTPUT",
                "Blocks",
                "A table, a layer of points, or an OMF file.",
                required=True,
                kind="VectorPoint",
                own_endings=parameters.BLOCK_ENDINGS,
            ),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.grades import ExportSpec
        from ...provider.read.holes.block_model import BlockModel
        from ...provider.read.holes.weighing import commodities_of, cut_variable, read_weighing
        from ...provider.write.holes.block_rows import finish_rows

        model = BlockModel.of(request, "INPUT")
        further = [BlockModel(request, layer) for layer in layer_list(request, "OTHERS")]
        for other in further:
            model.require_same_blocks(other)
        commodities = commodities_of([model, *model.pages("grade")])
        cutoff = request.optional("Double", "CUTOFF")
        is_keyed = cutoff is not None or request.is_given("FIELD")
        spec = ExportSpec(
            model.stored(job),
            [other.stored(job, ["grade"]) for other in further],
            read_weighing(request, model, commodities, model.domains)[0],
            request.choice("ROWS") == "auto",
            cut_variable(request, model, commodities) if is_keyed else None,
            cutoff,
            str(outputs.own_file("OUTPUT") or ""),
            str(job.folder),
            outputs.provenance(),
        )
        finish_rows(request, job, outputs, model, job.run(spec))
        return {}
