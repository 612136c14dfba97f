"""Draws a grid's values in their place."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..grid import Grid
from ..runtime.arrays import Floats


def draw_map(axes: Axes, grid: Grid, values: Floats, **style: Any) -> Any:
    left, bottom, right, top = grid.extent
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.spines[:].set_visible(True)
    return axes.imshow(values, extent=(left, right, bottom, top), **style)


def map_height(grid: Grid, width: float, most: float) -> float:
    return float(np.clip(width * grid.rows / grid.columns, most / 4, most))
