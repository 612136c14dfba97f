"""Directions in space."""

import numpy as np

from ..runtime.arrays import Floats


def even_directions(count: int) -> Floats:
    """A Fibonacci spiral over half a sphere."""
    steps = np.arange(count) + 0.5
    return on_sphere(steps / count, steps * np.pi * (3 - np.sqrt(5)))


def on_sphere(heights: Floats, turns: Floats) -> Floats:
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])
