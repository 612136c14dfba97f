from __future__ import annotations

from typing import Any

import numpy as np

from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import table
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs
from ...provider.write.styles import Graded
from ...provider.write.vectors import VectorOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "comparegrademodels", "Compare grade models", "Drill holes"
    JOB = "holes.compare_grade_models"
    SUMMARY = "Shows whether geological domains improve the grade model, and by how much."
    HELP = """Tests the grade model on coordinates alone (case A), with each domain field (B, C) and
    with all of them (D), beside support vector machines, 3D kriging and inverse distance. All
    predict the same held-out holes, without seeing their logs.

    The ceiling does see those logs. No block model can reach it, but it shows what better domain
    modelling would be worth.

    <b>If D is no better than A,</b> the domains don't control the grade, or can't be followed
    from hole to hole. Try other fields, or merge classes."""

    def declare(self) -> list[Any]:
        return [
            *parameters.composites(),
            *parameters.grade_fitting(),
            parameters.repeats("Each holds the holes out anew, which steadies the scores."),
            table("SCORES", "Scores", "A row per model, best first.", required=True),
            table("PREDICTIONS", "Held-out predictions", "The composites, with a field per model."),
            table("TESTS", "Paired tests", "The report's tests, as a table."),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.grades import GradeComparisonSpec
        from ...provider.read.holes.hole_samples import read_hole_samples

        samples, frame, hole_names = read_hole_samples(request)
        spec = GradeComparisonSpec(
            samples=samples,
            protocol=request.choice("PROTOCOL"),
            objective=request.choice("OBJECTIVE"),
            cap=request.optional("Double", "CAP"),
            repeats=request.read("Int", "REPEATS"),
            seed=request.read("Int", "SEED"),
            report=outputs.report(),
        )
        result = job.run(spec)
        vectors, held_out = VectorOutput(request, outputs), samples.subset(result.held_out)
        vectors.table("SCORES", result.scores)
        vectors.table("TESTS", result.tests)
        columns = {"hole_id": np.array(hole_names)[held_out.holes], "observed": held_out.values}
        written = vectors.points(
            "PREDICTIONS", held_out.coordinates, frame.working, columns | result.predictions
        )
        title = f"{samples.name}, held-out predictions"
        outputs.present(written, title, Graded.of("observed", held_out.values))
        return {}
