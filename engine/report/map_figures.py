"""Figures of maps."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from ..arrays import Floats
from ..grid import Grid
from ..mapping.evidence import Evidence
from ..stretch import robust_range
from .figures import BLUE, INK, PAGE_INCHES, embedded, short
from .page import number


@embedded
def estimate(evidence: Evidence, grid: Grid, name: str) -> Figure:
    figure = Figure((PAGE_INCHES, _height(grid, PAGE_INCHES - 2.2, most=7.0) + 0.5))
    figure.set_layout_engine("compressed")
    axes, values = figure.add_subplot(), evidence.previews["estimate"]
    image = _draw(axes, grid, values, **_stretch(values))
    x, y = evidence.fitted.samples.coordinates.T
    size = min(4000 / len(x), 7)
    axes.scatter(x, y, size, "white", edgecolors=INK, linewidths=size / 12)
    axes.locator_params(nbins=5)
    figure.colorbar(image, extend="both", shrink=0.8, label=short(name))
    return figure


@embedded
def details(evidence: Evidence, grid: Grid) -> Figure:
    maps = evidence.previews
    width, shared = maps["upper"] - maps["lower"], _stretch(maps["estimate"])
    reach = _stretch(np.abs(maps["residual"]))["vmax"] or 1.0
    panels: list[tuple[str, Floats, dict[str, Any]]] = [
        ("Trend", maps["trend"], shared),
        ("Map less trend", maps["residual"], {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach}),
        ("Width of the 90% bounds", width, {"cmap": "magma", **_stretch(width)}),
        (
            f"Probability of exceeding {number(evidence.threshold)}",
            maps["exceedance"],
            {"cmap": "YlOrRd", "vmin": 0, "vmax": 1},
        ),
        (
            "Area of applicability (blue)",
            maps["applicability"],
            {"cmap": ListedColormap(["#d9dde1", BLUE]), "vmin": 0, "vmax": 1},
        ),
    ]
    figure = Figure((PAGE_INCHES, 2 * (_height(grid, 2.5, most=3.4) + 0.4)))
    for place, (title, values, style) in enumerate(panels, 1):
        axes = figure.add_subplot(2, 3, place, title=title, xticks=[], yticks=[])
        image = _draw(axes, grid, values, **style)
        if place < len(panels):
            figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.05, 1)))
    return figure


def _draw(axes: Axes, grid: Grid, values: Floats, **style: Any) -> Any:
    left, bottom, right, top = grid.extent
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.spines[:].set_visible(True)
    return axes.imshow(values, extent=(left, right, bottom, top), **style)


def _stretch(values: Floats) -> dict[str, float]:
    low, high = robust_range(values)
    return {"vmin": low, "vmax": high}


def _height(grid: Grid, width: float, most: float) -> float:
    return float(np.clip(width * grid.rows / grid.columns, most / 4, most))
