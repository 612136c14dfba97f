from typing import Any

from ...engine.runtime import limits
from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs
from ...provider.write.styles import Outlined
from ...provider.write.vectors import VectorOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "plansamples", "Plan samples", "Target", "surveys.plan_samples"
    SUMMARY = "Sites the next samples where they will best outline the anomalous ground."
    HELP = """Chooses sites for the next samples, one by one. Each goes where it would settle the
    most doubt about which ground is above the threshold, given the sites before it. So they go to
    the edges of anomalies and into wide gaps, and not to ground that is plainly high or low.

    <b>If the money runs short,</b> take the sites in the order of their rank. The report shows
    how much each further one adds."""

    def declare(self) -> list[Any]:
        return [
            *parameters.samples(),
            explained(
                parameters.whole_number(
                    "COUNT", "Number of new samples", 50, 1, limits.MAX_PLANNED
                ),
                "As many as the budget allows.",
            ),
            explained(
                parameters.optional_number("THRESHOLD", "Threshold of an anomaly"),
                "By default, the samples' 90th percentile.",
            ),
            explained(parameters.polygons("ACCESS", "Accessible ground"), "Sites lie only in it."),
            explained(
                parameters.optional_number("MIN_SPACING", "Least spacing", least=0),
                "From each other and from the samples, in the same unit as the cell size.",
            ),
            *parameters.grid(),
            parameters.table(
                "OUTPUT", "Planned sites", "In order of worth.", required=True, kind="VectorPoint"
            ),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.surveys import PlanSpec
        from ...provider.read.area import AreaPlan
        from ...provider.read.polygons import Polygons
        from ...provider.read.samples import read_samples
        from ...provider.read.table import Table

        samples, frame = read_samples(request)
        plan, access = AreaPlan(request, samples.coordinates, frame), None
        if request.is_given("ACCESS"):
            access = plan.within(Polygons(request, Table(request, "ACCESS"), frame), job)
        spec = PlanSpec(
            samples=samples,
            area=plan.area(job),
            access=access,
            count=request.read("Int", "COUNT"),
            threshold=request.optional("Double", "THRESHOLD"),
            spacing=request.optional("Double", "MIN_SPACING") or 0.0,
            report=outputs.report(),
        )
        sites, columns = job.run(spec)
        written = VectorOutput(request, outputs).points("OUTPUT", sites, frame.working, columns)
        outputs.present(written, f"{samples.name}, planned sites", Outlined("rank"))
        return {}
