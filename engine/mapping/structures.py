"""Distance to faults and deposits, and fault density, exact for the geometry.

Features are straight segments, as rows of x0, y0, x1, y1. A point is a segment of no length.
"""

import math

import numpy as np

from ..runtime.arrays import Floats, Integers
from ..runtime.compiled import compiled, inlined

_BLOCK_SIDE = 16


def distance_to(segments: Floats, centres: Floats) -> Floats:
    """From each of a window's cell centres, by row and column, to the nearest segment."""
    return _by_blocks(segments, centres, 0.0)


def line_density(segments: Floats, centres: Floats, radius: float) -> Floats:
    """The length of line within `radius` of each centre, over that circle's area."""
    return _by_blocks(segments, centres, radius) / (math.pi * radius**2)


@compiled
def _by_blocks(segments: Floats, centres: Floats, radius: float) -> Floats:
    """The window, and then each block of it, keeps only the segments that can matter there."""
    rows, columns = centres.shape[0], centres.shape[1]
    result = np.empty((rows, columns))
    near_window, whole = _sift(segments, np.arange(len(segments)), centres, radius)
    for top in range(0, rows, _BLOCK_SIDE):
        for left in range(0, columns, _BLOCK_SIDE):
            block = centres[top : top + _BLOCK_SIDE, left : left + _BLOCK_SIDE]
            near, more = _sift(segments, near_window, block, radius)
            for row in range(block.shape[0]):
                for column in range(block.shape[1]):
                    x, y = block[row, column, 0], block[row, column, 1]
                    found = whole + more if radius else math.inf
                    for i in near:
                        if radius:
                            found += _length_within(segments, i, x, y, radius)
                        else:
                            found = min(found, _squared_distance(segments, i, x, y))
                    result[top + row, left + column] = found if radius else math.sqrt(found)
    return result


@compiled
def _sift(
    segments: Floats, candidates: Integers, centres: Floats, radius: float
) -> tuple[Integers, float]:
    """The candidates that cells must look at, and the length that lies in every cell's circle."""
    x, y = (centres[0, 0, 0] + centres[-1, -1, 0]) / 2, (centres[0, 0, 1] + centres[-1, -1, 1]) / 2
    half_diagonal = math.hypot(centres[0, 0, 0] - x, centres[0, 0, 1] - y)
    distances, nearest = np.empty(len(candidates)), math.inf
    for place, i in enumerate(candidates):
        distances[place] = math.sqrt(_squared_distance(segments, i, x, y))
        nearest = min(nearest, distances[place])
    reach = radius + half_diagonal if radius else nearest + 2 * half_diagonal
    kept, count, whole = np.empty(len(candidates), np.int64), 0, 0.0
    for place, i in enumerate(candidates):
        if distances[place] > reach:
            continue
        x0, y0, x1, y1 = segments[i, 0], segments[i, 1], segments[i, 2], segments[i, 3]
        if max(math.hypot(x0 - x, y0 - y), math.hypot(x1 - x, y1 - y)) + half_diagonal < radius:
            whole += math.hypot(x1 - x0, y1 - y0)
        else:
            kept[count] = i
            count += 1
    return kept[:count], whole


@inlined
def _squared_distance(segments: Floats, i: int, x: float, y: float) -> float:
    dx, dy = segments[i, 2] - segments[i, 0], segments[i, 3] - segments[i, 1]
    east, north = x - segments[i, 0], y - segments[i, 1]
    along = min(max((east * dx + north * dy) / max(dx * dx + dy * dy, 1e-300), 0.0), 1.0)
    return (east - along * dx) ** 2 + (north - along * dy) ** 2


@inlined
def _length_within(segments: Floats, i: int, x: float, y: float, radius: float) -> float:
    dx, dy = segments[i, 2] - segments[i, 0], segments[i, 3] - segments[i, 1]
    east, north, length = x - segments[i, 0], y - segments[i, 1], math.sqrt(dx * dx + dy * dy)
    if length == 0:
        return 0.0
    along, across = (east * dx + north * dy) / length, (east * dy - north * dx) / length
    half_chord = math.sqrt(max(radius * radius - across * across, 0.0))
    return max(min(along + half_chord, length) - max(along - half_chord, 0.0), 0.0)
