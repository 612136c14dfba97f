from dataclasses import replace
from typing import Any

from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs
from ...provider.write.styles import Dots


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "associations", "Element associations", "Explore"
    JOB = "surveys.associations"
    SUMMARY = "Finds which elements go together, and scores multi-element anomalies."
    HELP = """Finds which elements go together, and adds fields that you can map. The components
    <i>pc1</i>, <i>pc2</i> and so on each contrast one group of elements with another. The field
    <i>cluster</i> groups samples of like chemistry. The field <i>anomaly</i> says how unlike its
    background a sample is in all elements together, and <i>enriched</i> names those that are high.

    <b>If the anomalies merely outline one rock,</b> give the lithology, so that each sample is
    judged against its own rock. Level your surveys first, for the same reason."""

    def declare(self) -> list[Any]:
        layer, fields, *rest = parameters.elements()
        return [
            layer,
            fields,
            explained(
                parameters.field("GROUP_FIELD", "Background field"),
                "Each sample's rock or soil type. Or give a geological map as the lithology.",
            ),
            *parameters.covariates()[2:],
            *rest,
            parameters.seed(),
            parameters.table(
                "OUTPUT",
                "Samples with associations",
                "The input's rows in order, with the new fields.",
                required=True,
                kind="Vector",
            ),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.surveys import AssociationsSpec
        from ...provider.read.covariates import Covariates
        from ...provider.read.elements import read_elements
        from ...provider.write.surveys import write_survey

        group = request.items("GROUP_FIELD")
        samples = (survey := read_elements(request, group, need_places=False)).samples
        if request.is_given("LITHOLOGY") and not group:
            [(rock, codes)] = Covariates(request, samples.coordinates, survey.frame).at_samples()
            samples = replace(samples, domains=codes[:, None], fields=(rock,))
        columns = job.run(AssociationsSpec(samples, request.read("Int", "SEED"), outputs.report()))
        written = write_survey(request, outputs, "OUTPUT", survey, added=columns)
        outputs.present(written, "Multi-element anomaly", Dots.of("anomaly", columns["anomaly"]))
        return {}
