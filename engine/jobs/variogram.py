"""orefield:variogram"""

from ..geostats.censoring import draw_censored
from ..geostats.sites import average_by_site, require_variation
from ..geostats.transforms import fit_transform
from ..geostats.variogram_fit import VariogramSettings, fit_variogram
from ..runtime.limits import MIN_VARIOGRAM_SAMPLES
from ..runtime.progress import REPORTING, Progress
from ..samples import ReportRequest, Samples, merged_flags
from .notes import note_repeats


def run(
    samples: Samples,
    settings: dict,
    linear_drift: bool,
    transform: str,
    report: ReportRequest | None,
    progress: Progress,
) -> str:
    """Return the fitted variogram as text. `settings` are those of `VariogramSettings`."""
    progress.stage("Fitting the variogram", 0, 0.6)
    sites, values = average_by_site(samples.coordinates, samples.values)
    sites.require(MIN_VARIOGRAM_SAMPLES, "fitting a variogram")
    require_variation(values)
    note_repeats(len(samples.values), len(sites), progress)
    values = draw_censored(
        sites.coordinates, values, merged_flags(samples.censored, sites.of_sample)
    )[0]
    scale = fit_transform(transform, sites.coordinates, values)
    name, values = scale.describe(samples.name), scale.forward(values)
    fit = fit_variogram(sites.coordinates, values, VariogramSettings(**settings), linear_drift)
    progress.note(f"Fitted variogram of {name}: {fit.variogram}")
    if report:
        progress.stage(REPORTING, 0.6, 1)
        from ..report.variogram import write_report  # matplotlib is slow to load

        subject = f"{name}, less a linear drift" if linear_drift else name
        write_report(report, samples, subject, len(sites), fit)
    return str(fit.variogram)
