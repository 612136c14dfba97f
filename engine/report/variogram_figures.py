"""Figures of an experimental variogram and its model."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..geostats.covariance import semivariances
from ..geostats.fitting.experimental import SECTOR_DEGREES, SECTORS, Lags
from ..geostats.variogram_fit import VariogramFit
from .figures import BLUE, GREY, ORANGE, PAGE_INCHES, embedded


def draw_omnidirectional(axes: Axes, fit: VariogramFit, unit: str | None) -> None:
    """Without a `unit` it has no labels, for a small panel."""
    if fit.variogram.is_isotropic:
        curves = {"Model": 0.0}
    else:
        along = fit.variogram.structures[0].azimuth
        curves = {f"Model, {a % 180:.0f}°": a for a in (along, along + 90)}
    _draw(axes, fit, fit.fitted_to.omnidirectional(), curves)
    if unit:
        axes.set(xlabel=f"Distance ({unit})", ylabel="Semivariance")
        axes.legend(loc="lower right")


@embedded
def overview(fit: VariogramFit, unit: str) -> Figure:
    figure = Figure((PAGE_INCHES, 3.9))
    draw_omnidirectional(figure.add_subplot(1, 2, 1, title="All directions"), fit, unit)

    axes = figure.add_subplot(1, 2, 2, projection="polar", title="Variogram map")
    axes.set(theta_zero_location="N", theta_direction=-1, yticks=[])
    experimental = fit.fitted_to
    angles = experimental.azimuths[0] + SECTOR_DEGREES * (np.arange(2 * SECTORS + 1) - 0.5)
    values = np.tile(experimental.semivariance_map(), 2)
    highest = float(np.nanpercentile(values, 95))
    axes.grid(False)
    mesh = axes.pcolormesh(np.radians(angles), experimental.edges, values, vmin=0, vmax=highest)
    axes.set_xticks(np.radians([0, 90, 180, 270]), ["N", "E", "S", "W"])
    figure.colorbar(mesh, ax=axes, shrink=0.8, extend="max", label="Semivariance")
    return figure


@embedded
def directions(fit: VariogramFit, unit: str) -> Figure:
    figure = Figure((PAGE_INCHES, 2.7))
    panels = figure.subplots(1, 4, sharex=True, sharey=True)
    sectors = range(0, SECTORS, SECTORS // 4)
    by_sector = [fit.fitted_to.directional(sector) for sector in sectors]
    for axes, sector, lags in zip(panels, sectors, by_sector, strict=True):
        azimuth = float(fit.fitted_to.azimuths[sector])
        _draw(axes, fit, lags, {"Model": azimuth})
        axes.set(title=f"Azimuth {azimuth:g}°", xlabel=f"Distance ({unit})")
        axes.locator_params(axis="x", nbins=3)
    highest = max(lags.semivariance.max(initial=fit.variance) for lags in by_sector)
    panels[0].set(ylabel="Semivariance", ylim=(0, 1.1 * highest))
    return figure


def _draw(axes: Axes, fit: VariogramFit, lags: Lags, curves: dict[str, float]) -> None:
    longest = fit.fitted_to.edges[-1]
    distances = np.linspace(longest / 1000, longest, 200)
    sizes = 5 + 20 * lags.pairs / lags.pairs.max(initial=1)
    label = "Pairs of normal scores, to scale" if fit.ranked else "Pairs of samples"
    axes.scatter(lags.distance, lags.semivariance, sizes, BLUE, label=label, zorder=3)
    for style, (label, azimuth) in zip(("-", "--"), curves.items(), strict=False):
        along = np.outer(distances, [np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))])
        axes.plot(distances, semivariances(fit.variogram, along), style, color=ORANGE, label=label)
    axes.axhline(fit.variance, color=GREY, linestyle=":", label="Variance")
    axes.set(xlim=(0, longest), ylim=(0, None))
