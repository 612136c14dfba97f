from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingOutputString

from ..engine.errors import InputError
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.job import Job
from ..provider.framework.request import Request
from ..provider.write.outputs import Outputs
from ..provider.write.styles import Dots


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "explore", "Explore a survey", "Explore", "explore"
    SUMMARY = "Tabulates every element, or looks closely at one field."
    HELP = """Start here. With no field chosen, it makes one table of every element, with its
    censoring, its percentiles, the usual anomaly thresholds and any step between surveys.

    Choose a field to see its histogram, probability plot, variogram and declustered mean, its
    rank correlation with each covariate, and box plots by group. Composites also get statistics,
    a suggested cap and contact plots for each domain.

    <b>If the declustered mean is well below the plain one,</b> sampling has chased the highs, and
    the plain mean overstates the area. <b>If the probability plot has a flat step,</b> many assays
    sit at a detection limit."""

    def declare(self) -> list[Any]:
        groups = parameters.field("GROUP_FIELDS", "Group by")
        groups.setAllowMultiple(True)
        return [
            *parameters.elements(with_field=True),
            parameters.explained(groups, "Fields of classes, such as rock type or survey."),
            parameters.code_groups(),
            *parameters.covariates(),
            parameters.report(required=True),
            parameters.table(
                "DOTS",
                "Dot map",
                "The samples, with each element's percentile class, and styled by the first.",
                kind="VectorAnyGeometry",
            ),
            QgsProcessingOutputNumber("MEAN", "Mean"),
            QgsProcessingOutputNumber("DECLUSTERED_MEAN", "Declustered mean"),
            QgsProcessingOutputString("CAPS", "Suggested caps of domains"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.maps import ExploreSpec
        from ..provider.read.covariates import Covariates
        from ..provider.read.elements import read_elements, survey_field
        from ..provider.read.holes.hole_samples import read_if_composites
        from ..provider.read.samples import read_groups
        from ..provider.read.table import Table
        from ..provider.write.surveys import write_survey

        group_fields = request.optional("Strings", "GROUP_FIELDS") or []
        survey, samples, columns, holes, composites = None, None, [], "", None
        has_field = request.is_given("FIELD")
        if request.is_given("FIELDS") or "DOTS" in outputs.destinations or not has_field:
            table = Table(request, "INPUT")
            named = survey_field(group_fields) or survey_field(table.names)
            survey = read_elements(request, [named] * bool(named), need_places=False, table=table)
        if has_field:
            (samples, groups, holes), frame = read_groups(request, group_fields)
            columns = groups + Covariates(request, samples.coordinates, frame).at_samples()
            try:
                composites = read_if_composites(request, "GROUP_FIELDS", guesses=True)
            except InputError as reason:
                request.warn(f"The samples are not looked at by domain. {reason}")
        spec = ExploreSpec(
            samples=samples,
            elements=survey.samples if survey else None,
            columns=columns,
            from_holes=bool(holes),
            composites=composites,
            report=outputs.report(),
        )
        result = job.run(spec)
        if survey and "DOTS" in outputs.destinations:
            own = survey.samples
            written = write_survey(request, outputs, "DOTS", survey, own.variables, result.classes)
            outputs.present(written, f"{own.name}, dot map", Dots.of(own.name, own.values))
        return {"MEAN": result.plain, "DECLUSTERED_MEAN": result.declustered, "CAPS": result.caps}
