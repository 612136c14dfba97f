"""Evaluates decision trees, several times faster than scikit-learn's `predict`.

All rows go down a tree together and are partitioned at each node, with no branch to mispredict.
Rows that are alike, as neighbouring cells are, pass most nodes whole.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..parallel import parallel_map
from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.compiled import compiled

_ROWS_PER_TASK, _LIKE_ROWS, _UNLIKE_ROWS = 16384, 1024, 4096


class Trees(NamedTuple):
    """The nodes of all trees, end to end. Children count from their tree's root."""

    roots: Integers
    ends: Integers
    left: Integers
    right: Integers
    feature: Integers
    threshold: Floats
    missing_goes_left: Integers
    samples: Integers
    weight: Floats
    depth: Integers  # the root's is 1
    values: sparse.csr_array  # a row per node, and a column per target or class

    @classmethod
    def joined(cls, parts: Sequence[Trees]) -> Trees:
        ends = np.concatenate([part.ends - part.roots for part in parts]).cumsum()
        arrays = map(np.concatenate, zip(*(part[2:-1] for part in parts), strict=True))
        values = sparse.vstack([part.values for part in parts], format="csr")
        return cls._make([np.append(0, ends[:-1]), ends, *arrays, values])

    def cut_back(self, count: int, max_depth: int | None, min_samples_split: int) -> Trees:
        """The first `count` trees, as they would have grown under these two limits."""
        is_leaf = (self.depth > (max_depth or np.inf)) | (self.samples < min_samples_split)
        left = np.where(is_leaf, -1, self.left)
        return self._replace(roots=self.roots[:count], ends=self.ends[:count], left=left)

    def mean(self, features: Floats, hidden: Flags | None = None) -> Floats:
        """`means` of trees with one target."""
        return self.means(features, hidden)[:, 0]

    def means(self, features: Floats, hidden: Flags | None = None) -> Floats:
        """Each row's mean over the trees, leaving out those where `hidden[tree, row]` is set."""

        def total(start: int) -> Floats:
            rows = slice(start, start + _ROWS_PER_TASK)
            columns = np.ascontiguousarray(features[rows].T, dtype=np.float32)
            skipped = np.empty((0, 0), bool) if hidden is None else hidden[:, rows].copy()
            splits = self.feature, self.threshold, self.missing_goes_left
            totals = np.zeros((self.values.shape[1], columns.shape[1]))
            values = as_arrays(self.values)
            _sum_trees(
                self.roots,
                self.left,
                self.right,
                *splits,
                values,
                columns,
                skipped,
                _rows_together(columns),
                totals,
            )
            return totals

        totals = np.hstack(parallel_map(total, range(0, len(features), _ROWS_PER_TASK)))
        return (totals / (len(self.roots) - (0 if hidden is None else hidden.sum(axis=0)))).T


def _rows_together(columns: Floats) -> int:
    """Small groups of like rows pass more nodes whole. Unlike ones share a node's cost better."""
    are_alike = np.ptp(columns[:, :_LIKE_ROWS], axis=1) < np.ptp(columns, axis=1) / 2
    return _LIKE_ROWS if are_alike.any() else _UNLIKE_ROWS


NodeValues = tuple[Integers, Integers, Floats]


def as_arrays(values: sparse.csr_array) -> NodeValues:
    """Where each node's entries start, and each entry's column and value."""
    return values.indptr, values.indices, values.data


@compiled
def _sum_trees(
    roots: Integers,
    left: Integers,
    right: Integers,
    feature: Integers,
    threshold: Floats,
    missing_goes_left: Integers,
    values: NodeValues,
    columns: Floats,
    hidden: Flags,
    together: int,
    totals: Floats,
) -> None:
    one, (entries, outputs, amounts) = np.uint64(1), values
    # A node's rows are a stretch of one list, and its children's the same stretch of the other.
    rows = np.empty((2, together + 1), np.uint32)
    waiting = np.empty((together + 2, 4), np.int64)
    least, most = np.empty(len(columns), np.float32), np.empty(len(columns), np.float32)
    for step in range(-(-columns.shape[1] // together) * len(roots)):
        first, tree = step // len(roots) * together, step % len(roots)
        last, shown = min(first + together, columns.shape[1]), 0
        if tree == 0:
            for column in range(len(columns)):  # a missing value makes both NaN
                least[column] = columns[column, first:last].min()
                most[column] = columns[column, first:last].max()
        if len(hidden):
            for row in range(first, last):
                rows[0, shown] = row
                shown += not hidden[tree, row]
        else:
            shown = last - first
            for row in range(shown):
                rows[0, row] = first + row
        node, start, end, side, depth = roots[tree], 0, shown, 0, 0
        while True:
            if left[node] < 0:
                for entry in range(entries[node], entries[node + 1]):
                    output, amount = np.uint64(outputs[entry]), amounts[entry]
                    for i in range(np.uint64(start), np.uint64(end)):
                        totals[output, rows[side, i]] += amount
                if not depth:
                    break
                depth -= 1
                node, start = waiting[depth, 0], waiting[depth, 1]
                end, side = waiting[depth, 2], waiting[depth, 3]
                continue
            low, high, other = np.uint64(start), np.uint64(end), 1 - side
            column, limit, missing_left = feature[node], threshold[node], missing_goes_left[node]
            if most[column] <= limit or least[column] > limit:
                node = roots[tree] + (left[node] if most[column] <= limit else right[node])
                continue
            for i in range(np.uint64(start), np.uint64(end)):
                member = rows[side, i]
                x = columns[column, member]
                goes_left = np.uint64(not x > limit if missing_left else x <= limit)
                rows[other, low] = rows[other, high - one] = member
                low += goes_left
                high -= one - goes_left
            split, side = int(np.int64(low)), other
            if start < split < end:
                waiting[depth, 0], waiting[depth, 1] = roots[tree] + right[node], split
                waiting[depth, 2], waiting[depth, 3] = end, side
                depth += 1
            if start < split:
                node, end = roots[tree] + left[node], split
            else:
                node = roots[tree] + right[node]
