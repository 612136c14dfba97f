"""A moving neighbourhood without seams.

Kriging from the nearest samples jumps wherever a sample enters or leaves. Here space is cut into
boxes, smaller where samples are dense. Each box kriges from the samples round it, and fades into
its neighbours across an overlap. The result is continuous everywhere, and exact at the samples.
"""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ...runtime.arrays import Floats, Integers
from ...runtime.compiled import compiled
from .global_solver import GlobalSolver
from .system import Kriged, System, Targets

_SAMPLES_PER_PATCH = 96
# At most this many lie within a patch's reach, so the rest form a margin all round it.
_SAMPLES_WITHIN_REACH = 64
# A patch reaches this many times as far from its centre as its box does.
_REACH = 1.4
_FADE_WIDTH = 2 * (1 - 1 / _REACH)


class PatchSolver:
    def __init__(self, system: System) -> None:
        self._system = system
        self._low, self._high = system.axes.min(axis=1), system.axes.max(axis=1)

    @cached_property
    def _patches(self) -> tuple[Floats, Floats, Integers]:
        return _cut_into_patches(self._system.axes, self._low, self._high)

    def solve(self, targets: Targets) -> Kriged:
        return self._blend(targets.axes, targets)

    def leave_one_out(self) -> Kriged:
        return self._blend(self._system.axes, None)

    def _blend(self, axes: Floats, targets: Targets | None) -> Kriged:
        # Beyond the samples' bounds, a target belongs to the patches at the nearest edge.
        placed = np.clip(axes, self._low[:, None], self._high[:, None])
        order = np.argsort(placed[0], kind="stable")
        placed = np.ascontiguousarray(placed[:, order])
        centres, reaches, samples = self._patches
        near = (centres + reaches > placed.min(axis=1)) & (centres - reaches < placed.max(axis=1))
        estimate, variance, total = np.zeros((3, len(order)))
        for patch in np.flatnonzero(near.all(axis=1)):
            centre, reach, members = (centres[patch], reaches[patch], samples[patch])
            start, end = np.searchsorted(placed[0], [centre[0] - reach[0], centre[0] + reach[0]])
            places, weights = _fade(placed, start, end, centre, reach)
            if not len(places):
                continue
            inside = order[places]
            solver = GlobalSolver(self._system.subset(members))
            if targets is None:
                rows = np.searchsorted(members, inside)
                kriged = Kriged(*(column[rows] for column in solver.leave_one_out()))
            else:
                kriged = solver.solve(targets.subset(inside))
            estimate[inside] += weights * kriged.estimate
            variance[inside] += weights * kriged.variance
            total[inside] += weights
        return Kriged(estimate / total, variance / total)


def _cut_into_patches(axes: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats, Integers]:
    """Each patch's centre, its reach along each axis, and its samples in rising order."""
    tree = KDTree(axes.T)
    centres = ((low + high) / 2)[None]
    half_size = np.maximum(high - low, 1e-9 * (high - low).max()) / 2
    patches = []
    while len(centres):
        distances, members = tree.query(centres, min(_SAMPLES_PER_PATCH, tree.n))
        reach = _REACH * half_size
        small = (distances <= np.linalg.norm(reach)).sum(axis=1) <= _SAMPLES_WITHIN_REACH
        patches.append((centres[small], np.tile(reach, (small.sum(), 1)), np.sort(members[small])))
        shift = half_size / 2 * (np.arange(3) == half_size.argmax())
        centres = np.concatenate([centres[~small] - shift, centres[~small] + shift])
        half_size = half_size - shift
    all_centres, reaches, all_members = map(np.concatenate, zip(*patches, strict=True))
    return all_centres, reaches, all_members


@compiled
def _fade(
    axes: Floats, start: int, end: int, centre: Floats, reach: Floats
) -> tuple[Integers, Floats]:
    """The points within a patch's reach, and its weight at each: 1 inside, easing to 0."""
    places, weights = np.empty(end - start, np.int64), np.empty(end - start)
    count = 0
    for i in range(start, end):
        if abs(axes[1, i] - centre[1]) >= reach[1]:
            continue
        weight = 1.0
        for axis in range(3):
            depth = (1.0 - abs(axes[axis, i] - centre[axis]) / reach[axis]) / _FADE_WIDTH
            depth = min(max(depth, 0.0), 1.0)
            weight *= depth * depth * (3.0 - 2.0 * depth)
        if weight > 0.0:
            places[count], weights[count] = i, weight
            count += 1
    return places[:count], weights[:count]
