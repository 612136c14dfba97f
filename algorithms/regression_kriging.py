from typing import Any

import numpy as np
from qgis.core import QgsProcessingOutputNumber

from ..engine.mapping.model_names import MODELS
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.choices import choice
from ..provider.framework.job import Job
from ..provider.framework.parameters import advanced, explained, raster
from ..provider.framework.request import Request
from ..provider.write.outputs import Outputs
from ..provider.write.rasters import Map, RasterOutput

_RECORDED = ("rmse", "r2", "threshold")


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "regressionkriging", "Regression kriging", "Map", "regression_kriging"
    SUMMARY = "Maps a field from samples and covariates, with 90% bounds and a tested error."
    HELP = """Maps a field from the samples and from whatever else is known of the ground:
    geophysics, terrain, lithology. A random forest learns what those say, kriging adds what nearby
    samples say, and the Automatic model blends the two as the data supports.

    RMSE and R² come from samples that the model never saw, held out as far from the rest as the
    map's cells are. The bounds and the probability are for a single new sample.

    <b>If R² is near zero,</b> read the report, as one extreme assay can cause that in a good map.
    If the ranks don't correlate either, add covariates or sample more closely. Outside the area of
    applicability the ground is unlike any sample, and the error may be larger than stated."""

    def declare(self) -> list[Any]:
        return [
            *parameters.samples(),
            explained(
                parameters.field("HELPER_FIELDS", "Helper elements", several=True),
                "Others that were assayed where this one wasn't. They estimate it there first.",
            ),
            *parameters.covariates(),
            *parameters.grid(),
            explained(
                parameters.optional_number("THRESHOLD", "Threshold to exceed"),
                "For the probability map. By default, the samples' 90th percentile.",
            ),
            advanced(
                choice("MODEL", "Model", MODELS),
                "Automatic is a blend that suits most surveys. Compare models finds the best.",
            ),
            parameters.protocol(),
            advanced(parameters.folds(), "Of the cross-validation. Fewer are quicker."),
            parameters.patch_cell_size(),
            parameters.seed(),
            raster("OUTPUT", "Estimate", "In the field's own unit."),
            *parameters.bounds(by_default=True),
            raster("EXCEEDANCE", "Probability of exceeding the threshold", "From 0 to 1."),
            raster("TREND", "Trend", "What the learner alone predicts."),
            raster("RESIDUAL", "Residual", "The estimate less the trend: what kriging adds."),
            raster("APPLICABILITY", "Area of applicability", "1 where the stated error holds."),
            parameters.table(
                "FILLED",
                "Samples with the gaps filled",
                "The input's rows, with an estimate and its bounds where the field had no value.",
                kind="VectorPoint",
            ),
            parameters.report(),
            QgsProcessingOutputNumber("RMSE", "Cross-validated RMSE"),
            QgsProcessingOutputNumber("R2", "Cross-validated R²"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.maps import RegressionKrigingSpec
        from ..provider.read.area import AreaPlan
        from ..provider.read.covariates import Covariates
        from ..provider.read.elements import read_elements
        from ..provider.read.samples import read_samples
        from ..provider.write.surveys import write_filled

        fills, survey = "FILLED" in outputs.destinations, None
        if fills or request.is_given("HELPER_FIELDS"):
            whole = read_elements(request, further="HELPER_FIELDS")
            samples, frame = (survey := whole.placed()).samples, whole.frame
        else:
            samples, frame = read_samples(request)
        is_used = np.any([~np.isnan(each.values) for each in samples.variables], axis=0)
        covariates = Covariates(request, samples.coordinates, frame)
        plan = AreaPlan(request, samples.coordinates[is_used], frame, covariates.template())
        name, threshold = samples.name, request.optional("Double", "THRESHOLD")
        model = request.choice("MODEL")
        level = "its 90th percentile" if threshold is None else f"{threshold:g}"
        maps = {
            "OUTPUT": Map("estimate", f"{name}, estimate", "grade"),
            "LOWER": Map("lower", f"{name}, lower bound", "grade", comparable=True),
            "UPPER": Map("upper", f"{name}, upper bound", "grade", comparable=True),
            "EXCEEDANCE": Map("exceedance", f"{name}, probability above {level}", "probability"),
            "TREND": Map("trend", f"{name}, trend", "grade", comparable=True),
            "RESIDUAL": Map("residual", f"{name}, residual", "residual"),
            "APPLICABILITY": Map("applicability", f"{name}, area of applicability", "inside"),
        }
        rasters = RasterOutput.on_grid(request, job, outputs, plan.grid, frame.working)
        spec = RegressionKrigingSpec(
            samples=samples,
            outputs=rasters.plan(maps, len(covariates)),
            area=plan.area(job),
            layers=covariates.on_grid(plan.grid, job),
            patches=covariates.patches([model], plan.grid, job),
            model=model,
            protocol=request.choice("PROTOCOL"),
            folds=request.read("Int", "FOLDS"),
            threshold=threshold,
            fills=fills,
            seed=request.read("Int", "SEED"),
            report=outputs.report(),
        )
        result = job.run(spec)
        rasters.write((), **{key: f"{getattr(result, key):.6g}" for key in _RECORDED})
        if survey and result.filled is not None:
            write_filled(request, outputs, whole, result.filled)
        return {"RMSE": result.rmse, "R2": result.r2}
