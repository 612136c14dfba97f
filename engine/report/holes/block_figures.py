"""Figures of a block model: slices through it, and swath plots."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...grades.diagnostics import GradeDiagnostics
from ...resources.block_grid import BlockGrid
from ...resources.class_rules import CLASS_COLOURS, CLASSES
from ..colour_levels import robust_range
from ..figures import BLUE, GREY, INK, ORANGE, PAGE_INCHES, embedded, short

_MOST_IN_A_LEGEND, _MOST_SWATHED = 18, 4


def _axis_scales(grid: BlockGrid) -> list[tuple[str, float, float]]:
    """For benches, rows and columns: the title, where the first starts, and the step."""
    (x, y, z), (across, along, down) = grid.corner, grid.size
    if grid.rotation:
        return [
            ("Elevation", z, -down),
            ("Model north", grid.shape[1] * along, -along),
            ("Model east", 0, across),
        ]
    return [("Elevation", z, -down), ("Northing", y, -along), ("Easting", x, across)]


@embedded
def slices(diagnostics: GradeDiagnostics, quantity: str) -> Figure:
    """Of the "grade", with the composites as dots, or of the "domain" or the "class"."""
    figure, scales = Figure((PAGE_INCHES, 5.6)), _axis_scales(diagnostics.area.grid)
    panels = figure.subplot_mosaic("ab;ac", width_ratios=(1, 1.1))
    labels = CLASSES if quantity == "class" else diagnostics.fitted.domains.titles()
    shown = np.concatenate([part.maps[quantity].ravel() for part in diagnostics.slices])
    style: dict[str, Any] = dict(zip(("vmin", "vmax"), robust_range(shown), strict=True))
    if quantity != "grade":
        codes, counts = np.unique(shown[~np.isnan(shown)].astype(int), return_counts=True)
        named = np.sort(codes[np.argsort(-counts)[:_MOST_IN_A_LEGEND]])
        colours = np.full((len(labels), 4), (0.85, 0.85, 0.85, 1))
        colours[named - 1] = colormaps["tab20"](np.arange(len(named)))
        colours = to_rgba_array(CLASS_COLOURS) if quantity == "class" else colours
        style = {"cmap": ListedColormap(colours), "vmin": 0.5, "vmax": len(labels) + 0.5}
        keys = [Patch(color=colours[code - 1], label=short(labels[code - 1], 46)) for code in named]
        figure.legend(handles=keys, loc="outside lower center", ncols=3, fontsize=8)
    for axes, part in zip(panels.values(), diagnostics.slices, strict=True):
        values, (title, start, step) = part.maps[quantity], scales[part.axis]
        (up, top, by_row), (across, left, by_column) = (
            s for a, s in enumerate(scales) if a != part.axis
        )
        extent = left, left + by_column * values.shape[1], top + by_row * values.shape[0], top
        image = axes.imshow(values, extent=extent, interpolation="nearest", **style)
        y, x = (part.places * [by_row, by_column] + [top, left]).T
        if quantity == "class":
            axes.plot(x, y, ".", color=INK, markersize=1.5)
        if quantity == "grade":
            edges = 0.3 if part.axis == 0 else 0
            axes.scatter(
                x, y, 9 if edges else 3, part.grades, edgecolors="white", linewidths=edges, **style
            )
        rows, columns = (
            np.array([known.min() - 1, known.max() + 2]) for known in np.nonzero(~np.isnan(values))
        )
        axes.set(xlim=sorted(left + by_column * columns), ylim=sorted(top + by_row * rows))
        kind = "Section" if part.axis else "Plan"
        axes.set(
            title=f"{kind} at {title.lower()} {start + step * (part.number + 0.5):.10g}",
            xlabel=across,
            ylabel=up,
        )
        is_narrow = part.axis and np.ptp(axes.get_xlim()) < 1.6 * np.ptp(axes.get_ylim())
        axes.locator_params("x", nbins=2 if is_narrow else 4)
        axes.locator_params("y", nbins=4)
    if quantity == "grade":
        figure.colorbar(
            image,
            ax=list(panels.values()),
            extend="both",
            shrink=0.6,
            label=short(diagnostics.samples.name),
        )
    return figure


@embedded
def swaths(diagnostics: GradeDiagnostics) -> Figure:
    figure = Figure((PAGE_INCHES, 3.2))
    panels = figure.subplots(1, 3, sharey=True)[::-1]
    parts = zip(
        panels,
        _axis_scales(diagnostics.area.grid),
        diagnostics.summary.swaths,
        diagnostics.composite_swaths(),
        strict=True,
    )
    for axes, (title, start, step), (counts, blocks, nearest), composites in parts:
        places, counts = (
            start + step * (np.arange(len(counts)) + 0.5),
            np.where(counts, counts, np.nan),
        )
        axes.plot(places, composites, ".", color=GREY, markersize=3, label="Composites")
        axes.plot(
            places, nearest / counts, color=ORANGE, linewidth=1, label="Declustered composites"
        )
        axes.plot(places, blocks / counts, color=BLUE, label="Blocks")
        axes.set_xlabel(title, color=INK)
        axes.locator_params(axis="x", nbins=3)
    panels[-1].set_ylabel(short(diagnostics.samples.name))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@embedded
def domain_swaths(diagnostics: GradeDiagnostics) -> Figure:
    shown = diagnostics.domain_swaths[:_MOST_SWATHED]
    figure = Figure((PAGE_INCHES, 0.5 + 1.9 * len(shown)))
    rows = figure.subplots(len(shown), 3, sharey="row", squeeze=False)
    for panels, (name, by_axis) in zip(rows, shown, strict=True):
        for axes, (places, simulated, nearest) in zip(panels, by_axis, strict=True):
            axes.plot(places, nearest, ".-", color=ORANGE, linewidth=1, label="Nearest composites")
            axes.plot(places, simulated, color=BLUE, label="Realisations")
            axes.locator_params(axis="x", nbins=3)
        panels[0].set(ylabel=short(name, 24))
    for axes, title in zip(rows[-1], ("Easting", "Northing", "Elevation"), strict=True):
        axes.set_xlabel(title)
    figure.legend(*rows[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
