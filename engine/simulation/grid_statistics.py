"""Statistics of gridded fields, with NaN where there is no value."""

from typing import NamedTuple, Self

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import jensenshannon

from ..runtime.arrays import Flags, Floats, Integers

_MOST_PAIRS = 300_000
_HISTOGRAM_BINS = 50


def _pairs(field: np.ndarray, lag: int, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """Along the rows (axis 1) or the columns (axis 0). A large field gives every few lines."""
    lines = np.moveaxis(field, axis, -1)[:: field.size // _MOST_PAIRS + 1]
    return lines[:, lag:], lines[:, : max(lines.shape[1] - lag, 0)]


def grid_variogram(
    field: Floats, lags: Integers, other: Floats | None = None, are_classes: bool = False
) -> Floats:
    """Along rows and columns together. With an `other` field, it is their cross-variogram."""
    found = np.full(len(lags), np.nan)
    for place, lag in enumerate(lags):
        total, count = 0.0, 0
        for axis in (0, 1):
            change = np.subtract(*_pairs(field, lag, axis), dtype=float)
            change = np.abs(np.sign(change)) if are_classes else change
            products = change * (
                change if other is None else np.subtract(*_pairs(other, lag, axis))
            )
            total, count = total + np.nansum(products), count + np.isfinite(products).sum()
        found[place] = total / count / 2 if count else np.nan
    return found


def image_semivariances(scores: Floats, distances: Floats, are_classes: bool) -> Floats:
    """At distances in cells, up to half the image, past which it stays as it is."""
    lags = np.unique(np.geomspace(1, max(max(scores.shape) // 2, 1), 24).round().astype(int))
    measured = np.fmax.accumulate(
        np.append(0, grid_variogram(scores, lags, are_classes=are_classes))
    )
    return np.interp(distances, np.append(0, lags), measured)


def connectivity(is_high: Flags, lags: Integers, axis: int) -> Floats:
    """Of the pairs of high cells at each lag, the share that high cells join, side to side."""
    bodies, found = ndimage.label(is_high)[0], np.full(len(lags), np.nan)
    for place, lag in enumerate(lags):
        first, second = _pairs(bodies, lag, axis)
        if both := np.count_nonzero((first > 0) & (second > 0)):
            found[place] = np.count_nonzero((first > 0) & (first == second)) / both
    return found


def jensen_shannon(first: Floats, second: Floats) -> float:
    """The divergence, in bits, between two sets of values, over equal bins that span both."""
    edges = np.histogram_bin_edges(np.append(first, second), _HISTOGRAM_BINS)
    return float(
        jensenshannon(np.histogram(first, edges)[0], np.histogram(second, edges)[0], 2) ** 2
    )


class Copying(NamedTuple):
    """Shares of a realisation: the cells in patches that were copied whole, and the largest one."""

    share: float
    largest: float

    @classmethod
    def of(cls, sources: Integers, image_columns: int) -> Self:
        """`sources` has each cell's flat index in the image, or -1."""
        rows, columns = np.arange(len(sources))[:, None], np.arange(sources.shape[1])
        shifts = np.where(sources < 0, np.nan, sources - (rows * image_columns + columns))
        # On a grid twice as fine, the cells between two cells say whether those are joined.
        joined = np.zeros(2 * np.array(sources.shape) - 1, dtype=bool)
        joined[::2, ::2] = sources >= 0
        joined[1::2, ::2] = shifts[1:] == shifts[:-1]
        joined[::2, 1::2] = shifts[:, 1:] == shifts[:, :-1]
        sizes = np.bincount(ndimage.label(joined)[0][::2, ::2].ravel())[1:]
        cells = max(int(sizes.sum()), 1)
        return cls(float(sizes[sizes > 1].sum() / cells), float(sizes.max(initial=0) / cells))
