from typing import Any

from qgis.core import QgsProcessingOutputNumber, QgsProcessingOutputString

from ..engine.errors import InputError
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.job import Job
from ..provider.framework.request import Request
from ..provider.write.outputs import Outputs


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "explore", "Explore a field", "Explore", "explore"
    SUMMARY = "Reports a field's statistics: alone, against covariates, and by group."
    HELP = """Start here. It reports a field's statistics, histogram, probability plot, variogram
    and declustered mean, its rank correlation with each covariate, and box plots and tests by
    group. A table without coordinates gets all that needs none. Composites also get statistics,
    a suggested cap and contact plots for each domain.

    <b>If the declustered mean is well below the plain one,</b> sampling has chased the highs, and
    the plain mean overstates the area. <b>If the probability plot has a flat step,</b> many assays
    sit at a detection limit."""

    def declare(self) -> list[Any]:
        groups = parameters.field("GROUP_FIELDS", "Group by")
        groups.setAllowMultiple(True)
        return [
            *parameters.samples(),
            parameters.explained(groups, "Fields of classes, such as rock type or survey."),
            parameters.code_groups(),
            *parameters.covariates(),
            parameters.report(required=True),
            QgsProcessingOutputNumber("MEAN", "Mean"),
            QgsProcessingOutputNumber("DECLUSTERED_MEAN", "Declustered mean"),
            QgsProcessingOutputString("CAPS", "Suggested caps of domains"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.maps import ExploreSpec
        from ..provider.read.covariates import Covariates
        from ..provider.read.hole_samples import read_if_composites
        from ..provider.read.samples import read_groups

        group_fields = request.optional("Strings", "GROUP_FIELDS") or []
        (samples, groups, holes), frame = read_groups(request, group_fields)
        columns = groups + Covariates(request, samples.coordinates, frame).at_samples()
        composites = None
        try:
            composites = read_if_composites(request, "GROUP_FIELDS", guesses=True)
        except InputError as reason:
            request.warn(f"The samples are not looked at by domain. {reason}")
        spec = ExploreSpec(
            samples=samples,
            columns=columns,
            from_holes=bool(holes),
            composites=composites,
            report=outputs.report(),
        )
        result = job.run(spec)
        return {"MEAN": result.plain, "DECLUSTERED_MEAN": result.declustered, "CAPS": result.caps}
