from typing import Any

from qgis.core import QgsProcessingParameterFolderDestination

from ...engine.runtime import limits
from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs
from ...provider.write.rasters import RasterOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "mapelements", "Map all elements", "Map", "surveys.map_elements"
    SUMMARY = "Maps every element into a folder, and ranks the maps by how well they predict."
    HELP = """Maps every element of a survey in one run. The report is an atlas, which puts the maps
    that predict hidden samples best first. Use it to see which elements are worth a closer look.

    The elements share most of the work, so these maps have no bounds. For an element that you
    will act on, run <i>Regression kriging</i>.

    <b>If a map shows the outline of a survey,</b> run <i>Level surveys</i> first."""

    def declare(self) -> list[Any]:
        return [
            *parameters.elements(with_field=True),
            *parameters.covariates(),
            *parameters.grid(),
            parameters.seed(),
            explained(
                QgsProcessingParameterFolderDestination("OUTPUT", "Folder of maps"),
                "A styled GeoTIFF for each element, named after it, and ranking.csv.",
            ),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.surveys import AtlasSpec
        from ...provider.read.area import AreaPlan
        from ...provider.read.covariates import Covariates
        from ...provider.read.elements import read_elements
        from ...provider.write.atlas import write_atlas

        survey = read_elements(request).placed()
        samples, frame = survey.samples, survey.frame
        covariates = Covariates(request, samples.coordinates, frame)
        plan = AreaPlan(request, samples.coordinates, frame, covariates.template())
        values = plan.grid.rows * plan.grid.columns * len(samples.variables)
        remedy = "Use larger cells, or fewer FIELDS."
        limits.refuse_above(limits.MAX_ATLAS_VALUES, values, "cells in all the maps", remedy)
        rasters = RasterOutput.on_grid(request, job, outputs, plan.grid, frame.working)
        maps = {each.name: job.grid_file(plan.grid) for each in samples.variables}
        spec = AtlasSpec(
            samples=samples,
            layers=covariates.on_grid(plan.grid, job),
            area=plan.area(job),
            outputs=list(maps.values()),
            seed=request.read("Int", "SEED"),
            report=outputs.report(),
        )
        write_atlas(request, outputs, rasters, maps, job.run(spec))
        return {}
