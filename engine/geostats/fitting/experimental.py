"""The experimental variogram: half the mean squared difference of pairs, by lag and direction."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...parallel import parallel_map
from ...runtime import limits
from ...runtime.arrays import Floats, Integers
from ...runtime.compiled import compiled
from ..covariance import as_axes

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

    def scaled(self, factor: float) -> ExperimentalVariogram:
        sums = self.sums * np.array([1, 1, factor])[:, None, None]
        return ExperimentalVariogram(self.edges, self.azimuths, sums)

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
    return experimental_pair(coordinates, (values, values), lags, max_distance, azimuth)[0]


def experimental_pair(
    coordinates: Floats,
    values: tuple[Floats, Floats],
    lags: int,
    max_distance: float | None,
    azimuth: float,
) -> list[ExperimentalVariogram]:
    """Of two fields at the same places, for the price of one."""
    limits.refuse_above(limits.MAX_LAGS, lags, "lags", "Use fewer.")
    width = (max_distance or float(np.linalg.norm(np.ptp(coordinates, axis=0))) / 3) / lags
    halves = 2.0 ** np.arange(-_HALVINGS, 0)
    edges = np.concatenate([[0], halves, np.arange(1, lags + 1)])
    steps = 2**_HALVINGS
    lag_of_step = np.searchsorted(edges * steps, np.arange(1, lags * steps + 1)) - 1

    cos, sin = math.cos(math.radians(azimuth)), math.sin(math.radians(azimuth))
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    axes, count = turn @ as_axes(coordinates - coordinates[0]), len(coordinates)
    if count**2 <= 2 * _MOST_PAIRS:
        # In order along the survey, each sample's partners end where they are too far along.
        along = axes[np.ptp(axes, axis=1).argmax()]
        order = np.argsort(along, kind="stable")
        stops = np.searchsorted(along[order], along[order] + 1.000001 * width * lags, "right")
    else:
        order, stops = (
            np.random.default_rng(0).permutation(count),
            np.full(_MOST_PAIRS // count, count),
        )
    axes, ordered = axes.take(order, axis=1), np.array(values, dtype=float).T[order].copy()
    bin_of_step = (lag_of_step * SECTORS).astype(np.uint16)
    per_task = max(_PAIRS_PER_TASK // count, 1)

    def sum_pairs(first: int) -> Floats:
        sums = np.zeros((len(edges) - 1, SECTORS, 4))
        some = stops[first : first + per_task]
        _sum_pairs(axes, ordered, first, some, width / steps, bin_of_step, sums.ravel())
        return sums

    sums = np.sum(parallel_map(sum_pairs, range(0, len(stops), per_task)), axis=0).transpose(
        2, 0, 1
    )
    starts = _first_bins_of_lags(sums[0].sum(axis=1), max(len(stops), _FEWEST_PAIRS_IN_A_PART))
    azimuths = (azimuth + SECTOR_DEGREES * np.arange(SECTORS)) % 180
    sums = np.add.reduceat(sums, starts, axis=1)
    sums[2:] /= 2
    return [
        ExperimentalVariogram(edges[[*starts, -1]] * width, azimuths, sums[[0, 1, own]])
        for own in (2, 3)
    ]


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
    stops: Integers,
    step: float,
    bin_of_step: Integers,
    sums: Floats,
) -> None:
    count, one = len(values), np.uint64(1)
    distances, keys, near = (
        np.empty(count),
        np.empty(count, np.int32),
        np.empty(count + 1, np.uint32),
    )
    # On a regular grid, pairs fall on the edges of lags; rounding must not decide their side.
    per_step, steps = (1 - 1e-9) / step, float(len(bin_of_step))
    for i in range(first, first + len(stops)):
        x, y, z = axes[0, i], axes[1, i], axes[2, i]
        later, stop = np.uint64(i + 1), np.uint64(stops[i - first])
        for j in range(later, stop):
            dx, dy, dz = axes[0, j] - x, axes[1, j] - y, axes[2, j] - z
            distances[j] = distance = math.sqrt(dx * dx + dy * dy + dz * dz)
            from_north = 0
            for edge in _SECTOR_EDGES:
                from_north += abs(dx) > edge * abs(dy)
            sector = SECTORS - from_north if (dx * dy < 0) & (from_north > 0) else from_north
            key = np.int32(min(distance * per_step, steps)) << 4 | sector
            keys[j] = key if (distance > 0) & (distance * per_step < steps) else -1
        found = np.uint64(0)
        for j in range(later, stop):
            near[found] = j
            found += np.uint64(keys[j] >= 0)
        own_first, own_second = values[i, 0], values[i, 1]
        for pair in range(found):
            other = near[pair]
            at = np.uint64(4 * (bin_of_step[np.uint64(keys[other] >> 4)] + (keys[other] & 15)))
            first_gap, second_gap = values[other, 0] - own_first, values[other, 1] - own_second
            distance = distances[other]
            sums[at] += 1.0
            sums[at + one] += distance
            sums[at + one + one] += first_gap * first_gap
            sums[at + one + one + one] += second_gap * second_gap
