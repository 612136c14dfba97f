"""Draws samples as a geochemist's dot map."""

import numpy as np
from matplotlib.axes import Axes

from ...runtime.arrays import Floats
from ...samples import PERCENTILES
from ..colour_levels import DOT_COLOURS, DOT_SIZES

_MOST_DRAWN = 20_000


def draw_dots(axes: Axes, places: Floats, values: Floats, title: str) -> None:
    """In classes at the values' own percentiles, with the highest largest and on top."""
    known = np.flatnonzero(np.isfinite(places).all(axis=1) & ~np.isnan(values))
    known = known[:: len(known) // _MOST_DRAWN + 1]
    bare_map(axes, title)
    if len(known):
        classes = np.searchsorted(np.percentile(values[known], PERCENTILES), values[known])
        scale = float(np.clip(45 / np.sqrt(len(known)), 0.6, 2))
        for number, (colour, size) in enumerate(zip(DOT_COLOURS, DOT_SIZES, strict=True)):
            x, y = places[known[classes == number]].T
            axes.plot(x, y, "o", color=colour, markersize=size * scale, markeredgewidth=0)


def bare_map(axes: Axes, title: str) -> None:
    axes.set(title=title, xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[:].set_visible(False)
