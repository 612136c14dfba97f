"""The report of orefield:grademodel."""

from ...geochemistry.exploration import FEWEST_TO_TEST, by_group
from ...grades.diagnostics import GradeDiagnostics
from ...grades.grade_model import GradeModel
from ...resources.statement import Statement
from ...samples import ReportRequest
from ..page import write_page
from . import block_figures, grade_figures


def write_report(
    request: ReportRequest, model: GradeModel, diagnostics: GradeDiagnostics, statement: Statement
) -> None:
    samples, fitted, validation = diagnostics.samples, diagnostics.fitted, diagnostics.validation
    classifiers = fitted.tuned.domains if isinstance(fitted.tuned.domains, list) else []
    searches = [
        (field.name, model.objective.capitalize(), search)
        for field, search in zip(samples.fields, classifiers, strict=False)
    ]
    searches.append((samples.name, "R²", fitted.tuned.grades[0][0]))
    confusions = validation.held_out.confusions(fitted.domains)
    has_domains = "domain" in diagnostics.slices[0].maps
    write_page(
        request,
        "holes/grade_model.html",
        model=model,
        diagnostics=diagnostics,
        samples=samples,
        searches=searches,
        statement=statement,
        groupings=[
            by_group(field, column, samples.values)
            for field, column in zip(samples.fields, samples.domains.T, strict=True)
        ],
        variograms=diagnostics.realisations and diagnostics.realisations.variograms(),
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
        convergence=grade_figures.convergence(searches),
    )
