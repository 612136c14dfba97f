"""Kriging from each target's nearest samples.

From one target to the next only a sample or two changes, so the Cholesky factor is updated, not
rebuilt: a leaving sample is rotated out and an entering one is appended. Both steps are backward
stable, so no error builds up along the path.
"""

import math

import numpy as np
from scipy.sparse import csr_array

from ...runtime.arrays import Floats, Integers
from ...runtime.compiled import compiled, inlined
from ..covariance import fill_covariances
from .equations import factor_drift, solve_target
from .neighbour_search import nearest_along_path
from .system import Kriged, System, Targets

_LEAST_PIVOT = 1e-14
# By target: the weights, their samples, and Lagrange's multiplier.
_Weights = tuple[Floats, Integers, Floats]
_NO_WEIGHTS = np.empty((0, 0), np.float32), np.empty((0, 0), np.int32), np.empty(0)


class NearestSolver:
    def __init__(self, system: System, neighbours: int, noise: Floats | None = None) -> None:
        """`noise` is each sample's own error variance, which no estimate follows."""
        count = len(system.columns)
        self._system, self._neighbours = system, min(neighbours, count - (noise is None))
        self._sills = system.covariance.variance + (np.zeros(count) if noise is None else noise)

    def solve(self, targets: Targets) -> Kriged:
        return self._solve(targets, *self._nearest(targets, False))

    def leave_one_out(self, members: Integers | slice = slice(None)) -> Kriged:
        system = self._system
        samples = Targets(system.axes, system.columns[:, :-1], system.covariance, True)
        some = samples.subset(members)
        return self._solve(some, *self._nearest(some, True))

    def weights(self, targets: Targets, skip_coincident: bool = False) -> tuple[csr_array, Floats]:
        """For any number of right-hand sides: a row of weights for each target, and variances."""
        return self.weights_along(targets, *self._nearest(targets, skip_coincident))[:2]

    def weights_along(
        self, targets: Targets, path: Integers, members: Integers
    ) -> tuple[csr_array, Floats, Floats]:
        """`weights` of the given samples, and Lagrange's multipliers. The drift is none, or 1."""
        shape = members.shape
        found = np.empty(shape, np.float32), np.empty(shape, np.int32), np.zeros(len(path))
        variance = self._solve(targets, path, members, found).variance
        starts = np.arange(0, members.size + 1, shape[1], dtype=np.int32)
        size = shape[0], len(self._system.columns)
        return csr_array((found[0].ravel(), found[1].ravel(), starts), size), variance, found[2]

    def _nearest(self, targets: Targets, skip_coincident: bool) -> tuple[Integers, Integers]:
        axes = self._system.axes
        return nearest_along_path(axes, targets.axes, self._neighbours, skip_coincident)

    def _solve(
        self, targets: Targets, path: Integers, members: Integers, weights: _Weights = _NO_WEIGHTS
    ) -> Kriged:
        system = self._system
        estimate, explained = np.empty(len(path)), np.empty(len(path))
        _krige_along_path(
            (system.axes, system.columns, system.covariance.terms, system.covariance.offsets),
            (
                np.ascontiguousarray(targets.axes),
                np.ascontiguousarray(targets.drift),
                targets.covariance.terms,
                targets.covariance.offsets,
            ),
            self._sills,
            path,
            members,
            estimate,
            explained,
            weights,
        )
        return Kriged(estimate, targets.covariance.variance - explained)


_Points = tuple[Floats, Floats, Floats, Floats]


