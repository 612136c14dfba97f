"""Which blocks are estimated."""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..drillholes.runs import Runs, headings, in_hole_order
from ..errors import InputError
from ..geostats.inverse_distance import InverseDistance
from ..runtime.arrays import Flags, Floats, Integers, Window
from ..samples import Samples
from .block_grid import BlockArea

_NEARBY_TOPS, _REACH_LEVELS = 16, 2


class BlockFootprint:
    """`is_known` may leave out more blocks, by their centres."""

    def __init__(
        self, samples: Samples, area: BlockArea, is_known: Callable[[Floats], Flags] | None = None
    ) -> None:
        self._is_known = is_known
        self.grid, self.shape, self.tiles = area.grid, area.grid.shape, area.grid.tiles
        shortest = min(area.grid.size[2], float(area.reach.distances.min()) / 2)
        self._lines = Runs.of(in_hole_order(samples.with_fields([])), shortest).merged()
        self._headings, self._past_ends = headings(self._lines), area.reach.past_ends
        self._tree = KDTree(self._lines.coordinates)
        self._reach = area.reach.distances[KDTree(area.reach.places).query(self._tree.data)[1]]
        levels = np.geomspace(self._reach.min(), self._reach.max(), _REACH_LEVELS + 2)[1:-1]
        self._wider = [
            (KDTree(self._tree.data[is_wide]), np.flatnonzero(is_wide))
            for level in levels
            if (is_wide := self._reach > level * (1 + 1e-9)).any()
        ]
        plan = self.grid.plan_centres()
        self._ground = (
            np.full(plan.shape[:2], np.nan) if area.ground is None else area.ground.copy()
        )
        if area.extent:
            outside = ((plan < area.extent[:2]) | (plan > area.extent[2:])).any(axis=2)
            self._ground[outside] = -np.inf
        if (unknown := np.isnan(self._ground)).any():
            self._ground[unknown] = _surface_through_tops(samples).predict(plan[unknown]).estimate
        if not any(self.inside(tile).any() for tile in self.tiles()):
            raise InputError(
                f"No block has its centre under the ground and within {area.reach} of a hole. "
                "Check the topography, the extent, the elevations and the block size."
            )

    def inside(self, tile: Window) -> Flags:
        return self._inside(np.moveaxis(np.mgrid[tile], 0, -1))

    def holds(self, points: Floats) -> Flags:
        indices, is_held = self.grid.indices(points)
        is_held[is_held] = self._inside(indices[is_held])
        return is_held

    def coarsened(self, most: int) -> BlockFootprint:
        """The same ground in about `most` larger blocks, if it has more."""
        factor, coarse = max((math.prod(self.shape) / most) ** (1 / 3), 1), copy(self)
        size = tuple(factor * side for side in self.grid.size)
        shape = tuple(math.ceil(count / factor) for count in self.shape)
        grid = coarse.grid = replace(self.grid, size=size, shape=shape)
        rows, columns = (
            ((np.arange(count) + 0.5) * factor).astype(int).clip(max=own - 1)
            for count, own in zip(shape[1:], self.shape[1:], strict=True)
        )
        coarse.shape, coarse.tiles = grid.shape, grid.tiles
        coarse._ground = self._ground[np.ix_(rows, columns)]
        return coarse

    def nearest_grades(self, centres: Floats) -> Floats:
        return self._lines.values[self._tree.query(centres)[1]]

    def sample(self, most: int, rng: np.random.Generator) -> tuple[Integers, int]:
        """The numbers of estimated blocks, by looking at no more than `most`, and 1 in how many."""
        total = math.prod(self.grid.shape)
        stride = math.ceil(total / most)
        while True:
            numbers = np.arange(0, total, stride) + rng.integers(
                0, stride, math.ceil(total / stride)
            )
            numbers = numbers[numbers < total]
            indices = np.column_stack(np.unravel_index(numbers, self.grid.shape))
            numbers = numbers[self._inside(indices)]
            # Where holes fill little of the model, a first look finds too few.
            if stride == 1 or len(numbers) > most / 8 or total / stride > 8 * most:
                return numbers, stride
            stride = math.ceil(stride / 3)

    def _inside(self, indices: Integers) -> Flags:
        centres = self.grid.centres(indices)
        inside = centres[..., 2] < self._ground[indices[..., 1], indices[..., 2]]
        centres = centres[inside]
        distances, nearest = self._tree.query(centres, distance_upper_bound=self._reach.max())
        is_near = np.isfinite(distances)
        is_near[is_near] = self._reaches(nearest[is_near], centres[is_near])
        # A wide hole may reach a block that lies nearer to a close one.
        for tree, lines in self._wider:
            rest = np.flatnonzero(~is_near & np.isfinite(distances))
            farther, other = tree.query(centres[rest], distance_upper_bound=self._reach.max())
            rest, other = rest[np.isfinite(farther)], other[np.isfinite(farther)]
            is_near[rest] = self._reaches(lines[other], centres[rest])
        if self._is_known:
            is_near[is_near] = self._is_known(centres[is_near])
        inside[inside] = is_near
        return inside

    def _reaches(self, lines: Integers, centres: Floats) -> Flags:
        offsets, reach = centres - self._lines.coordinates[lines], self._reach[lines]
        along = np.abs(np.einsum("ij,ij->i", offsets, self._headings[lines]))
        return (np.linalg.norm(offsets, axis=1) <= reach) & (along <= self._past_ends * reach)


def _surface_through_tops(samples: Samples) -> InverseDistance:
    """A top that lies over 45° below another is of an underground hole, or of deep samples only."""
    order = np.lexsort((-samples.coordinates[:, 2], samples.holes))
    tops = samples.coordinates[order[np.unique(samples.holes[order], return_index=True)[1]]]
    distances, near = KDTree(tops[:, :2]).query(tops[:, :2], min(_NEARBY_TOPS, len(tops)))
    tops = tops[~(tops[near, 2] - tops[:, 2:] > distances).any(axis=1)]
    return InverseDistance(tops[:, :2], tops[:, 2])
