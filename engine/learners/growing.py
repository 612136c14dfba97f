"""Grows the forests that scikit-learn's would, many times faster.

Its trees sort each feature anew at every node. Here each is sorted once, and a split only deals
the sorted lists out to the two sides.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..parallel import parallel_map
from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.compiled import compiled, inlined
from .learner import Settings
from .splitting import CONSTANT, Node, Table, best_cut, goes_left, next_random, random_cut
from .tree_evaluation import Trees

_MOST_TREES_PER_TASK, _MOST_VALUES_PER_TASK = 50, 2_000_000
_PURE = 1e-13
_LEFT, _RIGHT, _FEATURE, _SAMPLES, _DEPTH, _MISSING_LEFT = range(6)


class _Rules(NamedTuple):
    draws: int  # of the bootstrap, or 0 for none
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    width: int  # of a node's totals


def grow_forest(
    features: Floats,
    targets: Floats | Integers,
    settings: Settings,
    seed: int,
    weights: Floats | None = None,
    classes: int = 0,
) -> tuple[Trees, Flags]:
    """The trees, and the samples that each saw. With `classes`, the targets number those.

    The settings are named as scikit-learn's forests and trees name them.
    """
    count, by_row = len(targets), np.reshape(targets, (len(targets), -1))
    columns = np.array(np.transpose(features), np.float32, order="C")
    outputs = by_row if classes else np.broadcast_to(np.arange(by_row.shape[1]), by_row.shape)
    table = Table(
        columns,
        np.array(outputs.T, np.uint32, order="C"),
        np.array(np.ones((1, count)) if classes else by_row.T, float, order="C"),
        np.ones(count) if weights is None else np.array(weights, float),
    )
    is_random = settings.get("splitter") == "random"
    lists = np.arange(count)[None] if is_random else np.argsort(columns, axis=1, kind="stable")
    lists, per_split = lists.astype(np.uint32), settings.get("max_features") or len(columns)
    rules = _Rules(
        min(count, settings.get("max_samples", count)) if settings["bootstrap"] else 0,
        int(settings.get("max_depth") or count),
        int(settings.get("min_samples_split", 2)),
        int(settings.get("min_samples_leaf", 1)),
        max(int(per_split * len(columns) if isinstance(per_split, float) else per_split), 1),
        int(classes) or by_row.shape[1],
    )
    in_bag = np.empty((settings["n_estimators"], count), dtype=bool)
    seeds = np.random.SeedSequence(seed).generate_state(len(in_bag), np.uint64)
    most_nodes = 2 * (rules.draws or count)
    per_task = np.clip(_MOST_VALUES_PER_TASK // (most_nodes * rules.width), 1, _MOST_TREES_PER_TASK)

    def grow(first: int) -> Trees:
        some = slice(first, first + per_task)
        ends, whole, real, values = _grow(table, lists, is_random, rules, seeds[some], in_bag[some])
        left, right, feature, samples, depth, missing_left = np.ascontiguousarray(whole.T)
        threshold, weight = np.ascontiguousarray(real.T)
        splits = left, right, feature, threshold, missing_left.astype(np.uint8)
        roots = np.append(0, ends[:-1])
        return Trees(roots, ends, *splits, samples, weight, depth, _as_sparse(values))

    return Trees.joined(parallel_map(grow, range(0, len(in_bag), per_task))), in_bag


def _as_sparse(values: Floats) -> sparse.csr_array:
    """SciPy's own conversion would take a tenth of the time that growing does."""
    held, width = np.flatnonzero(values), values.shape[1]
    starts = np.append(0, np.count_nonzero(values, axis=1).cumsum()).astype(np.int32)
    columns = (held % width).astype(np.int32)
    return sparse.csr_array((values.ravel()[held], columns, starts), shape=values.shape)


