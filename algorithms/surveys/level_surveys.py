from typing import Any

from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs
from ...provider.write.styles import Dots
from ...provider.write.vectors import VectorOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "levelsurveys", "Level surveys", "Explore", "surveys.level_surveys"
    SUMMARY = "Removes the steps between surveys or laboratories, and leaves real trends."
    HELP = """Two surveys seldom report the same value for the same ground. This measures the step
    in each element where the surveys meet or overlap, and removes it by one factor for each
    survey. A step that the data can't tell from none is left, and so is a real regional trend.

    <b>If the border between two surveys follows a geological contact,</b> the step there may be
    real. Look at the maps in the report before you use the levelled values."""

    def declare(self) -> list[Any]:
        layer, *rest = parameters.elements()
        return [
            layer,
            explained(
                parameters.field("SURVEY_FIELD", "Survey field", optional=False),
                "It names each sample's survey, campaign or laboratory.",
            ),
            explained(
                parameters.text("REFERENCE", "Reference survey"),
                "The one whose values stay as they are. By default, the largest.",
            ),
            *rest,
            parameters.table(
                "OUTPUT",
                "Levelled samples",
                "The input's rows in order, with each element levelled under its own name.",
                required=True,
                kind="VectorPoint",
            ),
            parameters.table("STEPS", "Steps", "Each step, its standard error and its factor."),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.surveys import LevellingSpec
        from ...provider.read.elements import read_elements
        from ...provider.write.surveys import write_survey

        survey = read_elements(request, [request.read("String", "SURVEY_FIELD")])
        reference = request.read("String", "REFERENCE")
        levelled, steps = job.run(LevellingSpec(survey.samples, reference, outputs.report()))
        written = write_survey(request, outputs, "OUTPUT", survey, levelled.variables)
        outputs.present(written, "Levelled samples", Dots.of(levelled.name, levelled.values))
        VectorOutput(request, outputs).table("STEPS", steps)
        return {}
