"""Shrinks a global system for one small tile of targets, without changing its result.

Across a tile, the covariance with a distant sample is so smooth that a polynomial gives it to
about 1e-12. All distant samples together then cost no more than the polynomial's 91 terms.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from ...runtime.arrays import Floats, Integers
from ..covariance import covariance_matrix, smooth_across
from .system import Targets

_DEGREE = 12
_FAR_IN_RADII = 4.0
_TARGETS_PER_TILE = 2048

_NODES = chebpts1(_DEGREE + 1)
_X_DEGREES, _Y_DEGREES = np.nonzero(np.add.outer(*[np.arange(_DEGREE + 1)] * 2) <= _DEGREE)
_NODE_AXES = np.array([*np.meshgrid(_NODES, _NODES, indexing="ij"), 0 * np.outer(_NODES, _NODES)])
_ALONG_AXIS = np.linalg.inv(chebvander(_NODES, _DEGREE))
_NODES_TO_TERMS = np.kron(_ALONG_AXIS, _ALONG_AXIS)[_X_DEGREES * (_DEGREE + 1) + _Y_DEGREES]


class Expansion(NamedTuple):
    """Covariances, samples by targets, are `far.T @ features[:len(far)]` for distant samples and
    the remaining rows of `features` for the `near` ones."""

    far: Floats
    near: Integers
    features: Floats


def tiles(axes: Floats) -> Iterator[Integers]:
    """Compact groups of targets."""
    waiting = [np.arange(axes.shape[1])]
    while waiting:
        members = waiting.pop()
        if len(members) <= _TARGETS_PER_TILE:
            yield members
            continue
        points, middle = axes.take(members, axis=1), len(members) // 2
        members = members[np.argpartition(points[np.ptp(points, axis=1).argmax()], middle)]
        waiting += [members[:middle], members[middle:]]


def expand(samples: Floats, tile: Targets) -> Expansion | None:
    """None where the plain covariances cost less, or the tile isn't flat."""
    low, high = tile.axes.min(axis=1), tile.axes.max(axis=1)
    centre, half_size = (low + high)[:, None] / 2, (high - low)[:, None] / 2
    if len(tile.drift) < _TARGETS_PER_TILE // 4 or half_size[2] > 0 or half_size[:2].min() == 0:
        return None
    near = np.flatnonzero(
        ~smooth_across(tile.covariance, samples - centre, half_size, _FAR_IN_RADII)
    )
    if len(near) + len(_NODES_TO_TERMS) > 0.6 * samples.shape[1]:
        return None
    nodes = centre + half_size * _NODE_AXES.reshape(3, -1)
    far = _NODES_TO_TERMS @ covariance_matrix(tile.covariance, nodes, samples)
    far[:, near] = 0.0
    along_x, along_y = chebvander((tile.axes - centre)[:2] / half_size[:2], _DEGREE).swapaxes(1, 2)
    # A block's points are symmetric about its centre, so samples and targets can change places.
    exact = covariance_matrix(tile.covariance, samples[:, near], tile.axes)
    return Expansion(far, near, np.vstack([along_x[_X_DEGREES] * along_y[_Y_DEGREES], exact]))
