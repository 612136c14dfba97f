"""Where a cell looks for known neighbours, and how that adapts: Eqs. 5-8 of the paper."""

import math
from typing import NamedTuple, Self

import numpy as np

from ..runtime.arrays import Floats, Integers
from ..runtime.compiled import compiled, inlined
from .interleaved_image import LEVELS
from .settings import Settings

# In the grid, a cell is unknown or has a value up to LEVELS, which may carry this flag.
UNKNOWN, IS_SAMPLE = -1, LEVELS + 1
FEEDBACK_TILE = 16
_FEWEST_NODES = 8
UNIFORM, COMPLEX, SKEWED, PLAIN = range(4)
_POSITIVE_SKEW = 0.5


class Offsets(NamedTuple):
    """Nearest first. `rings` are the sizes of the octagons or squares that they lie on."""

    rows: Integers
    columns: Integers
    rings: Floats
    weights: Floats

    @classmethod
    def of(cls, settings: Settings) -> Self:
        reach = math.ceil(
            settings.radius * (max(settings.radius_factors) if settings.adaptive else 1)
        )
        rows, columns = (axis.ravel() for axis in np.mgrid[-reach : reach + 1, -reach : reach + 1])
        lengths, rings = np.hypot(rows, columns), np.maximum(abs(rows), abs(columns)).astype(float)
        if settings.adaptive:
            rings = np.maximum(rings, (abs(rows) + abs(columns)) / math.sqrt(2))
        # Opposite offsets stay together, so that running out of nodes favours no side.
        slopes = (np.arctan2(rows, columns) % np.pi).round(9) % round(np.pi, 9)
        order = np.lexsort((slopes, lengths, rings if settings.adaptive else lengths))[1:]
        order = order[rings[order] <= reach]
        return cls(
            rows[order], columns[order], rings[order], lengths[order] ** -settings.distance_power
        )


class Search(NamedTuple):
    """The `Offsets`, and first the same as steps in the grid, the batches and the image."""

    grid_steps: Integers
    image_steps: Integers
    source_steps: Integers
    rows: Integers
    columns: Integers
    rings: Floats
    weights: Floats
    within_radius: int
    nodes: int
    sample_weight: float


class Adaptation(NamedTuple):
    """The factors and intervals are by kind of ground. `semivariances` are by squared lag."""

    is_on: bool
    are_classes: bool
    variance: float
    thresholds: tuple[float, float]
    radius_factors: Floats
    node_factors: Floats
    intervals: Integers
    semivariances: Floats


@compiled
def local_statistics(values: Floats, count: int) -> tuple[float, float, float]:
    """Eqs. 5-7: the mean, variance and skewness of the first `count` values."""
    mean = squares = cubes = 0.0
    for i in range(count):
        mean += values[i] / count
    for i in range(count):
        squares += (values[i] - mean) ** 2 / count
        cubes += (values[i] - mean) ** 3 / count
    return mean, squares, cubes / (squares * math.sqrt(squares)) if squares > 1e-12 else 0.0


@compiled
def kind_of_ground(variance: float, skewness: float, thresholds: tuple[float, float]) -> int:
    if variance < thresholds[0]:
        return UNIFORM
    if variance > thresholds[1]:
        return COMPLEX
    return SKEWED if skewness > _POSITIVE_SKEW else PLAIN


@compiled
def variogram_factor(target: float, current: float) -> float:
    """Eq. 8. It is above 1 where the field is too smooth, so the radius is divided by it."""
    return 1 + 0.5 * math.tanh((target - current) / target * 2) if target > 0 else 1.0


@inlined
def gather(
    grid: Integers,
    cell: int,
    search: Search,
    found: Integers,
    count: int,
    first: int,
    end: int,
    wanted: int,
) -> tuple[int, int]:
    """Add known offsets to `found`. Return how many it holds, and where the search stopped."""
    while first < end and count < wanted:
        found[np.uint64(count)] = first
        count += grid[np.uint64(cell + search.grid_steps[np.uint64(first)])] != UNKNOWN
        first += 1
    return count, first


@inlined
def adapt(
    grid: Integers,
    cell: int,
    search: Search,
    adaptation: Adaptation,
    found: Integers,
    values: Floats,
    count: int,
    last: int,
    feedback: Floats,
    tile: int,
) -> int:
    """The number of nodes, once the radius that held them has been stretched or shrunk.

    `feedback` has each tile's Eq. 8, and the number of cells until that is worked out again.
    """
    for i in range(count):
        values[i] = grid[cell + search.grid_steps[found[i]]] & LEVELS
    if not feedback[tile, 1]:
        feedback[tile, 0] = _feedback(search, adaptation, found, values, count)
    if adaptation.are_classes:  # they have no order, so what counts is being like the nearest
        for i in range(count - 1, -1, -1):
            values[i] = values[i] == values[0]
    _, variance, skewness = local_statistics(values, count)
    skewness *= not adaptation.are_classes
    kind = kind_of_ground(variance / adaptation.variance, skewness, adaptation.thresholds)
    feedback[tile, 1] = (feedback[tile, 1] or adaptation.intervals[kind]) - 1
    radius = search.rings[last - 1] * adaptation.radius_factors[kind] / feedback[tile, 0]
    wanted = int(search.nodes * adaptation.node_factors[kind] + 0.5)
    while count < wanted and last < len(search.rings) and search.rings[last] <= radius:
        count, last = gather(grid, cell, search, found, count, last, last + 1, wanted)
    count = min(count, wanted)
    while count > _FEWEST_NODES and search.rings[found[count - 1]] > radius:
        count -= 1
    return count


@inlined
def _feedback(
    search: Search, adaptation: Adaptation, found: Integers, values: Floats, count: int
) -> float:
    """Eq. 8, of all pairs of the nodes against the image's semivariance at their lags."""
    target = current = 0.0
    for i in range(count):
        row, column = search.rows[found[i]], search.columns[found[i]]
        for j in range(i):
            other = np.uint64(found[j])
            lag = (search.rows[other] - row) ** 2 + (search.columns[other] - column) ** 2
            target += adaptation.semivariances[np.uint64(lag)]
            square = (values[i] - values[j]) ** 2
            current += (min(square, 1.0) if adaptation.are_classes else square) / 2
    return variogram_factor(target, current)
