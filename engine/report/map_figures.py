"""Figures of maps."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from ..grid import Grid
from ..mapping.diagnostics import MapDiagnostics
from ..runtime.arrays import Floats
from .colour_levels import robust_range
from .figures import BLUE, INK, PAGE_INCHES, colour_bar, colour_scale, embedded, short
from .grid_figures import draw_map, map_height
from .page import number


@embedded
def estimate(diagnostics: MapDiagnostics, grid: Grid, name: str) -> Figure:
    figure = Figure((PAGE_INCHES, map_height(grid, PAGE_INCHES - 2.2, most=7.0) + 0.5))
    figure.set_layout_engine("compressed")
    axes, values = figure.add_subplot(), diagnostics.previews["estimate"]
    image = draw_map(axes, grid, values, norm=colour_scale(values))
    x, y = diagnostics.fitted.samples.coordinates.T
    size = min(4000 / len(x), 7)
    axes.scatter(x, y, size, "white", edgecolors=INK, linewidths=size / 12)
    axes.locator_params(nbins=5)
    colour_bar(figure, image, extend="both", shrink=0.8, label=short(name))
    return figure


@embedded
def details(diagnostics: MapDiagnostics, grid: Grid) -> Figure:
    maps = diagnostics.previews
    width, shared = maps["upper"] - maps["lower"], {"norm": colour_scale(maps["estimate"])}
    reach = robust_range(np.abs(maps["residual"]))[1] or 1.0
    panels: list[tuple[str, Floats, dict[str, Any]]] = [
        ("Trend", maps["trend"], shared),
        ("Map less trend", maps["residual"], {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach}),
        ("Width of the 90% bounds", width, {"cmap": "magma", "norm": colour_scale(width)}),
        (
            f"Probability of exceeding {number(diagnostics.threshold)}",
            maps["exceedance"],
            {"cmap": "YlOrRd", "vmin": 0, "vmax": 1},
        ),
        (
            "Area of applicability (blue)",
            maps["applicability"],
            {"cmap": ListedColormap(["#d9dde1", BLUE]), "vmin": 0, "vmax": 1},
        ),
    ]
    figure = Figure((PAGE_INCHES, 2 * (map_height(grid, 2.5, most=3.4) + 0.4)))
    for place, (title, values, style) in enumerate(panels, 1):
        axes = figure.add_subplot(2, 3, place, title=title, xticks=[], yticks=[])
        image = draw_map(axes, grid, values, **style)
        if place < len(panels):
            colour_bar(figure, image, cax=axes.inset_axes((1.03, 0, 0.05, 1)))
    return figure