@compiled
def _grow(
    table: Table, every: Integers, is_random: bool, rules: _Rules, seeds: Integers, in_bag: Flags
) -> tuple[Integers, Integers, Floats, Floats]:
    """Where each tree ends, and each node's whole numbers, threshold and weight, and values."""
    count = len(table.weights)
    room = 2 * (rules.draws or count) * len(seeds)
    whole, real = np.empty((room, 6), np.int32), np.empty((room, 2))
    values, ends = np.empty((room, rules.width)), np.empty(len(seeds), np.int64)
    lists, spare = np.empty((len(every), count + 1), np.uint32), np.empty(count + 1, np.uint32)
    bag = Table(table.features, table.outputs, np.empty_like(table.amounts), np.empty(count))
    totals, left, sides = np.empty(rules.width), np.empty(rules.width), np.empty(count, np.uint8)
    state, unseen = np.empty(1, np.uint64), np.empty(len(table.features), np.int64)
    waiting, at = np.empty((count + 1, 4), np.int64), 0
    for tree in range(len(seeds)):
        state[0], root, stacked = seeds[tree], at, 0
        start, depth, parent = 0, 1, -1
        end = _draw_bag(table, rules.draws, state, every, bag, in_bag[tree], lists)
        for feature in range(len(unseen)):
            unseen[feature] = feature
        while True:
            if parent >= 0:
                whole[parent, _RIGHT] = at - root
            weight, is_pure = _sum_up(bag, lists, start, end, totals)
            for output in range(rules.width):
                values[at, output] = totals[output] / weight
            chosen, threshold, on_left, missing_left = -2, -2.0, 0, False
            fewest = max(rules.min_samples_split, 2 * rules.min_samples_leaf)
            if end - start >= fewest and depth <= rules.max_depth and not is_pure:
                node, score = Node(start, end, totals, weight, rules.min_samples_leaf), -1.0
                tried, any_varies = 0, False
                while tried < len(unseen) and (tried < rules.max_features or not any_varies):
                    pick = tried + int(next_random(state) * (len(unseen) - tried))
                    feature, unseen[pick] = unseen[pick], unseen[tried]
                    unseen[tried], tried = feature, tried + 1
                    if is_random:
                        split = random_cut(bag, feature, lists, node, score, left, state)
                    else:
                        split = best_cut(bag, feature, lists, node, score, left)
                    any_varies |= split[2] != CONSTANT
                    if split[2] > 0:
                        chosen, (score, threshold, on_left, missing_left) = feature, split
            whole[at, _LEFT], whole[at, _RIGHT] = at + 1 - root if on_left else -1, -1
            whole[at, _FEATURE], whole[at, _MISSING_LEFT] = chosen, missing_left
            whole[at, _SAMPLES], whole[at, _DEPTH] = end - start, depth
            real[at, 0], real[at, 1] = threshold, weight
            at += 1
            if on_left:
                for i in range(np.uint64(start), np.uint64(end)):
                    x = table.features[chosen, lists[0, i]]
                    sides[lists[0, i]] = goes_left(x, threshold, missing_left)
                splits_again = max(on_left, end - start - on_left) >= fewest
                _deal(
                    table.features,
                    lists,
                    len(lists) if splits_again else 1,
                    start,
                    end,
                    sides,
                    spare,
                )
                waiting[stacked, 0], waiting[stacked, 1] = start + on_left, end
                waiting[stacked, 2], waiting[stacked, 3] = depth + 1, at - 1
                end, depth, parent, stacked = start + on_left, depth + 1, -1, stacked + 1
            elif stacked:
                stacked -= 1
                start, end = waiting[stacked, 0], waiting[stacked, 1]
                depth, parent = waiting[stacked, 2], waiting[stacked, 3]
            else:
                break
        ends[tree] = at
    return ends, whole[:at], real[:at], values[:at]


@inlined
def _draw_bag(
    table: Table,
    draws: int,
    state: Integers,
    every: Integers,
    bag: Table,
    seen: Flags,
    lists: Integers,
) -> int:
    """Fill the `bag`, `seen`, and the `lists` of the samples that were drawn. Return how many."""
    given, weights = table.weights, bag.weights
    for sample in range(len(given)):
        weights[sample] = 0.0 if draws else given[sample]
    for _ in range(draws):
        sample = int(next_random(state) * len(given))
        weights[sample] += given[sample]
    for sample in range(len(given)):
        seen[sample] = weights[sample] > 0
        for entry in range(len(table.amounts)):
            bag.amounts[entry, sample] = table.amounts[entry, sample] * weights[sample]
    kept = 0
    for row in range(len(every)):
        kept = 0
        for i in range(len(given)):
            lists[row, np.uint64(kept)] = every[row, i]
            kept += seen[every[row, i]]
    return kept


@inlined
def _sum_up(
    table: Table, lists: Integers, start: int, end: int, totals: Floats
) -> tuple[float, bool]:
    """Fill `totals`. Return the node's weight, and whether its samples are all alike."""
    _, outputs, amounts, weights = table
    for output in range(len(totals)):
        totals[output] = 0.0
    weight = squares = explained = 0.0
    for i in range(np.uint64(start), np.uint64(end)):
        sample = lists[0, i]
        weight += weights[sample]
        for entry in range(len(outputs)):
            totals[outputs[entry, sample]] += amounts[entry, sample]
            squares += amounts[entry, sample] ** 2 / weights[sample]
    for output in range(len(totals)):
        explained += totals[output] ** 2 / weight
    return weight, squares - explained <= _PURE * squares


@inlined
def _deal(
    features: Floats,
    lists: Integers,
    rows: int,
    start: int,
    end: int,
    sides: Integers,
    spare: Integers,
) -> None:
    """Move the left side's samples to the front of the first `rows` lists, keeping their order."""
    for row in range(rows):
        # A feature that is constant here stays so below, whichever samples its list holds.
        if row and features[row, lists[row, start]] == features[row, lists[row, end - 1]]:
            continue
        front, back = np.uint64(start), np.uint64(0)
        for i in range(np.uint64(start), np.uint64(end)):
            sample = lists[row, i]
            lists[row, front] = spare[back] = sample
            front += np.uint64(sides[sample])
            back += np.uint64(1) - np.uint64(sides[sample])
        for i in range(back):
            lists[row, front + i] = spare[i]
