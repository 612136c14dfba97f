"""The experimental variogram: half the mean squared difference of pairs, by lag and direction."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import limits
from ..arrays import Floats, Integers
from ..compiled import compiled
from ..parallel import parallel_map
from .covariance import as_axes

SECTORS = 12
SECTOR_DEGREES = 180 / SECTORS
DEFAULT_LAGS = 15

# In a dense survey the first lag would hide the short distances that kriging depends on, so it is
# halved again and again, for as long as each part holds a pair per sample. With fewer, a handful
# of near twins would take over the fit, which weights short lags most.
_HALVINGS = 6
_FEWEST_PAIRS_IN_A_PART = 100
_MOST_PAIRS = 200_000_000
_PAIRS_PER_TASK = 5_000_000
_SECTOR_EDGES = tuple(
    math.tan(math.radians((sector + 0.5) * SECTOR_DEGREES)) for sector in range(SECTORS // 2)
)


class Lags(NamedTuple):
    """The lags that hold pairs."""

    pairs: Floats
    distance: Floats
    semivariance: Floats


@dataclass(frozen=True)
class ExperimentalVariogram:
    """Sector s holds the pairs within 7.5° of `azimuths[s]`, seen from above."""

    edges: Floats
    azimuths: Floats
    sums: Floats  # of pairs, distances and half squared differences, each by lag and sector

    def omnidirectional(self) -> Lags:
        return _lags(self.sums.sum(axis=2))

    def directional(self, sector: int, sectors_each_side: int = 1) -> Lags:
        """By default, the pairs within 22.5° of the sector's azimuth."""
        sectors = np.arange(sector - sectors_each_side, sector + sectors_each_side + 1) % SECTORS
        return _lags(self.sums[:, :, sectors].sum(axis=2))

    def semivariance_map(self) -> Floats:
        """Semivariance by lag and sector; NaN where there are no pairs."""
        return self.sums[2] / np.where(self.sums[0] > 0, self.sums[0], np.nan)


def experimental_variogram(
    coordinates: Floats,
    values: Floats,
    lags: int = DEFAULT_LAGS,
    max_distance: float | None = None,
    azimuth: float = 0.0,
) -> ExperimentalVariogram:
    """Bin the pairs, as gstat does by default: up to a third of the samples' diagonal.

    Above 20,000 samples, an even share of the samples is paired with all the others.
    """
    limits.refuse_above(limits.MAX_LAGS, lags, "lags", "Use fewer.")
    width = (max_distance or float(np.linalg.norm(np.ptp(coordinates, axis=0))) / 3) / lags
    halves = 2.0 ** np.arange(-_HALVINGS, 0)
    edges = np.concatenate([[0], halves, np.arange(1, lags + 1)])
    steps = 2**_HALVINGS
    lag_of_step = np.searchsorted(edges * steps, np.arange(1, lags * steps + 1)) - 1

    cos, sin = math.cos(math.radians(azimuth)), math.sin(math.radians(azimuth))
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    order = np.random.default_rng(0).permutation(len(values))
    axes = turn @ as_axes((coordinates - coordinates[0])[order])
    shuffled = np.asarray(values, dtype=float)[order]
    anchors = len(values) if len(values) ** 2 <= 2 * _MOST_PAIRS else _MOST_PAIRS // len(values)
    per_task = max(_PAIRS_PER_TASK // len(values), 1)

    def sum_pairs(first: int) -> Floats:
        sums = np.zeros((len(edges) - 1, SECTORS, 3))
        last = min(first + per_task, anchors)
        _sum_pairs(axes, shuffled, first, last, width / steps, lag_of_step, sums)
        return sums

    sums = np.sum(parallel_map(sum_pairs, range(0, anchors, per_task)), axis=0).transpose(2, 0, 1)
    starts = _first_bins_of_lags(sums[0].sum(axis=1), max(anchors, _FEWEST_PAIRS_IN_A_PART))
    return ExperimentalVariogram(
        edges[[*starts, -1]] * width,
        (azimuth + SECTOR_DEGREES * np.arange(SECTORS)) % 180,
        np.add.reduceat(sums, starts, axis=1),
    )


def _first_bins_of_lags(pairs: Floats, fewest_pairs: int) -> list[int]:
    starts = [0]
    for part in range(1, _HALVINGS + 1):
        nearer, farther = pairs[starts[-1] : part], pairs[part : _HALVINGS + 1]
        if min(nearer.sum(), farther.sum()) >= fewest_pairs:
            starts.append(part)
    return [*starts, *range(_HALVINGS + 1, len(pairs))]


def _lags(sums: Floats) -> Lags:
    pairs, distances, half_squares = sums[:, sums[0] > 0]
    return Lags(pairs, distances / pairs, half_squares / pairs)


@compiled
def _sum_pairs(
    axes: Floats,
    values: Floats,
    first: int,
    last: int,
    step: float,
    lag_of_step: Integers,
    sums: Floats,
) -> None:
    count = np.uint64(len(values))
    distances, sectors, near = np.empty(count), np.empty(count, np.int64), np.empty(count, np.int64)
    # On a regular grid, pairs fall on the edges of lags; rounding must not decide their side.
    per_step = (1 - 1e-9) / step
    for i in range(first, last):
        x, y, z, later = axes[0, i], axes[1, i], axes[2, i], np.uint64(i + 1)
        for j in range(later, count):
            dx, dy, dz = axes[0, j] - x, axes[1, j] - y, axes[2, j] - z
            distances[j] = math.sqrt(dx * dx + dy * dy + dz * dz)
            from_north = 0
            for edge in _SECTOR_EDGES:
                from_north += abs(dx) > edge * abs(dy)
            sectors[j] = SECTORS - from_north if dx * dy < 0 and from_north > 0 else from_north
        found = 0
        for j in range(later, count):
            near[found] = j
            found += (distances[j] > 0) & (distances[j] * per_step < len(lag_of_step))
        for pair in range(found):
            other = np.uint64(near[pair])
            lag = np.uint64(lag_of_step[np.uint64(distances[other] * per_step)])
            sector = np.uint64(sectors[other])
            sums[lag, sector, 0] += 1.0
            sums[lag, sector, 1] += distances[other]
            sums[lag, sector, 2] += 0.5 * (values[other] - values[i]) ** 2
