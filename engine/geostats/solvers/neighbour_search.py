"""The nearest samples of many targets, found along a path on which they change little.

The targets are halved again and again. Each box keeps only the samples that can be among the
nearest of a target inside it, so a target looks at few more samples than it needs.
"""

import math

import numpy as np

from ...runtime.arrays import Floats, Integers
from ...runtime.compiled import compiled, inlined

_TARGETS_PER_LEAF = 32


def nearest_along_path(
    samples: Floats, targets: Floats, count: int, skip_coincident: bool = False
) -> tuple[Integers, Integers]:
    """The order in which to visit the targets, and the `count` nearest samples at each step.

    A sample keeps its column for as long as it stays among the nearest. Of two samples equally
    far, the earlier one wins. `skip_coincident` hides a sample that lies on the target.
    """
    path = np.arange(targets.shape[1])
    members = np.empty((len(path), count), dtype=np.int32)
    _search(samples, np.ascontiguousarray(targets), int(skip_coincident), path, members)
    return path, members


@compiled
def _search(
    samples: Floats, targets: Floats, skipped: int, path: Integers, members: Integers
) -> None:
    total, count = samples.shape[1], members.shape[1]
    candidates, is_member = np.empty(total, np.int64), np.empty(total, np.int64)
    for i in range(total):
        candidates[i], is_member[i] = i, i < count
    for slot in range(count):
        members[0, slot] = slot
    squares, scratch = np.empty(total), np.empty(total)
    here = (targets[0, 0], targets[1, 0], targets[2, 0])
    # A box is a stretch of the path and a number of leading candidates.
    boxes = np.empty((len(path) + 1, 3), np.int64)
    boxes[0, 0], boxes[0, 1], boxes[0, 2] = 0, len(path), total
    waiting = 1
    while waiting:
        waiting -= 1
        start, end, kept = boxes[waiting, 0], boxes[waiting, 1], boxes[waiting, 2]
        centre, radius, axis = _bounds(targets, path, start, end)
        for i in range(kept):
            squares[i] = scratch[i] = _squared_distance(samples, candidates[i], centre)
        reach = math.sqrt(_kth_smallest(scratch, kept, count + skipped - 1)) + 2 * radius
        kept = _move_to_front(candidates, squares, kept, reach * reach * (1 + 1e-12))
        split = start
        if end - start > _TARGETS_PER_LEAF or kept > 4 * count:
            split = _halve(targets, path, start, end, axis, centre[axis], here[axis])
        if start < split < end:
            boxes[waiting, 0], boxes[waiting + 1, 1], boxes[waiting + 1, 0] = split, split, start
            boxes[waiting, 2] = boxes[waiting + 1, 2] = kept
            waiting += 2
            continue
        for step in range(start, end):
            here = _step_to_nearest(targets, path, step, end, here)
            for slot in range(count):
                members[step, slot] = members[max(step - 1, 0), slot]
            _update(samples, candidates, kept, here, skipped, members, step, is_member, scratch)


_Point = tuple[float, float, float]


@inlined
def _squared_distance(axes: Floats, index: int, point: _Point) -> float:
    i = np.uint64(index)
    dx, dy, dz = axes[0, i] - point[0], axes[1, i] - point[1], axes[2, i] - point[2]
    return dx * dx + dy * dy + dz * dz


@inlined
def _bounds(targets: Floats, path: Integers, start: int, end: int) -> tuple[_Point, float, int]:
    """The centre, half the diagonal and the longest axis of the box round a stretch of the path."""
    x0 = y0 = z0 = math.inf
    x1 = y1 = z1 = -math.inf
    for step in range(start, end):
        x, y, z = targets[0, path[step]], targets[1, path[step]], targets[2, path[step]]
        x0, y0, z0 = min(x0, x), min(y0, y), min(z0, z)
        x1, y1, z1 = max(x1, x), max(y1, y), max(z1, z)
    dx, dy, dz = x1 - x0, y1 - y0, z1 - z0
    axis = 0 if dx >= dy and dx >= dz else 1 if dy >= dz else 2
    centre = (x0 + dx / 2, y0 + dy / 2, z0 + dz / 2)
    return centre, math.sqrt(dx * dx + dy * dy + dz * dz) / 2, axis


@inlined
def _kth_smallest(values: Floats, length: int, k: int) -> float:
    """Quickselect in place. numba's np.partition would allocate, and takes seconds to compile."""
    low, high = 0, length - 1
    while low < high:
        pivot, i, j = values[k], low, high
        while i <= j:
            while values[i] < pivot:
                i += 1
            while values[j] > pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        if j < k:
            low = i
        if k < i:
            high = j
    return values[k]


@inlined
def _move_to_front(candidates: Integers, squares: Floats, length: int, limit: float) -> int:
    """Swapping, not dropping, leaves the enclosing box's candidates whole for its other half."""
    kept = 0
    for i in range(length):
        if squares[i] <= limit:
            candidates[kept], candidates[i] = candidates[i], candidates[kept]
            kept += 1
    return kept


@inlined
def _halve(
    targets: Floats, path: Integers, start: int, end: int, axis: int, middle: float, here: float
) -> int:
    """Put the targets on the side of `here` first, and return where the other side starts."""
    split = start
    for step in range(start, end):
        if (targets[axis, path[step]] < middle) == (here < middle):
            path[split], path[step] = path[step], path[split]
            split += 1
    return split


@inlined
def _step_to_nearest(targets: Floats, path: Integers, step: int, end: int, here: _Point) -> _Point:
    nearest, least = step, math.inf
    for later in range(step, min(end, step + _TARGETS_PER_LEAF)):
        square = _squared_distance(targets, path[later], here)
        if square < least:
            nearest, least = later, square
    path[step], path[nearest] = path[nearest], path[step]
    return targets[0, path[step]], targets[1, path[step]], targets[2, path[step]]


@inlined
def _update(
    samples: Floats,
    candidates: Integers,
    kept: int,
    here: _Point,
    skipped: int,
    members: Integers,
    step: int,
    is_member: Integers,
    squares: Floats,
) -> None:
    """Let each candidate that is nearer than the farthest member take that member's slot."""
    for slot in range(members.shape[1]):
        square = _squared_distance(samples, members[step, slot], here)
        squares[slot] = math.inf if skipped and square == 0 else square
    farthest = _farthest(members, step, squares)
    for i in range(kept):
        sample = candidates[i]
        if is_member[sample]:
            continue
        square = _squared_distance(samples, sample, here)
        if square > squares[farthest] or (skipped and square == 0):
            continue
        if square < squares[farthest] or sample < members[step, farthest]:
            is_member[members[step, farthest]], is_member[sample] = 0, 1
            members[step, farthest], squares[farthest] = sample, square
            farthest = _farthest(members, step, squares)


@inlined
def _farthest(members: Integers, step: int, squares: Floats) -> int:
    farthest, most = 0, squares[0]
    for slot in range(1, members.shape[1]):
        square = squares[slot]
        if square >= most and (square > most or members[step, slot] > members[step, farthest]):
            farthest, most = slot, square
    return farthest
