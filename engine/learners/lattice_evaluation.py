"""Evaluates trees on a regular lattice, where every feature changes steadily along a row.

A split then cuts a row in one place. So whole stretches of rows go down a tree, and a leaf adds its
value where a stretch starts and takes it off where it ends. The work grows with the leaves that a
row crosses, not with its points. Where each feature follows one of the lattice's own axes, whole
boxes go down, and each leaf is visited once.
"""

from typing import NamedTuple

import numpy as np

from ..parallel import parallel_map
from ..runtime.arrays import Floats, Integers
from ..runtime.compiled import compiled, inlined
from .tree_evaluation import NodeValues, Trees, as_arrays

_ROWS_PER_TASK = 1024


class Lattice(NamedTuple):
    """The features at [k, j, i] are `origin + (k, j, i) @ steps`."""

    origin: Floats
    steps: Floats
    shape: tuple[int, ...]

    def features(self) -> Floats:
        """A row for each point, in the lattice's own order."""
        return self.origin + np.indices(self.shape).reshape(3, -1).T @ self.steps


class LatticeTrees:
    def __init__(self, trees: Trees) -> None:
        self._trees, self._depth = trees, int(trees.depth.max())
        # scikit-learn rounds a feature to 32 bits, and then compares. This is the same test.
        below = trees.threshold.astype(np.float32)
        below = np.where(below > trees.threshold, np.nextafter(below, -np.inf), below)
        self._limits = (below.astype(float) + np.nextafter(below, np.inf)) / 2

    def means(self, lattice: Lattice) -> Floats:
        """The mean over the trees, by target or class and then as the lattice is shaped."""
        trees, (layers, rows, columns) = self._trees, lattice.shape
        nodes, values = (
            (trees.left, trees.right, trees.feature, self._limits),
            as_arrays(trees.values),
        )
        if (np.count_nonzero(lattice.steps, axis=0) <= 1).all():
            axes, steps = (
                np.abs(lattice.steps).argmax(axis=0),
                lattice.steps.sum(axis=0, dtype=float),
            )
            sums = np.zeros((trees.values.shape[1], layers + 1, rows + 1, columns + 1))
            _sum_boxes(trees.roots, nodes, values, self._depth, lattice.origin, axes, steps, sums)
            for axis in (1, 2, 3):
                sums.cumsum(axis, out=sums)
            return sums[:, :-1, :-1, :-1] / len(trees.roots)
        row_starts = lattice._replace(shape=(layers, rows, 1)).features()
        along = np.ascontiguousarray(lattice.steps[2], dtype=float)

        def evaluate(first: int) -> Floats:
            starts = np.ascontiguousarray(row_starts[first : first + _ROWS_PER_TASK].T)
            sums = np.zeros((trees.values.shape[1], starts.shape[1], columns + 1))
            _sum_rows(trees.roots, nodes, values, self._depth, starts, along, sums)
            return sums[:, :, :-1].cumsum(axis=2) / len(trees.roots)

        parts = parallel_map(evaluate, range(0, len(row_starts), _ROWS_PER_TASK))
        return np.concatenate(parts, axis=1).reshape(-1, *lattice.shape)


