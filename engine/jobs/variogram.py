"""orefield:variogram"""

from ..contract.maps import VariogramSpec
from ..errors import InputError
from ..geostats.censoring import draw_censored
from ..geostats.sites import average_by_site, find_sites, require_variation
from ..geostats.transforms import fit_transform
from ..geostats.variogram_fit import VariogramSettings, fit_variogram
from ..runtime.limits import MIN_VARIOGRAM_SAMPLES
from ..runtime.progress import REPORTING, Progress
from ..samples import merged_flags
from .notes import note_repeats

_MOST_DRAWN = 12


def run(spec: VariogramSpec, progress: Progress) -> str:
    samples = spec.samples
    progress.stage("Fitting the variogram", 0, 0.6)
    if len(samples.holes):
        return _of_holes(spec, progress)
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


def _of_holes(spec: VariogramSpec, progress: Progress) -> str:
    from ..grades.first_look import FirstLook, variograms_as_text

    if spec.shape or spec.anisotropy is False or spec.linear_drift or spec.transform != "none":
        progress.warn("Composites take no transform, drift, shape or anisotropy: all are fitted.")
    find_sites(spec.samples.coordinates).require(MIN_VARIOGRAM_SAMPLES, "fitting a variogram")
    require_variation(spec.samples.values)
    domains = FirstLook(spec.samples).variograms(
        spec.lags, spec.max_distance, _MOST_DRAWN * bool(spec.report)
    )
    if not domains:
        raise InputError("The grade is constant within each domain, so it has no variogram.")
    progress.note(text := variograms_as_text(domains))
    if spec.report:
        progress.stage(REPORTING, 0.6, 1)
        from ..report.holes.first_look import write_variograms

        write_variograms(spec.report, spec.samples, domains)
    return text
