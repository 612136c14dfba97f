from typing import Any

from qgis.core import QgsProcessingOutputString

from ..engine.runtime import limits
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.choices import choice
from ..provider.framework.job import Job
from ..provider.framework.parameters import advanced, explained
from ..provider.framework.request import Request
from ..provider.write.outputs import Outputs
from ..provider.write.rasters import Map, RasterOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "kriging", "Kriging", "Map", "kriging"
    SUMMARY = "Maps a field from the samples alone, with its standard error."
    HELP = """Maps a field from the samples alone, by ordinary or universal kriging. With rasters
    or a geological map to help, or to get a cross-validated error, use <i>Regression kriging</i>.

    Leave the variogram empty to have it fitted, with the transform that predicts your samples
    best. Or paste the text from <i>Variogram</i>, and set the transform that it was fitted with.
    Ranges are in the CRS's unit, or in metres for longitude and latitude.

    <b>If the map is flat,</b> the samples are too far apart to show any structure: look at the
    <i>Variogram</i> report."""

    def declare(self) -> list[Any]:
        supports = {"point": "A point at each cell's centre", "block": "Each cell's average"}
        return [
            *parameters.samples(),
            explained(
                parameters.text("VARIOGRAM", "Variogram"),
                "Such as 0.05 nugget + 0.59 spherical(897), or spherical(897, 400, azimuth=40). "
                "Fitted if empty.",
            ),
            *parameters.variogram_scale(can_choose=True),
            *parameters.grid(),
            advanced(
                choice("SUPPORT", "Estimate", supports),
                "A cell's average (block kriging) is smoother, and has a smaller error.",
            ),
            advanced(
                parameters.whole_number(
                    "NEIGHBOURS", "Nearest samples to use (0 = all)", None, 0, limits.MAX_SAMPLES
                ),
                "If not set: all of a small survey, and a seamless moving neighbourhood for a "
                "large one. A fixed number can leave faint seams.",
            ),
            parameters.raster("OUTPUT", "Estimate", "In the field's own unit."),
            parameters.raster(
                "STD_ERROR",
                "Standard error",
                "Nine samples in ten fall within 1.645 times this of the estimate.",
                by_default=True,
            ),
            *parameters.bounds(by_default=False),
            QgsProcessingOutputString("VARIOGRAM_USED", "Variogram used"),
            QgsProcessingOutputString("TRANSFORM_USED", "Transform that the variogram is of"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.maps import KrigingSpec
        from ..provider.read.area import AreaPlan
        from ..provider.read.samples import read_samples

        samples, frame = read_samples(request)
        plan = AreaPlan(request, samples.coordinates, frame)
        maps = {
            "OUTPUT": Map("estimate", f"{samples.name}, kriged", "grade"),
            "STD_ERROR": Map("std_error", f"{samples.name}, standard error", "error"),
            "LOWER": Map("lower", f"{samples.name}, lower bound", "grade", comparable=True),
            "UPPER": Map("upper", f"{samples.name}, upper bound", "grade", comparable=True),
        }
        rasters = RasterOutput.on_grid(request, job, outputs, plan.grid, frame.working)
        spec = KrigingSpec(
            samples=samples,
            outputs=rasters.plan(maps),
            area=plan.area(job),
            variogram=request.read("String", "VARIOGRAM"),
            neighbours=request.optional("Int", "NEIGHBOURS"),
            linear_drift=request.choice("DRIFT") == "linear",
            transform=request.choice("TRANSFORM"),
            blocks=request.choice("SUPPORT") == "block",
        )
        used = job.run(spec)
        rasters.write(variogram=used.variogram, transform=used.transform)
        return {"VARIOGRAM_USED": used.variogram, "TRANSFORM_USED": used.transform}
