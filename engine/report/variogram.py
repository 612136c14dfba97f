"""The report of orefield:variogram."""

from ..geostats.variogram_fit import VariogramFit
from ..samples import ReportRequest, Samples
from . import variogram_figures
from .page import write_page


def write_report(request: ReportRequest, samples: Samples, fit: VariogramFit) -> None:
    write_page(
        request,
        "variogram.html",
        samples=samples,
        fit=fit,
        lags=list(zip(*fit.experimental.omnidirectional(), strict=True)),
        overview=variogram_figures.overview(fit, samples.length_unit),
        directions=variogram_figures.directions(fit, samples.length_unit),
    )
