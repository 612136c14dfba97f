"""What one fully grown forest says of held-out rows under every limit on its trees.

Fewer trees are a prefix of the forest, and limits on depth and node size stop a row at one of its
leaf's ancestors. So only the nodes that the rows pass through need to be kept.
"""

import numpy as np
from scipy import sparse

from ..runtime.arrays import Floats, Integers
from ..runtime.compiled import compiled
from .tree_evaluation import NodeValues, Trees, as_arrays


class Truncations:
    def __init__(self, trees: Trees, rows: Floats) -> None:
        self._leaves = np.empty((len(trees.roots), len(rows)), np.uint32)
        splits = trees.left, trees.right, trees.feature, trees.threshold
        rows = np.ascontiguousarray(rows, dtype=np.float32)
        visited, self._parents = _trace(trees.roots, splits, rows, self._leaves)
        self._depths, self._values = trees.depth[visited], trees.values[visited]
        self._parent_sizes = trees.samples[visited[self._parents]]
        self.depth = int(self._depths.max()) - 1

    def outputs(self, count: int, max_depth: int, min_samples_split: int) -> Floats:
        """Each row's mean over the first `count` trees, by target or class."""
        nodes = self._stops(max_depth, min_samples_split)[self._leaves[:count].T].ravel()
        picks = sparse.csr_array(
            (np.full(len(nodes), 1 / count), nodes, np.arange(0, len(nodes) + 1, count)),
            shape=(self._leaves.shape[1], len(self._depths)),
        )
        return (picks @ self._values).toarray()

    def squared_errors(
        self, limits: tuple[int, int], mix: tuple[Integers, Floats], truth: Floats, weights: Floats
    ) -> Floats:
        """For each number of trees. `mix` gives each row's sample, and its share in that sample."""
        first_target = self._values[:, [0]].toarray().ravel()
        stops = self._stops(*limits)
        return _squared_errors(self._leaves, first_target[stops], *mix, truth, weights)

    def tallies(self, limits: tuple[int, int], truth: Integers, weights: Floats) -> Floats:
        """For each number of trees, the weight that each class gets rightly, and in all."""
        tallies = np.zeros((len(self._leaves), 2, self._values.shape[1]))
        _tally(self._leaves, self._stops(*limits), as_arrays(self._values), truth, weights, tallies)
        return tallies

    def _stops(self, max_depth: int, min_samples_split: int) -> Integers:
        return _stops(self._parents, self._depths, self._parent_sizes, max_depth, min_samples_split)


@compiled
def _trace(
    roots: Integers,
    splits: tuple[Integers, Integers, Integers, Floats],
    rows: Floats,
    leaves: Integers,
) -> tuple[Integers, Integers]:
    """The nodes that are passed, each after its parent, and their parents. A root is its own."""
    left, right, feature, threshold = splits
    numbers = np.full(len(left), -1, np.int32)
    visited, parents = np.empty(len(left), np.int32), np.empty(len(left), np.uint32)
    count = 0
    for tree, root in enumerate(roots):
        for row in range(len(rows)):
            node, parent = root, count
            while True:
                if numbers[node] < 0:
                    numbers[node], visited[count], parents[count] = count, node, parent
                    count += 1
                parent = numbers[node]
                if left[node] < 0:
                    break
                goes_left = rows[row, feature[node]] <= threshold[node]
                node = root + (left[node] if goes_left else right[node])
            leaves[tree, row] = parent
    return visited[:count].copy(), parents[:count].copy()


@compiled
def _stops(
    parents: Integers, depths: Integers, parent_sizes: Integers, max_depth: int, least_split: int
) -> Integers:
    """Where a row that is bound for each node stops."""
    stops = np.arange(len(parents), dtype=np.uint32)
    for node in range(len(parents)):
        if depths[node] > max_depth + 1 or parent_sizes[node] < least_split:
            stops[node] = stops[parents[node]]
    return stops


@compiled
def _squared_errors(
    leaves: Integers,
    values: Floats,
    samples: Integers,
    shares: Floats,
    truth: Floats,
    weights: Floats,
) -> Floats:
    sums, errors = np.zeros(len(truth)), np.empty(len(leaves))
    for tree in range(len(leaves)):
        for row in range(leaves.shape[1]):
            sums[np.uint64(samples[row])] += shares[row] * values[leaves[tree, row]]
        total = 0.0
        for sample in range(len(truth)):
            total += weights[sample] * (sums[sample] / (tree + 1) - truth[sample]) ** 2
        errors[tree] = total
    return errors


@compiled
def _tally(
    leaves: Integers,
    stops: Integers,
    values: NodeValues,
    truth: Integers,
    weights: Floats,
    tallies: Floats,
) -> None:
    entries, classes, amounts = values
    votes, leaders = np.zeros((len(truth), tallies.shape[2])), np.zeros(len(truth), np.int64)
    running = np.zeros((2, tallies.shape[2]))
    for row in range(len(truth)):
        running[0, 0] += weights[row] * (truth[row] == 0)
        running[1, 0] += weights[row]
    for tree in range(len(leaves)):
        for row in range(len(truth)):
            node, before = stops[leaves[tree, row]], leaders[row]
            leader = before
            # Votes only rise, so only a class that has just gained can take the lead.
            for entry in range(entries[node], entries[node + 1]):
                rival = classes[entry]
                votes[row, rival] += amounts[entry]
                ahead = votes[row, rival] - votes[row, leader]
                if ahead > 0 or (ahead == 0 and rival < leader):
                    leader = rival
            if leader != before:
                leaders[row] = leader
                for number, change in ((before, -weights[row]), (leader, weights[row])):
                    running[0, number] += change * (truth[row] == number)
                    running[1, number] += change
        tallies[tree] = running
