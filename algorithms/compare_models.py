from typing import Any

from qgis.core import QgsProcessingOutputString

from ..engine.mapping.model_names import MODELS
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.choices import choice
from ..provider.framework.job import Job
from ..provider.framework.parameters import advanced, table
from ..provider.framework.request import Request
from ..provider.write.outputs import Outputs
from ..provider.write.styles import Graded
from ..provider.write.vectors import VectorOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "comparemodels", "Compare models", "Map", "compare_models"
    SUMMARY = "Finds which model maps a field best, and whether its lead is real."
    HELP = """Tests six machine-learning models, each alone and with its residuals kriged, beside
    plain kriging, inverse distance and the Automatic blend. All face the same held-out samples,
    and are tuned without them. It takes a minute or two for a few hundred samples.

    The report opens with the verdict. Map the winner with <i>Regression kriging</i>; in the
    modeler, connect the best model to its Model.

    <b>If the lead may be luck,</b> as it often may, Automatic is a safe choice. <b>If no model
    beats the mean,</b> add covariates or sample more closely."""

    def declare(self) -> list[Any]:
        return [
            *parameters.samples(),
            *parameters.covariates(),
            *parameters.mapped_area(),
            parameters.protocol(),
            advanced(
                choice("MODELS", "Models", MODELS, several=True),
                "By default, all that the installed libraries and the covariates allow.",
            ),
            advanced(parameters.folds(), "Of the cross-validation."),
            parameters.patch_cell_size(),
            parameters.seed(),
            table("SCORES", "Scores", "A row per model, best first.", required=True),
            table("PREDICTIONS", "Held-out predictions", "The samples, with a field per model."),
            table("TESTS", "Paired tests", "The report's tests, as a table."),
            parameters.report(),
            QgsProcessingOutputString("BEST_MODEL", "Best model"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.maps import ComparisonSpec
        from ..provider.read.area import AreaPlan
        from ..provider.read.covariates import Covariates
        from ..provider.read.samples import read_samples

        samples, frame = read_samples(request)
        covariates = Covariates(request, samples.coordinates, frame)
        plan, models = AreaPlan(request, samples.coordinates, frame), request.choices("MODELS")
        spec = ComparisonSpec(
            samples=samples,
            area=plan.area(job),
            layers=covariates.on_grid(plan.grid, job),
            patches=covariates.patches(models or list(MODELS), plan.grid, job),
            models=models,
            protocol=request.choice("PROTOCOL"),
            folds=request.read("Int", "FOLDS"),
            seed=request.read("Int", "SEED"),
            report=outputs.report(),
        )
        result = job.run(spec)
        vectors = VectorOutput(request, outputs)
        vectors.table("SCORES", result.scores)
        vectors.table("TESTS", result.tests)
        columns = {"observed": samples.values, **result.predictions}
        written = vectors.points("PREDICTIONS", samples.coordinates, frame.working, columns)
        title = f"{samples.name}, held-out predictions"
        outputs.present(written, title, Graded.of("observed", samples.values))
        return {"BEST_MODEL": result.best}
