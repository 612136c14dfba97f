"""The figures of composites: probability plots, contact plots, and variograms by domain."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...geostats.covariance import semivariances
from ...geostats.fitting.experimental import Lags
from ...geostats.variogram import Structure
from ...grades.first_look import Contact, DomainGrades, DomainLags, variograms_as_text
from ...samples import ReportRequest, Samples
from ..figures import BLUE, GREY, INK, ORANGE, PAGE_INCHES, draw_probabilities, embedded, short
from ..page import write_page

MOST_PLOTTED = 9
_AXES = ("Long axis", "Middle axis", "Short axis")
_AXIS_COLOURS = (ORANGE, BLUE, "#3c9d5b")


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    rows, columns = math.ceil(count / 3), min(max(count, 2), 3)
    figure = Figure((PAGE_INCHES, 2.7 * rows))
    return figure, [figure.add_subplot(rows, columns, n + 1) for n in range(count)]


@embedded
def probability_plots(domains: Sequence[DomainGrades], name: str) -> Figure:
    figure, panels = _panels(len(domains))
    for axes, domain in zip(panels, domains, strict=True):
        is_log = domain.values.min() >= 0
        draw_probabilities(axes, domain.values, "log" if is_log else "linear")
        if domain.capped:
            axes.axhline(domain.cap, color=ORANGE, linewidth=1)
        axes.set(title=short(domain.name or "All"), ylabel=short(name))
    return figure


@embedded
def contact_plots(contacts: Sequence[Contact], name: str) -> Figure:
    figure, panels = _panels(len(contacts))
    for axes, contact in zip(panels, contacts, strict=True):
        for side, title, colour in zip(
            ("left", "right"), contact.names, (BLUE, ORANGE), strict=True
        ):
            own = (contact.distances < 0) == (side == "left")
            axes.plot(contact.distances[own], contact.means[own], "o-", color=colour, markersize=3)
            style: dict[str, Any] = {"loc": side, "color": colour, "fontsize": 8}
            axes.set_title(short(title, 24), **style)
        axes.axvline(0, color=GREY)
        kind = "soft" if contact.is_soft else "hard"
        axes.set(xlabel=f"{contact.crossings:,} crossings: {kind}", ylabel=short(name))
        axes.set_ylim(bottom=float(contact.means.min(initial=0)))
    return figure


@embedded
def domain_variogram(domain: DomainLags, unit: str) -> Figure:
    figure, variogram = Figure((PAGE_INCHES, 5)), domain.variogram
    panels = figure.subplot_mosaic("dab;cee", per_subplot_kw={"e": {"projection": "3d"}})
    lags, offsets = domain.down_holes
    _draw_lags(panels["d"], lags, INK, "Down the holes", unit, variogram.sill)
    fitted = [semivariances(variogram, some).mean() for some in offsets]
    panels["d"].plot(
        [0, *lags.distance], np.append(variogram.nugget, fitted), color=INK, linewidth=1
    )
    ellipsoid = variogram.structures[-1]
    radii = np.linalg.inv(ellipsoid.to_unit_range()).T
    for key, lags, radius, title, colour in zip(
        "abc", domain.along_axes, radii, _AXES, _AXIS_COLOURS, strict=True
    ):
        east, north, up = direction = radius / np.linalg.norm(radius) * (-1 if radius[2] > 0 else 1)
        dip, azimuth = np.degrees([abs(math.asin(up)), math.atan2(east, north)])
        angles = f"{dip:.0f}° to {azimuth % 360:03.0f}°"
        _draw_lags(panels[key], lags, colour, f"{title}, {angles}", unit, variogram.sill)
        distances = np.linspace(1e-4, 1, 100) * (
            lags.distance.max(initial=0) or np.linalg.norm(radius)
        )
        panels[key].plot(
            distances, semivariances(variogram, np.outer(distances, direction)), color=colour
        )
    _draw_ellipsoid(panels["e"], ellipsoid)
    return figure


def _draw_lags(axes: Axes, lags: Lags, colour: str, title: str, unit: str, sill: float) -> None:
    sizes = 6 + 30 * lags.pairs / lags.pairs.max(initial=1)
    axes.scatter(lags.distance, lags.semivariance, sizes, colour, linewidths=0)
    axes.axhline(sill, color=GREY, linewidth=0.8, linestyle=":")
    axes.set(
        title=title,
        xlabel=f"Distance ({unit})",
        ylim=(0, max(1.15 * sill, 1.05 * lags.semivariance.max(initial=0))),
    )


def _draw_ellipsoid(axes: Any, ellipsoid: Structure) -> None:
    radii = np.linalg.inv(ellipsoid.to_unit_range()).T
    turn, tilt = np.meshgrid(np.linspace(0, 2 * np.pi, 25), np.linspace(0, np.pi, 13))
    sphere = np.stack([np.cos(turn) * np.sin(tilt), np.sin(turn) * np.sin(tilt), np.cos(tilt)], -1)
    axes.plot_wireframe(*np.moveaxis(sphere @ radii, -1, 0), color=GREY, linewidth=0.4)
    for radius, colour in zip(radii, _AXIS_COLOURS, strict=True):
        axes.plot(*np.array([-radius, radius]).T, color=colour, linewidth=2)
    reach = (-(longest := 0.8 * max(ellipsoid.ranges)), longest)
    axes.set(xlim=reach, ylim=reach, zlim=reach, xlabel="East", ylabel="North", zlabel="Up")
    axes.set_box_aspect((1, 1, 1))
    axes.locator_params(nbins=3)


def write_variograms(request: ReportRequest, samples: Samples, domains: list[DomainLags]) -> None:
    write_page(
        request,
        "holes/variogram.html",
        samples=samples,
        domains=domains,
        text=variograms_as_text(domains),
        figures=[(d, domain_variogram(d, samples.length_unit)) for d in domains if d.along_axes],
    )
