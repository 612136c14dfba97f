"""The report of orefield:regressionkriging."""

from ..grid import Grid
from ..mapping.diagnostics import MapDiagnostics
from ..mapping.model_names import MODELS
from ..samples import ReportRequest, Samples
from . import map_figures, validation_figures
from .page import write_page


def write_report(
    request: ReportRequest, samples: Samples, grid: Grid, diagnostics: MapDiagnostics
) -> None:
    name, unit = samples.name, samples.length_unit
    has_parts = diagnostics.fitted.model.trend or diagnostics.fitted.model.variogram_fit
    write_page(
        request,
        "regression_kriging.html",
        samples=samples,
        grid=grid,
        diagnostics=diagnostics,
        fitted=diagnostics.fitted,
        model_label=MODELS[diagnostics.fitted.settings.model],
        estimate=map_figures.estimate(diagnostics, grid, name),
        details=map_figures.details(diagnostics, grid),
        cross_validation=validation_figures.cross_validation(diagnostics, name, unit),
        model_parts=has_parts and validation_figures.model_parts(diagnostics, unit),
    )
