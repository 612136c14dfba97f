"""orefield:variogram"""

from ..contract.maps import VariogramSpec
from ..geostats.censoring import draw_censored
from ..geostats.sites import average_by_site, require_variation
from ..geostats.transforms import fit_transform
from ..geostats.variogram_fit import VariogramSettings, fit_variogram
from ..runtime.limits import MIN_VARIOGRAM_SAMPLES
from ..runtime.progress import REPORTING, Progress
from ..samples import merged_flags
from .notes import note_repeats


def run(spec: VariogramSpec, progress: Progress) -> str:
    samples = spec.samples
    progress.stage("Fitting the variogram", 0, 0.6)
    sites, values = average_by_site(samples.coordinates, samples.values)
    sites.require(MIN_VARIOGRAM_SAMPLES, "fitting a variogram")
    require_variation(values)
    note_repeats(len(samples.values), len(sites), progress)
    flags = merged_flags(samples.censored, sites.of_sample)
    values = draw_censored(sites.coordinates, values, flags)[0]
    scale = fit_transform(spec.transform, sites.coordinates, values)
    name, values = scale.describe(samples.name), scale.forward(values)
    settings = VariogramSettings(
        spec.shape, spec.anisotropy, spec.lags, spec.max_distance, spec.azimuth
    )
    fit = fit_variogram(sites.coordinates, values, settings, spec.linear_drift)
    progress.note(f"Fitted variogram of {name}: {fit.variogram}")
    if spec.report:
        progress.stage(REPORTING, 0.6, 1)
        from ..report.variogram import write_report  # matplotlib is slow to load

        subject = f"{name}, less a linear drift" if spec.linear_drift else name
        write_report(spec.report, samples, subject, len(sites), fit)
    return str(fit.variogram)
