from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterNumber,
)

from ...engine.errors import InputError
from ...engine.runtime import limits
from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import advanced, explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs
from ...provider.write.rasters import Map, RasterOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "prospectivity", "Prospectivity", "Target", "surveys.prospectivity"
    SUMMARY = "Learns from known deposits where more may lie, and ranks targets."
    HELP = """Learns what the ground looks like at known deposits, and ranks all the ground by how
    much it looks the same. Any raster is evidence: geophysics, terrain, or OreField's own maps.

    The map is tested on groups of deposits that it never saw, beside each layer alone and weights
    of evidence. So with one raster, it tells you how good that raster is at finding deposits.

    <b>If the report says that there is no skill,</b> the evidence doesn't tell these deposits from
    the rest of the ground. Don't drill the targets."""

    def declare(self) -> list[Any]:
        kinds = Qgis.ProcessingSourceType
        deposits = QgsProcessingParameterFeatureSource("DEPOSITS", "Known deposits", [kinds.Vector])
        faults = QgsProcessingParameterFeatureSource(
            "FAULTS", "Faults", [kinds.VectorLine], optional=True
        )
        share = QgsProcessingParameterNumber(
            "TARGET_PERCENT",
            "Targets cover (% of the ground)",
            Qgis.ProcessingNumberParameterType.Double,
            5,
            False,
            0.01,
            50,
        )
        extent, size, mask = parameters.grid()
        return [
            explained(deposits, f"{limits.MIN_DEPOSITS} or more points. Include occurrences."),
            *parameters.covariates(),
            explained(faults, "The distance to the nearest is evidence too."),
            explained(extent, "By default, that of the mask or of the smallest raster."),
            explained(size, "By default, that of the finest raster."),
            mask,
            advanced(share, "The best ground is outlined as targets, up to this share of it."),
            *parameters.coordinates("DEPOSITS"),
            parameters.seed(),
            parameters.raster(
                "OUTPUT", "Prospectivity", "The share of the ground that ranks lower."
            ),
            parameters.table(
                "TARGETS",
                "Targets",
                "Patches of the best ground, in order.",
                by_default=True,
                kind="VectorPolygon",
            ),
            parameters.report(),
            QgsProcessingOutputNumber("AUC", "AUC of held-out deposits"),
            QgsProcessingOutputNumber("IN_BEST_TENTH", "Share of them in the best tenth"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.surveys import ProspectivitySpec
        from ...engine.grid import Extent
        from ...engine.tables.locations import read_locations
        from ...provider.framework.crs import metres_per_unit
        from ...provider.read.area import AreaPlan
        from ...provider.read.covariates import Covariates
        from ...provider.read.locations import CrsProjection
        from ...provider.read.shapes import read_segments
        from ...provider.read.table import Table
        from ...provider.write.targets import write_targets

        projection = CrsProjection(request, table := Table(request, "DEPOSITS"))
        deposits = read_locations(table, [], projection.reading()).coordinates
        frame, segments = projection.frame, None
        covariates = Covariates(request, deposits, frame)
        if request.is_given("FAULTS"):
            segments = read_segments(request, Table(request, "FAULTS"), frame)
        usual = covariates.extent()
        if usual is None and segments is not None:
            usual = Extent.around(segments.reshape(-1, 2))
        if usual is None:
            raise InputError("Give some evidence: rasters, a lithology or faults.")
        plan = AreaPlan(request, deposits, frame, covariates.template(), False, usual)
        cells = plan.grid.rows * plan.grid.columns
        limits.refuse_above(limits.MAX_RANKED_CELLS, cells, "cells to rank", "Use larger cells.")
        rasters = RasterOutput.on_grid(request, job, outputs, plan.grid, frame.working)
        maps = rasters.plan({"OUTPUT": Map("rank", "Prospectivity", "rank")}, len(covariates) + 1)
        spec = ProspectivitySpec(
            deposits=deposits,
            layers=covariates.on_grid(plan.grid, job),
            faults=None if segments is None else (segments, job.grid_file(plan.grid)),
            area=plan.area(job),
            output=maps["rank"],
            target_share=request.read("Double", "TARGET_PERCENT") / 100,
            metres_per_unit=metres_per_unit(frame.working) or 1.0,
            seed=request.read("Int", "SEED"),
            report=outputs.report(),
        )
        found = job.run(spec)
        rasters.write(auc=f"{found.auc:.3f}")
        targets = found.cells, found.targets
        write_targets(request, outputs, "TARGETS", "Targets", targets, plan.grid, frame.working)
        return {"AUC": found.auc, "IN_BEST_TENTH": found.in_best_tenth}
