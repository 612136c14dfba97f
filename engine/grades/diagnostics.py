"""All that the grade model's report shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..resources.block_grid import BlockArea
from ..resources.checks import Swaths
from ..resources.statement import Statement
from ..runtime.arrays import Floats
from ..runtime.grid_file import GridValues
from ..samples import Samples
from .block_model import BlockSummary
from .grade_model import FittedGradeModel
from .hole_validation import HoleValidation
from .resource import Resource
from .training import Training


@dataclass(frozen=True)
class Capping:
    composites: int
    metal_share: float
    level: float | None

    @classmethod
    def of(cls, samples: Samples, training: Training, level: float | None) -> Capping | None:
        """None if there is no cap. `level` is the one for all domains."""
        metal, capped = samples.values @ samples.lengths, training.composites
        # The training's own grades are cut to the level already.
        before = training.uncapped.values
        count = np.sum((capped.values < before) | (before == level))
        if not count and level is None:
            return None
        return cls(int(count), max(float(1 - capped.values @ capped.lengths / metal), 0), level)

    def __str__(self) -> str:
        return (
            f"Capping{'' if self.level is None else f' at {self.level:g}'} cuts "
            f"{self.composites:,} composites, and removes {self.metal_share:.1%} of the metal."
        )


class Slice(NamedTuple):
    """The blocks with one `number` along an `axis`, and the composites in them, in block units."""

    axis: int
    number: int
    maps: dict[str, Floats]
    places: Floats
    grades: Floats


@dataclass(frozen=True)
class GradeDiagnostics:
    samples: Samples
    fitted: FittedGradeModel
    validation: HoleValidation
    area: BlockArea
    summary: BlockSummary
    capping: Capping | None
    slices: list[Slice]
    resource: Resource
    domain_swaths: list[Swaths]
    statement: Statement
    check_estimates: dict[str, Statement]
    grades: GridValues

    def composite_swaths(self) -> list[Floats]:
        """The composites' length-weighted mean grade by bench, row and column, or NaN."""
        indices, inside = self.area.grid.indices(self.samples.coordinates)
        lengths = self.samples.lengths[inside]
        swaths: list[Floats] = []
        for places, count in zip(indices[inside].T, self.area.grid.shape, strict=True):
            weights = np.bincount(places, lengths, count)
            metal = np.bincount(places, lengths * self.samples.values[inside], count)
            swaths.append(metal / np.where(weights > 0, weights, np.nan))
        return swaths


def richest_slices(
    samples: Samples, area: BlockArea, summary: BlockSummary, blocks: Mapping[str, GridValues]
) -> list[Slice]:
    """The bench, the row and the column that hold the most metal."""
    grid, slices = area.grid, []
    places = (samples.coordinates - grid.corner) @ np.linalg.inv(grid.steps)
    for axis, (counts, metal, _) in enumerate(summary.swaths):
        index = int(np.where(counts > 0, metal, -np.inf).argmax())
        window = tuple(slice(index, index + 1) if a == axis else slice(None) for a in range(3))
        maps = {name: values[window].squeeze(axis) for name, values in blocks.items()}
        near = np.abs(places[:, axis] - index - 0.5) <= (0.5 if axis == 0 else 1.5)
        slices.append(
            Slice(axis, index, maps, np.delete(places[near], axis, 1), samples.values[near])
        )
    return slices
