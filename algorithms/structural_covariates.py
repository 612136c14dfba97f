from typing import Any

from qgis.core import Qgis, QgsProcessingParameterFeatureSource

from ..engine.errors import InputError
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.job import Job
from ..provider.framework.parameters import explained, raster
from ..provider.framework.request import Request
from ..provider.write.outputs import Outputs
from ..provider.write.rasters import Map, RasterOutput

_RADII_ACROSS_THE_MAP = 20


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "structuralcovariates", "Structural covariates", "Explore"
    JOB = "structural_covariates"
    SUMMARY = "Makes rasters of distance to faults, fault density and distance to deposits."
    HELP = """Makes rasters of distance to faults, fault density and distance to deposits, to use
    as covariates in <i>Regression kriging</i> and <i>Compare models</i>.

    Each cell is measured from the geometry itself, so features outside the extent count too. Set
    the extent to your samples' layer, so that the rasters cover them.

    <b>If a deposit was found from these same samples,</b> the distance to it gives the answer away,
    and a model that uses it will look better than it is."""

    def declare(self) -> list[Any]:
        def layer(name: str, title: str, kind: Qgis.ProcessingSourceType, tip: str) -> Any:
            return explained(
                QgsProcessingParameterFeatureSource(name, title, [kind], optional=True), tip
            )

        kinds = Qgis.ProcessingSourceType
        return [
            layer("FAULTS", "Faults", kinds.VectorLine, "Lines."),
            layer("DEPOSITS", "Deposits", kinds.VectorAnyGeometry, "Points, lines or outlines."),
            explained(
                parameters.optional_number("RADIUS", "Radius for density", least=0),
                "In the cell size's unit. By default, a twentieth of the extent's longer side.",
            ),
            *parameters.grid(),
            raster("FAULT_DISTANCE", "Distance to faults", "In the CRS's unit.", by_default=True),
            raster(
                "FAULT_DENSITY", "Fault density", "Length per area, such as m/m².", by_default=True
            ),
            raster(
                "DEPOSIT_DISTANCE", "Distance to deposits", "0 inside an outline.", by_default=True
            ),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.maps import StructuresSpec
        from ..provider.read.structures import Structures

        structures = Structures(request)
        maps = {}
        if "faults" in structures.segments:
            maps["FAULT_DISTANCE"] = Map("faults", "Distance to faults", "grade")
            maps["FAULT_DENSITY"] = Map("density", "Fault density", "error")
        if "deposits" in structures.segments:
            maps["DEPOSIT_DISTANCE"] = Map("deposits", "Distance to deposits", "grade")
        unmade = sorted(outputs.destinations.keys() - maps.keys())
        outputs.drop(*unmade, because="its input wasn't given")
        if not outputs.destinations:
            raise InputError(f"No output is asked for. Choose from {', '.join(maps)}.")
        grid = structures.plan.grid
        longest = max(grid.extent.width, grid.extent.height)
        radius = request.optional("Double", "RADIUS") or longest / _RADII_ACROSS_THE_MAP
        if "FAULT_DENSITY" in outputs.destinations:
            request.note(f"Fault density is measured within {radius:g} of each cell.")
        rasters = RasterOutput.on_grid(request, job, outputs, grid, structures.frame.working)
        spec = StructuresSpec(
            outputs=rasters.plan(maps),
            area=structures.plan.area(job),
            segments=structures.segments,
            interiors=structures.interiors(job),
            radius=radius,
        )
        job.run(spec)
        rasters.write(radius=f"{radius:g}")
        return {}
