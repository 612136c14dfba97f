"""The report of orefield:grademodel."""

from ...geochemistry.exploration import FEWEST_TO_TEST, by_group
from ...grades.check_estimates import CheckEstimator
from ...grades.diagnostics import GradeDiagnostics
from ...grades.grade_model import FittedGradeModel, GradeModel
from ...resources.solids.meshing import domain_solids
from ...samples import ReportRequest
from ..page import write_page
from . import block_figures, grade_figures
from .scene import grade_shells, scene

_NODES_OF_SOLIDS = 150_000


def write_report(request: ReportRequest, model: GradeModel, diagnostics: GradeDiagnostics) -> None:
    samples, fitted, validation = diagnostics.samples, diagnostics.fitted, diagnostics.validation
    classifiers = fitted.tuned.domains if isinstance(fitted.tuned.domains, list) else []
    searches = [
        (field.name, model.objective.capitalize(), search)
        for field, search in zip(samples.fields, classifiers, strict=False)
    ]
    searches += [(samples.name, "R²", search) for search, _ in fitted.tuned.grades[:1]]
    resource, solids = diagnostics.resource, model.solids.solids if model.solids else []
    if model.protocol.shaped and resource.geology.samples.fields and not solids:
        solids = domain_solids(resource.realisations.geometry, resource.footprint, _NODES_OF_SOLIDS)
    shells = grade_shells(
        resource.footprint.grid, diagnostics.grades, samples.name, resource.cutoff
    )
    confusions = validation.held_out.confusions(fitted.domains)
    has_domains = "domain" in diagnostics.slices[0].maps
    write_page(
        request,
        "holes/grade_model.html",
        model=model,
        diagnostics=diagnostics,
        samples=samples,
        searches=searches,
        statement=diagnostics.statement,
        scene=scene(samples, solids, shells),
        classes=block_figures.slices(diagnostics, "class"),
        searched=_searched(fitted),
        groupings=[
            by_group(field, column, samples.values)
            for field, column in zip(samples.fields, samples.domains.T, strict=True)
        ],
        variograms=model.protocol.shaped and resource.realisations.variograms(),
        domain_swaths=diagnostics.domain_swaths and block_figures.domain_swaths(diagnostics),
        fewest_to_test=FEWEST_TO_TEST,
        confusions={
            "Held out": confusions,
            "Training": validation.training.confusions(fitted.domains),
        },
        grades=block_figures.slices(diagnostics, "grade"),
        domains=has_domains and block_figures.slices(diagnostics, "domain"),
        swaths=block_figures.swaths(diagnostics),
        scatters=grade_figures.scatters(
            [("Training", validation.training), ("Held out", validation.held_out)]
        ),
        matrices=confusions
        and grade_figures.confusion_matrices([(c.field, c) for c in confusions]),
        convergence=searches and grade_figures.convergence(searches),
    )


def _searched(fitted: FittedGradeModel) -> list[tuple[str, object]]:
    """Each domain's search and variogram, if the method has any."""
    if not isinstance(fitted.estimator, CheckEstimator):
        return []
    titles = fitted.domains.titles()
    return [(titles[n] or "All", each) for n, each in fitted.estimator.by_domain.items()]
