from typing import Any

from ..engine.runtime import limits
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.job import Job
from ..provider.framework.request import Request
from ..provider.read import simulation
from ..provider.write.outputs import Outputs
from ..provider.write.vectors import VectorOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "validatesimulation", "Validate simulation", "Simulate"
    JOB = "validate_simulation"
    SUMMARY = "Tests the simulation at held-out samples, beside kriging and plain direct sampling."
    HELP = """Holds out a fifth of the samples, and simulates from the rest: by plain direct
    sampling, with each of KD-ADS's two modules, and with both. It takes four times as long as
    <i>Simulate (KD-ADS)</i>.

    The realisations' mean should correlate with the held-out samples about as well as kriging does,
    and their bounds should hold about 90% of them.

    <b>If the bounds hold far fewer,</b> the training image is too smooth for the samples. Leave it
    out, to have one built. <b>If the scores jump with the seed,</b> add repeats."""

    def declare(self) -> list[Any]:
        return [
            *parameters.samples(),
            simulation.training_image(),
            *parameters.covariates(classes_advanced=True),
            *parameters.grid(),
            simulation.realisations(),
            parameters.repeats("Each holds out another fifth, which steadies the scores."),
            *simulation.sampling(),
            parameters.table("SCORES", "Scores", "A row per variant, and one for kriging.", True),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.simulation import ValidationSpec
        from ..provider.read.area import AreaPlan
        from ..provider.read.covariates import Covariates
        from ..provider.read.samples import read_samples

        (samples, frame), image = read_samples(request), simulation.read_image(request)
        covariates = Covariates(request, samples.coordinates, frame)
        plan = AreaPlan(request, samples.coordinates, frame, covariates.template())
        limits.require_simulable(plan.grid.rows * plan.grid.columns)
        spec = ValidationSpec(
            samples=samples,
            image=image.values if image else None,
            area=plan.area(job),
            layers=covariates.on_grid(plan.grid, job),
            settings=simulation.read_settings(request, bool(image), are_classes=False),
            count=request.read("Int", "REALISATIONS"),
            repeats=request.read("Int", "REPEATS"),
            seed=request.read("Int", "SEED"),
            report=outputs.report(),
        )
        rows = job.run(spec)
        VectorOutput(request, outputs).table("SCORES", rows)
        return {}
