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
    samples: Floats,
    targets: Floats,
    count: int,
    skip_coincident: bool = False,
    holes: Integers | None = None,
    per_hole: int = 0,
) -> tuple[Integers, Integers]:
    """The order in which to visit the targets, and the `count` nearest samples at each step.

    A sample keeps its column for as long as it stays among the nearest. Of two samples equally
    far, the earlier one wins. `skip_coincident` hides a sample that lies on the target. With
    `holes`, no more than `per_hole` come from one, so there may be fewer than `count` in all.
    """
    path, firsts = np.arange(targets.shape[1]), np.arange(count)
    if holes is not None:
        order = np.argsort(holes, kind="stable")
        ranks = np.arange(len(holes)) - np.searchsorted(holes[order], holes[order])
        firsts = order[ranks < per_hole][:count]
    members = np.empty((len(path), len(firsts)), dtype=np.int32)
    quota = np.empty(0, np.int64) if holes is None else holes.astype(np.int64), per_hole
    targets = np.ascontiguousarray(targets)
    _search(samples, targets, int(skip_coincident), quota, path, firsts, members)
    return path, members


@compiled
def _search(
    samples: Floats,
    targets: Floats,
    skipped: int,
    quota: tuple[Integers, int],
    path: Integers,
    current: Integers,
    members: Integers,
) -> None:
    (holes, per_hole), total, count = quota, samples.shape[1], len(current)
    candidates, is_member = np.arange(total), np.zeros(total, np.int64)
    # For each hole, its number of members, and the squared distance of the farthest.
    tally = np.zeros((2, holes.max() + 1 if len(holes) else 0))
    for sample in current:
        is_member[sample] = 1
        if len(holes):
            tally[0, holes[sample]] += 1
    squares, scratch = np.empty(total), np.empty(total)
    state = (current, is_member, scratch)
    here = (targets[0, 0], targets[1, 0], targets[2, 0])
    # A box is a stretch of the path and a number of leading candidates.
    boxes = np.empty((len(path) + 1, 3), np.int64)
    boxes[0, 0], boxes[0, 1], boxes[0, 2] = 0, len(path), total
    waiting = 1
    while waiting:
        waiting -= 1
        start, end, kept = boxes[waiting, 0], boxes[waiting, 1], boxes[waiting, 2]
        centre, radius, axis = _bounds(targets, path, start, end)
        if len(holes):
            _update_by_hole(samples, candidates, kept, centre, holes, per_hole, tally, state)
            reach = math.sqrt(scratch[_farthest(current, scratch)]) + 2 * radius
            for i in range(kept):
                hole = holes[candidates[i]]
                squares[i] = _squared_distance(samples, candidates[i], centre)
                own_reach = math.sqrt(tally[1, hole]) + 2 * radius
                if tally[0, hole] == per_hole and squares[i] > own_reach**2 * (1 + 1e-12):
                    squares[i] = math.inf
        else:
            for i in range(kept):
                squares[i] = scratch[i] = _squared_distance(samples, candidates[i], centre)
            reach = math.sqrt(_kth_smallest(scratch, kept, count + skipped - 1)) + 2 * radius
        kept = _move_to_front(candidates, squares, kept, reach * reach * (1 + 1e-12))
        split = start
        if end - start > _TARGETS_PER_LEAF or kept > (16 if len(holes) else 4) * count:
            split = _halve(targets, path, start, end, axis, centre[axis], here[axis])
        if start < split < end:
            boxes[waiting, 0], boxes[waiting + 1, 1], boxes[waiting + 1, 0] = split, split, start
            boxes[waiting, 2] = boxes[waiting + 1, 2] = kept
            waiting += 2
            continue
        for step in range(start, end):
            here = _step_to_nearest(targets, path, step, end, here)
            if len(holes):
                _update_by_hole(samples, candidates, kept, here, holes, per_hole, tally, state)
            else:
                _update(samples, candidates, kept, here, skipped, state)
            for slot in range(count):
                members[step, slot] = current[slot]


# The members, a flag for each sample that is one, and the members' squared distances.
_State = tuple[Integers, Integers, Floats]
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
    samples: Floats, candidates: Integers, kept: int, here: _Point, skipped: int, state: _State
) -> None:
    """Let each candidate that is nearer than the farthest member take that member's slot."""
    current, is_member, squares = state
    for slot in range(len(current)):
        square = _squared_distance(samples, current[slot], here)
        squares[slot] = math.inf if skipped and square == 0 else square
    farthest = _farthest(current, squares)
    for i in range(kept):
        sample = candidates[i]
        if is_member[sample]:
            continue
        square = _squared_distance(samples, sample, here)
        if square > squares[farthest] or (skipped and square == 0):
            continue
        if _replaces(sample, square, farthest, state):
            farthest = _farthest(current, squares)


@inlined
def _update_by_hole(
    samples: Floats,
    candidates: Integers,
    kept: int,
    here: _Point,
    holes: Integers,
    per_hole: int,
    tally: Floats,
    state: _State,
) -> None:
    """As `_update`, but a candidate from a full hole may only replace a member from that hole."""
    current, is_member, squares = state
    for slot in range(len(current)):
        squares[slot] = _squared_distance(samples, current[slot], here)
    farthest = _farthest_by_hole(holes, tally, state)
    for i in range(kept):
        sample = candidates[i]
        hole, square = holes[sample], _squared_distance(samples, sample, here)
        is_full = tally[0, hole] == per_hole
        if square > (tally[1, hole] if is_full else squares[farthest]) or is_member[sample]:
            continue
        leaving = farthest
        if is_full:
            leaving = -1
            for slot in range(len(current)):
                is_last = holes[current[slot]] == hole and squares[slot] == tally[1, hole]
                if is_last and (leaving < 0 or current[slot] > current[leaving]):
                    leaving = slot
        left = holes[current[leaving]]
        if _replaces(sample, square, leaving, state):
            tally[0, left] -= 1
            tally[0, hole] += 1
            farthest = _farthest_by_hole(holes, tally, state)


@inlined
def _replaces(sample: int, square: float, slot: int, state: _State) -> bool:
    """For a sample that is no farther than the member in that slot."""
    current, is_member, squares = state
    if square == squares[slot] and sample > current[slot]:
        return False
    is_member[current[slot]], is_member[sample] = 0, 1
    current[slot], squares[slot] = sample, square
    return True


@inlined
def _farthest_by_hole(holes: Integers, tally: Floats, state: _State) -> int:
    current, _, squares = state
    for slot in range(len(current)):
        tally[1, holes[current[slot]]] = 0.0
    for slot in range(len(current)):
        hole = holes[current[slot]]
        tally[1, hole] = max(tally[1, hole], squares[slot])
    return _farthest(current, squares)


@inlined
def _farthest(current: Integers, squares: Floats) -> int:
    farthest, most = 0, squares[0]
    for slot in range(1, len(current)):
        square = squares[slot]
        if square >= most and (square > most or current[slot] > current[farthest]):
            farthest, most = slot, square
    return farthest
