"""The map of a simulation's targets."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from scipy.ndimage import maximum_filter

from ..samples import Samples
from ..simulation.diagnostics import SimulationDiagnostics
from .figures import GREY, INK, PAGE_INCHES, embedded
from .grid_figures import draw_map, map_height

_NUMBERED, _MOST_PIXELS = 10, 700


@embedded
def target_map(diagnostics: SimulationDiagnostics, samples: Samples | None) -> Figure:
    grid, (ranks, columns) = diagnostics.prepared.area.grid, diagnostics.anomalies
    figure = Figure((PAGE_INCHES, map_height(grid, PAGE_INCHES - 2.2, most=7.0) + 0.5))
    figure.set_layout_engine("compressed")
    axes, step = figure.add_subplot(), max(grid.shape) // _MOST_PIXELS + 1
    probability = diagnostics.local.probability[::step, ::step]
    image = draw_map(axes, grid, probability, cmap="YlOrRd", vmin=0, vmax=1)
    if samples:
        x, y = samples.coordinates.T
        axes.scatter(x, y, min(1500 / len(x), 4), GREY, linewidths=0)
    if ranks.any():
        # A margin closes the outlines at the map's edge.
        is_target = np.pad(maximum_filter(ranks > 0, step)[::step, ::step], 1)
        rows, across = (step * (np.arange(size) - 1) + 0.5 for size in is_target.shape)
        x, y = grid.left + across * grid.cell_size, grid.top - rows * grid.cell_size
        axes.contour(x, y, is_target, [0.5], colors=INK, linewidths=0.7)
    halo = [withStroke(linewidth=2.5, foreground="white")]
    for rank, *place in zip(*(columns[key][:_NUMBERED] for key in ("rank", "x", "y")), strict=True):
        axes.annotate(
            str(rank),
            tuple(place),
            (5, 5),
            textcoords="offset points",
            weight="bold",
            path_effects=halo,
        )
    axes.locator_params(nbins=5)
    label = f"Probability above {diagnostics.local.threshold:g}"
    figure.colorbar(image, shrink=0.8, label=label)
    return figure
