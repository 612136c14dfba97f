"""The report of orefield:variogram."""

from ..geostats.variogram_fit import VariogramFit
from ..samples import ReportRequest, Samples
from . import variogram_figures
from .page import write_page


def write_report(
    request: ReportRequest, samples: Samples, subject: str, places: int, fit: VariogramFit
) -> None:
    """`subject` names what the variogram is of, such as the logarithm of the field."""
    write_page(
        request,
        "variogram.html",
        samples=samples,
        subject=subject,
        places=places,
        fit=fit,
        lags=list(zip(*fit.experimental.omnidirectional(), strict=True)),
        overview=variogram_figures.overview(fit, samples.length_unit),
        directions=variogram_figures.directions(fit, samples.length_unit),
    )
