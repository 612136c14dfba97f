"""Targets: the ground that probably exceeds the threshold, and every sample that does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..covariate import CovariateLayer
from ..grid import WHOLE
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import Samples
from .local_distributions import LocalDistributions
from .simulation import PreparedSimulation

# A sample stands for the ground within this share of the way to its nearest neighbour. Patches
# that near each other are one target, and a smaller one with no high sample is too slight to visit.
_SAMPLE_REACH, _MOST_TIMES_USUAL, _FEWEST_CELLS = 0.25, 2, 4
_LEAST_SHARE_OF_A_ROCK = 0.2


class Anomalies(NamedTuple):
    ranks: Integers  # of each cell's target, or 0
    columns: dict[str, np.ndarray]  # a row for each target, by rank


def find_anomalies(
    prepared: PreparedSimulation,
    samples: Samples | None,
    layers: Sequence[CovariateLayer],
    local: LocalDistributions,
    least_probability: float,
) -> Anomalies:
    """They rank by their expected excess over the background, times their area."""
    grid, inside = prepared.area.grid, prepared.inside
    at, assays, is_high = _samples_on_the_map(prepared, samples, local.threshold)
    reaches, usual_reach = _reaches(at)
    is_likely = local.probability >= np.float32(least_probability)
    is_target = inside & (is_likely | _discs(grid.shape, at[is_high], reaches[is_high]))
    bridged = ndimage.maximum_filter(is_target, 2 * int(usual_reach / 2 + 0.5) + 1)
    patches, count = ndimage.label(bridged, np.ones((3, 3)))
    patches *= is_target
    fewest = max(_FEWEST_CELLS, np.pi * usual_reach**2)
    is_kept = np.bincount(patches.ravel(), minlength=count + 1) >= fewest
    is_kept[patches[tuple(at[is_high].T)]], is_kept[0] = True, False
    cells = np.nonzero(is_kept[patches])
    patch, means = patches[cells], local.means_at(cells)
    excess = np.bincount(patch, local.excess(cells, means), count + 1)
    kept = np.flatnonzero(is_kept)[np.argsort(-excess[is_kept], kind="stable")]
    ranks = np.zeros(count + 1, dtype=np.int32)
    ranks[kept] = np.arange(len(kept)) + 1

    def total(of: Floats | None) -> Floats:
        return np.bincount(patch, of, count + 1)[kept].astype(float)

    by_mean, sizes = np.lexsort((means, ranks[patch])), total(None)
    peaks = by_mean[sizes.cumsum().astype(int) - 1]
    x, y = grid.centres_of(cells[0][peaks], cells[1][peaks]).T
    sampled, highest = ranks[patches[tuple(at.T)]], np.full(len(kept) + 1, np.nan)
    np.fmax.at(highest, sampled, assays)
    counts = np.bincount(sampled, minlength=len(kept) + 1)[1:]
    unsampled = "inferred from covariates" if layers else "inferred from patterns"
    if prepared.guide and not layers:
        unsampled = "inferred from nearby samples"
    cell_area, expected = float(grid.cell_size) ** 2, total(local.probability[cells])
    columns = {
        "rank": ranks[kept],
        "probability": expected / sizes,
        "area": sizes * cell_area,
        "expected": expected * cell_area,
        "mean": total(means) / sizes,
        "peak": means[peaks].astype(float),
        "excess": excess[kept] * cell_area,
        "x": x,
        "y": y,
        "samples": counts,
        "highest": highest[1:],
        "geology": _geology(layers, cells, ranks[patch], len(kept)),
        "basis": np.where(counts > 0, "sampled", unsampled),
    }
    return Anomalies(ranks[patches], columns)


def _samples_on_the_map(
    prepared: PreparedSimulation, samples: Samples | None, threshold: float
) -> tuple[Integers, Floats, Flags]:
    """Their cells, their assays, and which are above the threshold."""
    if samples is None:
        return np.empty((0, 2), dtype=int), np.empty(0), np.empty(0, dtype=bool)
    some = samples.subset(prepared.area.holds(samples.coordinates))
    return prepared.area.grid.cells_of(some.coordinates), some.values, some.is_above(threshold)


def _reaches(at: Integers) -> tuple[Floats, float]:
    """How far each sample stands for, in cells, and how far the usual one does."""
    if len(distinct := np.unique(at, axis=0)) < 2:
        return np.zeros(len(at)), 0.0
    reaches = _SAMPLE_REACH * KDTree(distinct).query(at, [2])[0][:, 0]
    usual = float(np.median(reaches))
    return np.minimum(reaches, _MOST_TIMES_USUAL * usual), usual


def _discs(shape: tuple[int, ...], at: Integers, reaches: Floats) -> Flags:
    near = np.zeros(shape, dtype=bool)
    for cell, reach in zip(at, reaches, strict=True):
        low, high = np.maximum(cell - int(reach), 0), np.minimum(cell + int(reach) + 1, shape)
        rows, columns = np.ogrid[low[0] : high[0], low[1] : high[1]]
        near[rows, columns] |= np.hypot(rows - cell[0], columns - cell[1]) <= reach
    return near


def _geology(
    layers: Sequence[CovariateLayer], cells: tuple[Integers, ...], ranks: Integers, count: int
) -> np.ndarray:
    """Each target's main classes, of the last layer that has classes: the lithology, if given."""
    layer = next((layer for layer in reversed(layers) if layer.covariate.is_class), None)
    if layer is None:
        return np.full(count, "")
    codes = layer.on_grid[WHOLE][cells]
    known = ~np.isnan(codes)
    classes, numbers = np.unique(codes[known], return_inverse=True)
    tally = np.zeros((count, len(classes)))
    np.add.at(tally, (ranks[known] - 1, numbers), 1)

    def named(shares: Floats) -> str:
        order = np.argsort(-shares, kind="stable")
        main = order[shares[order] >= min(_LEAST_SHARE_OF_A_ROCK, shares.max(initial=0) or 1)]
        return ", ".join(
            f"{layer.covariate.class_name(classes[i])} ({shares[i]:.0%})" for i in main
        )

    sizes = np.bincount(ranks, minlength=count + 1)[1:]
    return np.array([named(shares) for shares in tally / sizes[:, None]], dtype=str)
