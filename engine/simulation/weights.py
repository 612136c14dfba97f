"""The knowledge-driven path: Eqs. 1-4 of the paper."""

import numpy as np
from scipy.spatial import KDTree

from ..grid import Grid
from ..runtime.arrays import Flags, Floats, Integers
from .conditioning import Conditioning
from .settings import Settings


def spatial_weight(distances: Floats, settings: Settings) -> Floats:
    """Eq. 1, of each cell's distance to its nearest sample."""
    return np.maximum(1 - distances / (distances.max() or 1), settings.least_spatial_weight)


def value_weight(values: Floats, settings: Settings) -> Floats:
    """Eq. 2. Where so many values are equal that it has no scale, it is 1."""
    least, upper, quartile = np.quantile(values, [0, settings.low_zone_quantile, 0.75])
    if not least < upper < quartile:
        return np.ones(len(values))
    share = np.minimum((values - least) / (upper - least), 1)
    low = 0.05 + 0.7 * np.exp(-share / 0.5)
    if settings.low_zone_rises:  # mirrored, and scaled to meet the high zone
        low = (0.05 + 0.7 * np.exp((share - 1) / 0.5)) * 0.4 / 0.75
    high = 0.4 + 0.8 * (values - upper) / (quartile - upper)
    return np.where(values <= upper, low, high).clip(*settings.value_weight_bounds)


def structure_weight(distances: Floats, shares_of_sill: Floats, short_range: float) -> Floats:
    """Eq. 3, of the image's semivariance at each cell's distance, over the greatest."""
    return np.where(
        distances < short_range, 1 + 3.2 * shares_of_sill**1.6, 1 + 0.8 * shares_of_sill
    )


def weight_maps(
    grid: Grid,
    inside: Flags,
    data: Conditioning,
    values: Floats | None,
    semivariances: Floats,
    settings: Settings,
) -> dict[str, Floats]:
    """The three weights. Classes have no `values`. `semivariances` are the image's, by lag."""
    centres = grid.centres()[inside]
    distances = KDTree(data.places).query(centres)[0] / grid.cell_size
    shares = semivariances / (semivariances.max() or 1)
    spacing = np.sqrt(inside.sum() / max(int(data.on_grid.sum()), 1))
    short_range = settings.short_range or np.sqrt(spacing * max(np.argmax(shares >= 0.95), 1))
    at_distances = np.interp(distances, np.arange(len(shares)), shares)
    spatial, value, structure = np.full((3, *grid.shape), np.nan, dtype=np.float32)
    spatial[inside] = spatial_weight(distances, settings)
    value[inside] = 1 if values is None else value_weight(values[inside], settings)
    structure[inside] = structure_weight(distances, at_distances, short_range)
    return {"spatial": spatial, "value": value, "structure": structure}


def coarseness(rows: Integers, columns: Integers, levels: int) -> Integers:
    """For each cell, how many times the grid can be halved with it still on."""
    found = np.zeros(len(rows), dtype=np.int8)
    for level in range(1, levels + 1):
        found += (rows | columns) % 2**level == 0
    return found


def draw_path(weights: Floats, levels: Integers, rng: np.random.Generator) -> Integers:
    """The order of the cells: coarsest first, and then drawn by weight without replacement.

    Sorting exponential waiting times gives the same law as drawing one cell after another.
    """
    waits = rng.exponential(size=len(weights)) / weights
    return np.argsort(waits / (waits.max(initial=0) * 2) - levels)


def with_sweeps(
    order: Integers, levels: Integers, sweeps: int, rng: np.random.Generator
) -> tuple[Integers, Integers]:
    """The path, with each coarse grid gone over again once it is full, and each step's level.

    The first cells were placed blind, and leave channels that can't be joined. This mends them.
    """
    parts = []
    for level in range(int(levels.max()), -1, -1):
        parts.append((order[levels[order] == level], level))
        parts += [
            (rng.permutation(np.flatnonzero(levels >= level)), level)
            for _ in range(sweeps * (level >= 2))
        ]
    cells, of_part = zip(*parts, strict=True)
    return np.concatenate(cells), np.repeat(of_part, list(map(len, cells)))
