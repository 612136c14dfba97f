from typing import Any

from qgis.core import QgsProcessingOutputString

from ..engine.runtime import limits
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.choices import choice
from ..provider.framework.job import Job
from ..provider.framework.parameters import advanced
from ..provider.framework.request import Request
from ..provider.write.outputs import Outputs

_SHAPES = {
    "auto": "Best fit",
    "spherical": "Spherical",
    "exponential": "Exponential",
    "gaussian": "Gaussian",
}
_ANISOTROPY = {"auto": "Where the data supports it", "never": "Never", "always": "Always"}


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "variogram", "Variogram", "Explore", "variogram"
    SUMMARY = "Shows how far, and in which directions, samples are alike, and fits a model."
    HELP = """Shows how far, and in which directions, samples are alike, and fits a model. Its text
    goes into <i>Kriging</i>, with the same transform and drift.

    A second structure or a direction of continuity is used only where it predicts left-out samples
    clearly better. The report shows every model that was tried.

    Of composites, it gives down-hole and directional variograms for each domain, with their
    ellipsoids. That text goes into <i>Grade model</i>.

    <b>If the points are erratic,</b> a few high assays are probably drowning the rest: try a
    transform. <b>If they never level off,</b> try a linear drift."""

    def declare(self) -> list[Any]:
        return [
            *parameters.samples(),
            parameters.explained(
                parameters.field("DOMAIN_FIELDS", "Domain fields", several=True),
                "For composites: the same as for Grade model. Each domain gets its own variogram.",
            ),
            parameters.code_groups(),
            *parameters.variogram_scale(),
            advanced(choice("SHAPE", "Shape", _SHAPES), "Of the model's structures."),
            advanced(
                choice("ANISOTROPY", "Anisotropy", _ANISOTROPY),
                "Whether the range may depend on the direction.",
            ),
            advanced(
                parameters.whole_number("LAGS", "Number of lags", 15, 3, limits.MAX_LAGS),
                "In a dense survey, the first lag is divided further.",
            ),
            advanced(
                parameters.optional_number("MAX_DISTANCE", "Maximum distance", least=0),
                "By default, a third of the samples' diagonal.",
            ),
            advanced(
                parameters.optional_number("AZIMUTH", "First direction"),
                "Degrees clockwise from north. The report's other directions follow at 45° steps.",
            ),
            parameters.report(),
            QgsProcessingOutputString("VARIOGRAM", "Variogram"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.maps import VariogramSpec
        from ..provider.read.holes.hole_samples import read_if_composites
        from ..provider.read.samples import read_samples

        samples = read_if_composites(request, "DOMAIN_FIELDS") or read_samples(request)[0]
        shape = request.choice("SHAPE")
        spec = VariogramSpec(
            samples=samples,
            shape=None if shape == "auto" else shape,
            anisotropy={"never": False, "always": True}.get(request.choice("ANISOTROPY")),
            lags=request.read("Int", "LAGS"),
            max_distance=request.optional("Double", "MAX_DISTANCE"),
            azimuth=request.read("Double", "AZIMUTH"),
            linear_drift=request.choice("DRIFT") == "linear",
            transform=request.choice("TRANSFORM"),
            report=outputs.report(),
        )
        variogram = job.run(spec)
        return {"VARIOGRAM": variogram}
