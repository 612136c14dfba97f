"""The report of orefield:grademodel."""

from ..exploration import FEWEST_TO_TEST, Grouping
from ..grades.evidence import GradeEvidence
from ..grades.grade_model import GradeModel
from ..samples import ReportRequest
from . import block_figures, grade_figures
from .page import write_page


def write_report(
    request: ReportRequest, model: GradeModel, evidence: GradeEvidence, groupings: list[Grouping]
) -> None:
    samples, fitted, validation = evidence.samples, evidence.fitted, evidence.validation
    searches = [
        (field.name, model.objective.capitalize(), search)
        for field, search in zip(samples.fields, fitted.tuned.classifiers, strict=False)
    ]
    searches.append((samples.name, "R²", fitted.tuned.regressor))
    confusions = validation.held_out.confusions(fitted.domains)
    has_domains = "domain" in evidence.slices[0].maps
    write_page(
        request,
        "grade_model.html",
        model=model,
        evidence=evidence,
        samples=samples,
        searches=searches,
        groupings=groupings,
        fewest_to_test=FEWEST_TO_TEST,
        confusions={
            "Held out": confusions,
            "Training": validation.training.confusions(fitted.domains),
        },
        grades=block_figures.slices(evidence, "grade"),
        domains=has_domains and block_figures.slices(evidence, "domain"),
        swaths=block_figures.swaths(evidence),
        scatters=grade_figures.scatters(
            [("Training", validation.training), ("Held out", validation.held_out)]
        ),
        matrices=confusions
        and grade_figures.confusion_matrices([(c.field, c) for c in confusions]),
        convergence=grade_figures.convergence(searches),
    )
