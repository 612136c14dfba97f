from dataclasses import replace
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsProcessingParameterNumber

from ..engine.errors import InputError
from ..engine.runtime import limits
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.choices import choice
from ..provider.framework.crs import metres_per_unit
from ..provider.framework.job import Job
from ..provider.framework.parameters import advanced, explained, raster
from ..provider.framework.request import Request
from ..provider.read import simulation
from ..provider.write.geotiff import Layout
from ..provider.write.outputs import Outputs
from ..provider.write.rasters import Map, RasterOutput

_VARIABLES = {
    "auto": "Decide from the training image",
    "measurement": "A measurement",
    "classes": "Class codes",
}
_SITINGS = {
    "auto": "Not known: allow for both",
    "eye": "By eye, where the ground looked rich",
    "plan": "By plan, or from earlier assays",
}
_WEIGHTS = {
    "SPATIAL_WEIGHT": Map("spatial", "Path weight of nearness to samples", "error"),
    "VALUE_WEIGHT": Map("value", "Path weight of value", "error"),
    "STRUCTURE_WEIGHT": Map("structure", "Path weight of structure", "error"),
}


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "kdads", "Simulate (KD-ADS)", "Simulate", "kd_ads"
    FOREMOST = "EXCEEDANCE"
    SUMMARY = "Simulates many equally likely maps that keep the peaks that kriging smooths away."
    HELP = """Makes many maps that all honour the samples, by copying patterns from a training image
    (multiple-point direct sampling). From them come the probability of exceeding a threshold, and
    ranked targets. Give samples, a training image, or both.

    Site holes on the probability, never on one realisation. <i>Validate simulation</i> tests the
    realisations at held-out samples.

    <b>If the realisations are all speckle,</b> near samples are little alike: add covariates, or
    sample more closely. <b>If the patterns are the wrong size,</b> change the cell size, as the
    image is copied cell for cell."""

    def declare(self) -> list[Any]:
        kind = Qgis.ProcessingNumberParameterType.Double
        probability = QgsProcessingParameterNumber(
            "ANOMALY_PROBABILITY", "Least probability of an anomaly", kind, 0.5, False, 0.01, 1
        )
        paths = {"knowledge": "Knowledge-driven", "random": "Random"}
        neighbourhoods = {"adaptive": "Adaptive octagon", "fixed": "Fixed square"}
        return [
            *parameters.samples(optional=True),
            explained(
                choice("SITING", "The samples were sited", _SITINGS),
                "Grab samples of gossans and veins are richer than the ground round them. No "
                "statistic can tell that from a follow-up survey, so saying which it was "
                "narrows the ranges.",
            ),
            simulation.training_image(),
            *parameters.covariates(classes_advanced=True),
            *parameters.grid(),
            simulation.realisations(),
            explained(
                parameters.optional_number("THRESHOLD", "Threshold to exceed"),
                "For the probability and the anomalies. By default, the samples' 90th percentile.",
            ),
            advanced(
                probability,
                "Cells this likely to exceed the threshold form anomalies, as do high samples.",
            ),
            advanced(
                choice("VARIABLE", "The values are", _VARIABLES),
                "Up to 12 whole numbers are taken as classes.",
            ),
            advanced(
                choice("PATH", "Path", paths),
                "Knowledge-driven goes first to high ground near samples.",
            ),
            advanced(
                choice("NEIGHBOURHOOD", "Neighbourhood", neighbourhoods),
                "Fixed, on a random path, is plain direct sampling.",
            ),
            *simulation.sampling(),
            raster("OUTPUT", "Realisations", "A band each."),
            raster("MEAN", "Mean", "Of the realisations.", by_default=True),
            raster("LOWER", "Lower bound (90%)", "The truth is below it in 1 cell of 20."),
            raster("UPPER", "Upper bound (90%)", "The truth is above it in 1 cell of 20."),
            raster(
                "EXCEEDANCE",
                "Probability of exceeding the threshold",
                "From 0 to 1.",
                by_default=True,
            ),
            parameters.table(
                "ANOMALIES",
                "Anomalies",
                "Targets, richest first.",
                by_default=True,
                kind="VectorPolygon",
            ),
            advanced(raster("IMAGE", "Training image used", ""), "As it was built or rescaled."),
            *(
                advanced(raster(name, m.title, ""), "The three multiply.")
                for name, m in _WEIGHTS.items()
            ),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.simulation import SimulationSpec
        from ..provider.read.area import AreaPlan
        from ..provider.read.covariates import Covariates
        from ..provider.read.samples import read_samples
        from ..provider.write.targets import write_targets

        image = simulation.read_image(request)
        if request.is_given("INPUT") != request.is_given("FIELD"):
            raise InputError("Samples (INPUT) and their field (FIELD) go together.")
        if request.is_given("INPUT"):
            samples, frame = read_samples(request)
            name, covariates = samples.name, Covariates(request, samples.coordinates, frame)
            plan = AreaPlan(request, samples.coordinates, frame, covariates.template())
        elif image:
            samples, frame, name = None, image.frame, image.name
            covariates = Covariates(request, np.empty((0, 0)), frame)
            plan = AreaPlan(
                request, np.reshape(image.grid.extent, (2, 2)), frame, image.grid, False
            )
            outputs.drop(*_WEIGHTS, because="without samples the path is random")
        else:
            raise InputError("Give samples (INPUT), a training image (TRAINING_IMAGE), or both.")
        limits.require_simulable(plan.grid.rows * plan.grid.columns)
        variable, count = request.choice("VARIABLE"), request.read("Int", "REALISATIONS")
        are_classes = variable == "classes" or bool(
            variable == "auto" and image and image.holds_classes(samples)
        )
        threshold = request.optional("Double", "THRESHOLD")
        level = "the threshold" if threshold is None else f"{threshold:g}"
        bands = tuple(f"Realisation {number + 1}" for number in range(count))
        maps = {
            "OUTPUT": Map("realisations", f"{name}, realisations", "grade", bands=bands),
            "MEAN": Map("mean", f"{name}, mean", "grade", comparable=True),
            "LOWER": Map("lower", f"{name}, lower bound", "grade", comparable=True),
            "UPPER": Map("upper", f"{name}, upper bound", "grade", comparable=True),
            "EXCEEDANCE": Map("exceedance", f"{name}, probability above {level}", "probability"),
        }
        rasters = RasterOutput.on_grid(request, job, outputs, plan.grid, frame.working)
        spec = SimulationSpec(
            name=name,
            samples=samples,
            image=image.values if image else None,
            outputs=rasters.plan(maps | _WEIGHTS, len(covariates)),
            area=plan.area(job),
            layers=covariates.on_grid(plan.grid, job),
            settings=replace(
                simulation.read_settings(request, bool(image), are_classes),
                knowledge_driven=request.choice("PATH") == "knowledge",
                adaptive=request.choice("NEIGHBOURHOOD") == "adaptive",
            ),
            are_classes=are_classes,
            sited_by_eye={"eye": True, "plan": False}.get(request.choice("SITING")),
            count=count,
            threshold=threshold,
            least_probability=request.read("Double", "ANOMALY_PROBABILITY"),
            metres_per_unit=metres_per_unit(frame.working),
            with_image="IMAGE" in outputs.destinations,
            with_targets="ANOMALIES" in outputs.destinations,
            seed=request.read("Int", "SEED"),
            report=outputs.report(),
        )
        result = job.run(spec)
        rasters.write(threshold=f"{result.threshold:.6g}")
        if result.image is not None:
            grid, crs = (image.grid, image.frame.working) if image else (plan.grid, frame.working)
            copies = tuple(f"Image {number + 1}" for number in range(len(result.image)))
            RasterOutput(request, job, outputs, Layout.of(grid, copies), crs).write_file(
                outputs.destinations["IMAGE"],
                result.image,
                Map("image", f"{name}, training image", "grade"),
            )
        if result.targets:
            title, crs = f"{name}, anomalies", frame.working
            write_targets(request, outputs, "ANOMALIES", title, result.targets, plan.grid, crs)
        return {}
