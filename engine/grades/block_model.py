"""Fills a block model tile by tile, and sums it up as it goes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Flags, Floats
from ..errors import InputError
from ..geostats.inverse_distance import InverseDistance
from ..grid_file import GridValues
from ..learners.lattice_evaluation import Lattice
from ..parallel import parallel_map
from ..progress import SILENT, Progress
from ..resources.block_grid import BlockArea, Box
from .block_bounds import BlockBounds
from .grade_model import Estimates, FittedGradeModel
from .hole_samples import HoleSamples

_NEARBY_TOPS = 16


@dataclass(frozen=True)
class BlockSummary:
    """By bench, by row and by column: the blocks, their grades' sum, and their nearest grades'.

    Giving each block the grade of its nearest composite weights the composites by the volume that
    they stand for, which declusters them.
    """

    swaths: list[Floats]

    @property
    def count(self) -> int:
        return int(self.swaths[0][0].sum())

    @property
    def mean(self) -> float:
        return float(self.swaths[0][1].sum() / self.count)

    @property
    def declustered_mean(self) -> float:
        return float(self.swaths[0][2].sum() / self.count)


class BlockFootprint:
    """Which blocks are estimated."""

    def __init__(self, samples: HoleSamples, area: BlockArea) -> None:
        self.grid, self._reach = area.grid, area.reach
        self._lines = samples.with_fields([]).runs(min(area.grid.size[2], area.reach / 2)).merged()
        self._tree = KDTree(self._lines.coordinates)
        plan = self.grid.plan_centres()
        self._ground = (
            np.full(plan.shape[:2], np.nan) if area.ground is None else area.ground.copy()
        )
        if area.extent:
            outside = ((plan < area.extent[:2]) | (plan > area.extent[2:])).any(axis=2)
            self._ground[outside] = -np.inf
        self._tops = _surface_through_tops(samples)
        if not any(self.inside(tile)[0].any() for tile in self.grid.tiles()):
            raise InputError(
                f"No block has its centre under the ground and within {area.reach:g} of a hole. "
                "Check the topography, the extent, the elevations and the block size."
            )

    def inside(self, tile: Box) -> tuple[Flags, Floats]:
        """The tile's blocks that are estimated, and the grade of the nearest composite to each."""
        indices = np.moveaxis(np.mgrid[tile], 0, -1)
        centres = self.grid.centres(indices)
        ground = self._ground[tile[1:]].copy()
        if (unknown := np.isnan(ground)).any():
            ground[unknown] = self._tops.predict(centres[0, :, :, :2][unknown]).estimate
        inside = centres[..., 2] < ground
        distances, nearest = self._tree.query(centres[inside], distance_upper_bound=self._reach)
        inside[inside] = np.isfinite(distances)
        return inside, self._lines.values[nearest[np.isfinite(distances)]]


def fill_blocks(
    fitted: FittedGradeModel,
    bounds: BlockBounds | None,
    footprint: BlockFootprint,
    outputs: Mapping[str, GridValues],
    progress: Progress = SILENT,
) -> BlockSummary:
    """`outputs` may be "grade", "lower", "upper", "domain", "probability" and `class_key`s."""
    grid = footprint.grid

    def fill(tile: Box) -> list[Floats]:
        inside, nearest = footprint.inside(tile)
        columns, indices = {"grade": nearest}, np.argwhere(inside)
        if len(indices):
            first, low, high = (
                [part.start for part in tile],
                indices.min(axis=0),
                indices.max(axis=0) + 1,
            )
            lattice = Lattice(grid.centres(low + first), grid.steps, tuple(high - low))
            estimates = fitted.predict_blocks(lattice, inside[tuple(map(slice, low, high))])
            columns = _columns(fitted, estimates)
            if bounds:
                columns["lower"], columns["upper"] = bounds.of(
                    grid.centres(indices + first), estimates.grades
                )
        for name, output in outputs.items():
            values = np.full(inside.shape, np.nan, dtype=np.float32)
            values[inside] = columns.get(name, np.nan)
            output[tile] = values
        return [
            np.array([np.bincount(places, w, count) for w in (None, columns["grade"], nearest)])
            for places, count in zip(indices.T, inside.shape, strict=True)
        ]

    swaths, tiles = [np.zeros((3, count)) for count in grid.shape], grid.tiles()
    for tile, sums in zip(tiles, parallel_map(fill, tiles, progress), strict=True):
        for swath, part, summed in zip(swaths, tile, sums, strict=True):
            swath[:, part] += summed
    return BlockSummary(list(swaths))


def class_key(field: int, number: int) -> str:
    return f"class-{field}-{number}"


def _columns(fitted: FittedGradeModel, estimates: Estimates) -> dict[str, Floats]:
    """A domain is as sure as its least sure class. Domains are numbered from 1."""
    classes = fitted.domains.combinations[estimates.combinations]
    columns = {"grade": estimates.grades, "domain": estimates.combinations + 1.0}
    surest = np.ones(len(classes))
    for field, probabilities in enumerate(estimates.probabilities):
        surest = np.minimum(surest, probabilities[np.arange(len(classes)), classes[:, field]])
        columns |= {class_key(field, n): column for n, column in enumerate(probabilities.T)}
    return columns | {"probability": surest}


def _surface_through_tops(samples: HoleSamples) -> InverseDistance:
    """A top that lies over 45° below another is of an underground hole, or of deep samples only."""
    order = np.lexsort((-samples.coordinates[:, 2], samples.holes))
    tops = samples.coordinates[order[np.unique(samples.holes[order], return_index=True)[1]]]
    distances, near = KDTree(tops[:, :2]).query(tops[:, :2], min(_NEARBY_TOPS, len(tops)))
    tops = tops[~(tops[near, 2] - tops[:, 2:] > distances).any(axis=1)]
    return InverseDistance(tops[:, :2], tops[:, 2])
