"""Evaluates scikit-learn's regression trees, several times faster than its own `predict`.

All rows go down a tree together and are partitioned at each node, with no branch to mispredict.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..compiled import compiled
from ..parallel import parallel_map

_ROWS_PER_TASK = 8192
_ARRAYS = (
    *("children_left", "children_right", "feature", "threshold", "missing_go_to_left", "value"),
    *("n_node_samples", "weighted_n_node_samples"),
)


class Trees(NamedTuple):
    """The nodes of all trees, end to end. Children count from their tree's root."""

    roots: Integers
    left: Integers
    right: Integers
    feature: Integers
    threshold: Floats
    missing_goes_left: Integers
    value: Floats
    samples: Integers
    weight: Floats
    depth: Integers  # the root's is 1
    ends: Integers

    @classmethod
    def of(cls, estimators: Sequence[Any]) -> Trees:
        trees = [estimator.tree_ for estimator in estimators]
        edges = np.cumsum([0] + [tree.node_count for tree in trees])
        arrays = [
            np.concatenate([getattr(tree, name).ravel() for tree in trees]) for name in _ARRAYS
        ]
        depths = np.concatenate([tree.compute_node_depths() for tree in trees])
        return cls._make([edges[:-1], *arrays, depths, edges[1:]])

    def cut_back(self, count: int, max_depth: int | None, min_samples_split: int) -> Trees:
        """The first `count` trees, as they would have grown under these two limits."""
        is_leaf = (self.depth > (max_depth or np.inf)) | (self.samples < min_samples_split)
        left = np.where(is_leaf, -1, self.left)
        return self._replace(roots=self.roots[:count], ends=self.ends[:count], left=left)

    def mean(self, features: Floats, hidden: Flags | None = None) -> Floats:
        """Each row's mean over the trees, leaving out those where `hidden[tree, row]` is set."""

        def total(start: int) -> Floats:
            rows = slice(start, start + _ROWS_PER_TASK)
            columns = np.ascontiguousarray(features[rows].T, dtype=np.float32)
            skipped = np.empty((0, 0), bool) if hidden is None else hidden[:, rows].copy()
            splits = self.feature, self.threshold, self.missing_goes_left
            return _sum_trees(
                self.roots, self.left, self.right, *splits, self.value, columns, skipped
            )

        totals = np.concatenate(parallel_map(total, range(0, len(features), _ROWS_PER_TASK)))
        return totals / (len(self.roots) - (0 if hidden is None else hidden.sum(axis=0)))


@compiled
def _sum_trees(
    roots: Integers,
    left: Integers,
    right: Integers,
    feature: Integers,
    threshold: Floats,
    missing_goes_left: Integers,
    value: Floats,
    columns: Floats,
    hidden: Flags,
) -> Floats:
    count, one = columns.shape[1], np.uint64(1)
    totals = np.zeros(count)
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
                for i in range(np.uint64(start), np.uint64(end)):
                    totals[rows[side, i]] += value[node]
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
    return totals
