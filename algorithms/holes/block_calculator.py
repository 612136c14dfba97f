from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterString

from ...engine.resources.statement import PER_TONNE
from ...engine.samples import DENSITY_UNIT
from ...engine.tables.units import GRADE_UNITS
from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.choices import choice
from ...provider.framework.job import Job
from ...provider.framework.parameters import explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs

_UNITS = {
    "auto": "From its name",
    **{unit: unit for unit in GRADE_UNITS},
    DENSITY_UNIT: "Density",
    PER_TONNE: "A value per tonne",
}


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "blockcalculator", "Block calculator", "Drill holes"
    SUMMARY = "Adds an equivalent grade, a net smelter return or a density to a block model."
    HELP = """Works out a new attribute from the model's grades, domains and x, y and z. Put their
    names in double quotes, as in "Cu_pct" + 2.5 * "Ni_pct", or if("rock" = 'Vein', 3.1, 2.7).

    The expression is applied to every realisation too, so a cut-off on the new attribute gives the
    right tonnes in <i>Grade and tonnage</i>. A density weighs the tonnes from then on.

    <b>If the new attribute doesn't show on the map,</b> that is because the map stays that of the
    first grade. <i>Bench or section</i> draws any attribute."""

    def declare(self) -> list[Any]:
        return [
            parameters.block_model(),
            explained(
                QgsProcessingParameterString("NAME", "Name of the new attribute"),
                "Such as CuEq_pct, NSR or Density.",
            ),
            explained(
                QgsProcessingParameterString("EXPRESSION", "Expression", multiLine=True),
                "Arithmetic, comparisons, CASE, and if, min, max, clamp, abs, sqrt, exp, ln and "
                "log10, as in QGIS's own expressions.",
            ),
            explained(
                choice("UNIT", "Its unit", _UNITS),
                "By default, an equivalent grade has its metal's unit, and an NSR is a value.",
            ),
            parameters.raster("OUTPUT", "Block model", "The same model, with that attribute too."),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...provider.read.holes.block_model import BlockModel
        from ...provider.read.holes.calculated import with_attribute
        from ...provider.write.holes.block_models import write_copy

        model = BlockModel.of(request, "INPUT")
        model.require_grades()
        write_copy(
            request, job, outputs, with_attribute(request, job, model), model.crs, model.metadata
        )
        return {}
