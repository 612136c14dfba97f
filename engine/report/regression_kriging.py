"""The report of orefield:regressionkriging."""

from ..grid import Grid
from ..mapping.evidence import Evidence
from ..model_names import MODELS
from ..samples import ReportRequest, Samples
from . import map_figures, validation_figures
from .page import write_page


def write_report(request: ReportRequest, samples: Samples, grid: Grid, evidence: Evidence) -> None:
    name, unit = samples.name, samples.length_unit
    has_parts = evidence.fitted.model.trend or evidence.fitted.model.variogram_fit
    write_page(
        request,
        "regression_kriging.html",
        samples=samples,
        grid=grid,
        evidence=evidence,
        fitted=evidence.fitted,
        model_label=MODELS[evidence.fitted.settings.model],
        estimate=map_figures.estimate(evidence, grid, name),
        details=map_figures.details(evidence, grid),
        cross_validation=validation_figures.cross_validation(evidence, name, unit),
        model_parts=has_parts and validation_figures.model_parts(evidence, unit),
    )