@compiled
def _krige_along_path(
    samples: _Points,
    targets: _Points,
    sills: Floats,
    path: Integers,
    members: Integers,
    estimate: Floats,
    explained: Floats,
    weights: _Weights,
) -> None:
    axes, columns, terms, offsets = samples
    target_axes, drift, target_terms, target_offsets = targets
    count, width = members.shape[1], columns.shape[1]
    # The factored samples, oldest first: their numbers, places, Lᵀ and whitened columns.
    held, held_axes = np.empty(count, np.int64), np.empty((3, count))
    upper, whitened = np.empty((count, count)), np.empty((width, count))
    factor, projected, vector = np.empty((width - 1, width)), np.empty(width), np.empty(count)
    for step in range(len(path)):
        changes = 0
        for slot in range(count):
            changes += step == 0 or members[step, slot] != members[step - 1, slot]
        if changes:
            rebuild = 3 * changes > count
            size = 0 if rebuild else count
            for slot in range(size):
                if members[step, slot] != members[step - 1, slot]:
                    _remove(members[step - 1, slot], size, held, held_axes, upper, whitened)
                    size -= 1
            for slot in range(count):
                sample = members[step, slot]
                if rebuild or sample != members[step - 1, slot]:
                    fill_covariances(terms, offsets, axes, sample, held_axes, size, vector)
                    sill = sills[sample]
                    left = max(sill - _whiten(upper, size, vector), _LEAST_PIVOT * sill)
                    _append(columns, sample, math.sqrt(left), vector, size, upper, whitened)
                    held[size] = sample
                    for axis in range(3):
                        held_axes[axis, size] = axes[axis, sample]
                    size += 1
            factor_drift(whitened, factor)
        target = path[step]
        fill_covariances(
            target_terms, target_offsets, target_axes, target, held_axes, count, vector
        )
        squares = _whiten(upper, count, vector)
        for column in range(width):
            projected[column] = _dot(whitened, column, vector, count)
        estimate[target], added_variance = solve_target(factor, projected, drift, target)
        explained[target] = squares - added_variance
        if len(weights[0]):
            if width > 1:
                weights[2][target] = multiplier = projected[0] * factor[0, 0]
                for slot in range(count):
                    vector[slot] += multiplier * whitened[0, slot]
            _unwhiten(upper, count, vector)
            for slot in range(count):
                weights[0][target, slot], weights[1][target, slot] = vector[slot], held[slot]


@inlined
def _dot(matrix: Floats, row: int, vector: Floats, size: int) -> float:
    total = 0.0
    for i in range(size):
        total += matrix[row, i] * vector[i]
    return total


@inlined
def _whiten(upper: Floats, size: int, vector: Floats) -> float:
    """Replace `vector` by L⁻¹ `vector`, and return its sum of squares.

    Two rows go at a time, which halves the passes over the vector. Unsigned indices spare the
    loop numba's check for negative ones, which would stop it from vectorising.
    """
    squares = 0.0
    for row in range(0, size - 1, 2):
        first = vector[row] * (1.0 / upper[row, row])
        second = (vector[row + 1] - first * upper[row, row + 1]) * (1.0 / upper[row + 1, row + 1])
        vector[row], vector[row + 1] = first, second
        squares += first * first + second * second
        for i in range(np.uint64(row + 2), np.uint64(size)):
            vector[i] -= first * upper[row, i] + second * upper[row + 1, i]
    if size % 2:
        vector[size - 1] /= upper[size - 1, size - 1]
        squares += vector[size - 1] * vector[size - 1]
    return squares


@inlined
def _unwhiten(upper: Floats, size: int, vector: Floats) -> None:
    """Replace `vector` by L⁻ᵀ `vector`."""
    for row in range(size - 1, -1, -1):
        left = vector[row]
        for i in range(np.uint64(row + 1), np.uint64(size)):
            left -= upper[row, i] * vector[i]
        vector[row] = left / upper[row, row]


@inlined
def _append(
    columns: Floats,
    sample: int,
    pivot: float,
    vector: Floats,
    size: int,
    upper: Floats,
    whitened: Floats,
) -> None:
    for row in range(size):
        upper[row, size] = vector[row]
    upper[size, size] = pivot
    for column in range(columns.shape[1]):
        known = _dot(whitened, column, vector, size)
        whitened[column, size] = (columns[sample, column] - known) / pivot


@inlined
def _remove(
    sample: int, size: int, held: Integers, held_axes: Floats, upper: Floats, whitened: Floats
) -> None:
    """Delete a sample's column of Lᵀ, and rotate the rows below it back into a triangle."""
    place = 0
    while held[place] != sample:
        place += 1
    last, one = np.uint64(size - 1), np.uint64(1)
    for row in range(place + 1):
        for i in range(np.uint64(place), last):
            upper[row, i] = upper[row, i + one]
    for row in range(place, size - 1):
        held[row] = held[row + 1]
        for axis in range(3):
            held_axes[axis, row] = held_axes[axis, row + 1]
        above, below = upper[row, row], upper[row + 1, row + 1]
        scale = 1.0 / math.sqrt(above * above + below * below)
        cos, sin = above * scale, below * scale
        for i in range(np.uint64(row), last):
            above, below = upper[row, i], upper[row + 1, i + one]
            upper[row, i], upper[row + 1, i] = cos * above + sin * below, cos * below - sin * above
        for column in range(whitened.shape[0]):
            above, below = whitened[column, row], whitened[column, row + 1]
            whitened[column, row] = cos * above + sin * below
            whitened[column, row + 1] = cos * below - sin * above