@compiled
def _sum_boxes(
    roots: Integers,
    nodes: tuple[Integers, Integers, Integers, Floats],
    values: NodeValues,
    depth: int,
    origin: Floats,
    axes: Integers,
    steps: Floats,
    sums: Floats,
) -> None:
    """Leave each leaf's value at its box's corners, with the signs that running sums undo."""
    left, right, feature, limits = nodes
    entries, outputs, amounts = values
    boxes = np.zeros((depth + 1, 7), np.int64)  # where each axis starts and ends, and the node
    for root in roots:
        for axis in range(3):
            boxes[0, 2 * axis], boxes[0, 2 * axis + 1] = 0, sums.shape[axis + 1] - 1
        node, level = np.int64(root), 0
        while level >= 0:
            if left[node] < 0:
                for entry in range(entries[node], entries[node + 1]):
                    for corner in range(8):
                        a, b, c = corner >> 2, (corner >> 1) & 1, corner & 1
                        k, j, i = boxes[level, a], boxes[level, 2 + b], boxes[level, 4 + c]
                        sums[outputs[entry], k, j, i] += amounts[entry] * (1 - 2 * (a ^ b ^ c))
                level -= 1
                node = boxes[level, 6]
                continue
            f = feature[node]
            near, far, side = root + left[node], root + right[node], 2 * axes[f]
            if steps[f] < 0:
                near, far = far, near
            low, high = boxes[level, side], boxes[level, side + 1]
            cut = _cut(limits[node] - origin[f], _per_step(steps[f]), low, high)
            if low < cut < high:
                for edge in range(6):
                    boxes[level + 1, edge] = boxes[level, edge]
                boxes[level, side] = boxes[level + 1, side + 1] = cut
                boxes[level, 6] = far
                level += 1
            node = near if cut > low else far


@inlined
def _per_step(step: float) -> float:
    return 1.0 / step if step else 1e300


@inlined
def _cut(ahead: float, per_step: float, low: int, high: int) -> int:
    """The first point from `low` to `high` that lies past a limit, which is `ahead` of point 0."""
    return int(min(max(ahead * per_step + 1.0, float(low)), float(high)))


@compiled
def _sum_rows(
    roots: Integers,
    nodes: tuple[Integers, Integers, Integers, Floats],
    values: NodeValues,
    depth: int,
    starts: Floats,
    along: Floats,
    sums: Floats,
) -> None:
    left, right, feature, limits = nodes
    entries, outputs, amounts = values
    count, columns = starts.shape[1], sums.shape[2] - 1
    # What each feature spans over all the rows. A split outside that needs no look at any row.
    least, most = np.empty(len(along)), np.empty(len(along))
    for each in range(len(along)):
        least[each] = starts[each].min() + min(along[each] * (columns - 1), 0.0)
        most[each] = starts[each].max() + max(along[each] * (columns - 1), 0.0)
    # A stack of stretches. One child's replace its parent's, and the other's go on top.
    size = count * (depth + 1) + 1
    rows, lows, highs = (
        np.empty(size, np.uint32),
        np.empty(size, np.uint32),
        np.empty(size, np.uint32),
    )
    waiting = np.empty((depth + 1, 3), np.int64)
    for root in roots:
        for row in range(count):
            rows[row], lows[row], highs[row] = row, 0, columns
        node, first, last, level = np.int64(root), np.uint64(0), np.uint64(count), 0
        while True:
            if left[node] < 0:
                for entry in range(entries[node], entries[node + 1]):
                    output, amount = np.uint64(outputs[entry]), amounts[entry]
                    for s in range(first, last):
                        sums[output, rows[s], lows[s]] += amount
                        sums[output, rows[s], highs[s]] -= amount
                if not level:
                    break
                level -= 1
                node = waiting[level, 0]
                first, last = np.uint64(waiting[level, 1]), np.uint64(waiting[level, 2])
                continue
            f, limit = np.uint64(feature[node]), limits[node]
            near, far = root + left[node], root + right[node]
            if not least[f] <= limit < most[f]:
                node = far if limit < least[f] else near
                continue
            if along[f] < 0:
                near, far = far, near
            per_step = _per_step(along[f])
            kept, added = first, last
            for s in range(first, last):
                row, low, high = rows[s], lows[s], highs[s]
                cut = _cut(limit - starts[f, row], per_step, low, high)
                rows[kept], lows[kept], highs[kept] = row, low, cut
                rows[added], lows[added], highs[added] = row, cut, high
                kept += np.uint64(cut > low)
                added += np.uint64(cut < high)
            if added == last:
                node, last = near, kept
                continue
            if kept > first:
                waiting[level, 0], waiting[level, 1], waiting[level, 2] = near, first, kept
                level += 1
            node, first, last = far, last, added
