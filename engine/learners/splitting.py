"""Finds a node's split by scikit-learn's rules, from lists that are sorted once for the forest.

The Gini impurity is the variance of one-hot targets, so one criterion serves classes and numbers:
the sum, over both sides and all columns, of the squared weighted total over the side's weight.
"""

import math
from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Floats, Integers
from ..runtime.compiled import inlined

# A split must gain this share to replace another, so that rounding never decides a tie.
_BEYOND_ROUNDING = 1 + 1e-11


class Table(NamedTuple):
    """Each sample adds its weighted `amounts` to as many `outputs` of a node's totals."""

    features: Floats  # by feature and sample
    outputs: Integers  # by entry and sample, as the amounts are
    amounts: Floats
    weights: Floats


class Node(NamedTuple):
    """Its samples are a stretch of each list."""

    start: int
    end: int
    totals: Floats
    weight: float
    fewest_per_leaf: int


# Its score, its threshold, the samples to its left, and whether missing values go left.
Split = tuple[float, float, int, bool]
CONSTANT = -1


@inlined
def next_random(state: Integers) -> float:
    """SplitMix64, in [0, 1)."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    z = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inlined
def best_cut(
    table: Table, feature: int, lists: Integers, node: Node, to_beat: float, left: Floats
) -> Split:
    """The feature's list is in its order, with missing values last. None found has no samples."""
    features, outputs, amounts, weights = table
    start, end, totals, weight, fewest = node
    known = end
    while known > start and math.isnan(features[feature, lists[feature, known - 1]]):
        known -= 1
    first, last = (
        features[feature, lists[feature, start]],
        features[feature, lists[feature, end - 1]],
    )
    if known == start or first == last:
        return to_beat, 0.0, CONSTANT, False
    place, on_left, missing_left, whole = 0, 0, False, totals[0]
    for ahead in range(0, end - known + 1, max(end - known, 1)):  # missing right, and then left
        left_weight = left_total = left_squares = right_squares = 0.0
        for output in range(len(left)):
            left[output] = 0.0
            right_squares += totals[output] ** 2
        for step in range(known - start + ahead - (known == end or ahead > 0)):
            i = np.uint64(known + step if step < ahead else start + step - ahead)
            sample = lists[feature, i]
            left_weight += weights[sample]
            if len(left) == 1:  # a lone total stays in a register
                left_total += amounts[0, sample]
                left_squares, right_squares = left_total**2, (whole - left_total) ** 2
            else:
                for entry in range(len(outputs)):
                    output, amount = outputs[entry, sample], amounts[entry, sample]
                    before = left[output]
                    left[output] = before + amount
                    left_squares += amount * (2 * before + amount)
                    right_squares -= amount * (2 * (totals[output] - before) - amount)
            right_weight = weight - left_weight
            scaled = left_squares * right_weight + right_squares * left_weight
            if (
                scaled > to_beat * left_weight * right_weight
                and step >= ahead
                and fewest <= step + 1 <= end - start - fewest
                and features[feature, sample] != features[feature, lists[feature, i + np.uint64(1)]]
            ):
                to_beat = scaled / (left_weight * right_weight) * _BEYOND_ROUNDING
                place, on_left, missing_left = int(np.int64(i)), step + 1, ahead > 0
    if not on_left:
        return to_beat, 0.0, 0, False
    below, above = (
        features[feature, lists[feature, place]],
        features[feature, lists[feature, place + 1]],
    )
    threshold = math.inf if place + 1 == known else (np.float64(below) + np.float64(above)) / 2
    return to_beat, threshold, on_left, missing_left if known < end else 2 * on_left > end - start


@inlined
def random_cut(
    table: Table,
    feature: int,
    lists: Integers,
    node: Node,
    to_beat: float,
    left: Floats,
    state: Integers,
) -> Split:
    """Anywhere between the node's least and greatest value, as in extremely randomised trees."""
    features, outputs, amounts, weights = table
    start, end, totals, weight, fewest = node
    low, high, has_gaps = np.float32(np.inf), np.float32(-np.inf), False
    for i in range(np.uint64(start), np.uint64(end)):
        x = features[feature, lists[0, i]]
        low, high, has_gaps = x if x < low else low, x if x > high else high, has_gaps | (x != x)
    if not high > low:
        return to_beat, 0.0, CONSTANT, False
    threshold = low + (np.float64(high) - low) * next_random(state)
    missing_left = has_gaps and next_random(state) < 0.5
    on_left, left_weight, first, second = 0, 0.0, 0.0, 0.0
    in_registers = len(left) == len(outputs) <= 2
    for output in range(len(left)):
        left[output] = 0.0
    for i in range(np.uint64(start), np.uint64(end)):
        sample = lists[0, i]
        is_left = goes_left(features[feature, sample], threshold, missing_left)
        on_left += is_left
        left_weight += weights[sample] * is_left
        if in_registers:
            first += amounts[0, sample] * is_left
            second += amounts[len(left) - 1, sample] * is_left
        else:
            for entry in range(len(outputs)):
                left[outputs[entry, sample]] += amounts[entry, sample] * is_left
    if in_registers:
        left[0], left[-1] = first, second
    score = 0.0
    for output in range(len(left)):
        right = totals[output] - left[output]
        score += left[output] ** 2 / left_weight + right**2 / (weight - left_weight)
    if not (score > to_beat and fewest <= on_left <= end - start - fewest):
        return to_beat, 0.0, 0, False
    missing_left = missing_left if has_gaps else 2 * on_left > end - start
    return score * _BEYOND_ROUNDING, threshold, on_left, missing_left


@inlined
def goes_left(x: float, threshold: float, missing_left: bool) -> bool:
    return (x <= threshold) | (missing_left & (x != x))
