"""Evaluates scikit-learn's trees, several times faster than its own `predict`.

All rows go down a tree together and are partitioned at each node, with no branch to mispredict.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..arrays import Flags, Floats, Integers
from ..compiled import compiled
from ..parallel import parallel_map

_ROWS_PER_TASK = 8192
_ARRAYS = {
    "children_left": np.int32,
    "children_right": np.int32,
    "feature": np.int32,
    "threshold": np.float64,
    "missing_go_to_left": np.uint8,
    "n_node_samples": np.int32,
    "weighted_n_node_samples": np.float64,
}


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
    def of(cls, estimators: Iterable[Any], classes: int = 0) -> Trees:
        """Classifiers need the number of `classes`, as one may not have seen them all."""
        return cls.joined([cls._of_one(estimator, classes) for estimator in estimators])

    @classmethod
    def joined(cls, parts: Sequence[Trees]) -> Trees:
        ends = np.concatenate([part.ends - part.roots for part in parts]).cumsum()
        arrays = map(np.concatenate, zip(*(part[2:-1] for part in parts), strict=True))
        values = sparse.vstack([part.values for part in parts], format="csr")
        return cls._make([np.append(0, ends[:-1]), ends, *arrays, values])

    @classmethod
    def _of_one(cls, estimator: Any, classes: int) -> Trees:
        tree = estimator.tree_
        dense = tree.value.reshape(tree.node_count, -1)
        held = np.flatnonzero(dense)
        starts = np.searchsorted(held, np.arange(len(dense) + 1) * dense.shape[1]).astype(np.int32)
        columns = (estimator.classes_ if classes else np.arange(dense.shape[1])).astype(np.int32)
        values = sparse.csr_array(
            (dense.ravel()[held], columns[held % dense.shape[1]], starts),
            shape=(len(dense), classes or dense.shape[1]),
        )
        arrays = [getattr(tree, name).astype(kind) for name, kind in _ARRAYS.items()]
        depths = tree.compute_node_depths().astype(np.int32)
        return cls._make([np.array([0]), np.array([len(dense)]), *arrays, depths, values])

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
            _sum_trees(self.roots, self.left, self.right, *splits, values, columns, skipped, totals)
            return totals

        totals = np.hstack(parallel_map(total, range(0, len(features), _ROWS_PER_TASK)))
        return (totals / (len(self.roots) - (0 if hidden is None else hidden.sum(axis=0)))).T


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
    totals: Floats,
) -> None:
    count, one = columns.shape[1], np.uint64(1)
    entries, outputs, amounts = values
    # A node's rows are a stretch of one list, and its children's the same stretch of the other.
    rows = np.empty((2, count + 1), np.uint32)
    waiting = np.empty((count + 2, 4), np.int64)
    for tree in range(len(roots)):
        shown = 0
        for row in range(count):
            rows[0, shown] = row
            shown += len(hidden) == 0 or not hidden[tree, row]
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
