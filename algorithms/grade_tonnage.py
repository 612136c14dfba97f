from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsProcessingParameterNumber

from ..engine.errors import InputError
from ..engine.resources.tonnage import GRADE_UNITS
from ..provider import parameters, tonnage
from ..provider.algorithm import OreFieldAlgorithm
from ..provider.block_models import BlockModel
from ..provider.choices import choice
from ..provider.job import Job
from ..provider.outputs import Outputs
from ..provider.parameters import advanced, explained, text
from ..provider.request import Request
from ..provider.vectors import VectorOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "gradetonnage", "Grade and tonnage", "Drill holes", "grade_tonnage"
    SUMMARY = "Sums a block model's tonnes, grade and metal above cut-offs."
    HELP = """Sums the blocks at or above each cut-off, for the whole model and for each domain.

    Estimates are smoother than the ground. Below the mean grade they overstate the tonnes, and far
    above it they understate them. The figures are what you would get by selecting blocks on
    today's estimates, and are no classified resource.

    <b>If the tonnes look wrong,</b> set the density: 2.7 suits fresh silicate rock, not oxides
    or massive sulphides."""

    def declare(self) -> list[Any]:
        kind, limits = (
            Qgis.ProcessingNumberParameterType.Double,
            (tonnage.LIGHTEST, tonnage.HEAVIEST),
        )
        lengths = {"auto": "The CRS's unit", "metres": "Metres", "feet": "Feet"}
        return [
            parameters.block_model(),
            explained(
                text("CUTOFFS", "Cut-offs"), "Such as 0.1, 0.2, 0.5. By default, round steps."
            ),
            explained(
                QgsProcessingParameterNumber(
                    "DENSITY", "Density (t/m³)", kind, 2.7, False, *limits
                ),
                "Dry bulk density, wherever a domain has none of its own.",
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
            advanced(
                choice("LENGTH_UNIT", "Unit of length", lengths),
                "For a model without a CRS, which is otherwise taken to be in metres.",
            ),
            parameters.table("OUTPUT", "Grade and tonnage", "A row per domain and cut-off.", True),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        model = BlockModel.of(request, "INPUT")
        if model.quantity in ("domain", "probability"):
            raise InputError(f"'{model.name}' holds a {model.quantity}, not a grade.")
        cutoffs, metal_unit = (
            tonnage.read_cutoffs(request, model),
            tonnage.read_metal_unit(request, model),
        )
        curves, volume = tonnage.read_curves(request, model, cutoffs)
        if report := outputs.report():
            job.run(
                name=model.field,
                block=model.grid.size,
                cutoffs=cutoffs,
                curves=curves,
                metal_unit=metal_unit,
                report=report,
            )
        rows = [
            {
                "domain": curve.domain,
                "cutoff": cutoff,
                "tonnes": tonnes,
                "grade": grade,
                "metal": metal * metal_unit[0],
                "metal_unit": metal_unit[1],
                "blocks": blocks,
                "volume_m3": blocks * volume,
            }
            for curve in curves
            for cutoff, tonnes, grade, metal, blocks in zip(
                cutoffs, curve.tonnes, curve.grades, curve.metal, curve.blocks
            )
        ]
        VectorOutput(request, outputs).table("OUTPUT", rows)
        return {}
