"""The blocks of a block model. Arrays are by bench from the top, row from the north, and column."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ..drillholes.spacing import Reach
from ..errors import InputError
from ..grid import Extent, Grid
from ..runtime import limits
from ..runtime.arrays import Flags, Floats, Integers, Window

DEFAULT_METRES = 10.0
_MOST_DEFAULT_BLOCKS = 100_000_000
_COARSER = (1, 2, 2.5, 5, 10, 20, 50, 100)
_TILE = (16, 16, 128)


@dataclass(frozen=True)
class BlockGrid:
    """`corner` is the first block's top north-west one, and `size` is across, along and down.

    The model is turned clockwise by `rotation` degrees, which is then the azimuth of its north.
    """

    corner: tuple[float, ...]
    size: tuple[float, ...]
    shape: tuple[int, ...]
    rotation: float = 0.0

    @property
    def steps(self) -> Floats:
        """The move in x, y and z to the next bench, row and column."""
        (east, north), (across, along, down) = _plan_axes(self.rotation), self.size
        return np.array([[0, 0, -down], [*(-along * north), 0], [*(across * east), 0]])

    @property
    def geotransform(self) -> tuple[float, ...]:
        _, row, column = self.steps.tolist()
        return self.corner[0], column[0], row[0] + 0.0, self.corner[1], column[1] + 0.0, row[1]

    @property
    def levels(self) -> Floats:
        """The elevations of the benches' edges, from the top."""
        return self.corner[2] - self.size[2] * np.arange(self.shape[0] + 1.0)

    def centres(self, indices: Integers | Floats) -> Floats:
        """Of the blocks with these benches, rows and columns on the last axis."""
        return np.array(self.corner) + (indices + 0.5) @ self.steps

    def numbered_centres(self, blocks: Integers) -> Floats:
        """Blocks are numbered from 0, along the rows and bench by bench."""
        return self.centres(np.column_stack(np.unravel_index(blocks, self.shape)))

    def centres_in(self, tile: Window, inside: Flags) -> Floats:
        return self.centres(np.argwhere(inside) + [part.start for part in tile])

    def indices(self, points: Floats) -> tuple[Integers, Flags]:
        """The block that each point is in, and whether that is one of the model's."""
        indices = np.floor((points - self.corner) @ np.linalg.inv(self.steps) + 1e-9).astype(int)
        return indices, np.asarray(((indices >= 0) & (indices < self.shape)).all(axis=-1))

    def plan_centres(self) -> Floats:
        """The x and y of each row and column."""
        return self.centres(np.moveaxis(np.indices((1, *self.shape[1:])), 0, -1))[0, :, :, :2]

    def tiles(self) -> list[Window]:
        benches, rows, columns = (
            [slice(start, min(start + step, count)) for start in range(0, count, step)]
            for count, step in zip(self.shape, _TILE, strict=True)
        )
        return [(bench, row, column) for bench in benches for row in rows for column in columns]

    def below(self, elevation: float) -> BlockGrid:
        """Without the benches whose centres lie above `elevation`. The last always stays."""
        dropped = int(np.sum(self.levels[1:-1] + self.size[2] / 2 >= elevation))
        corner = (*self.corner[:2], float(self.levels[dropped]))
        return replace(self, corner=corner, shape=(self.shape[0] - dropped, *self.shape[1:]))


@dataclass(frozen=True)
class BlockArea:
    """The blocks to estimate: within `reach` of a composite, in the extent and under the ground.

    `ground` is by row and column. Where it is NaN, the tops of the holes stand in for it.
    """

    grid: BlockGrid
    reach: Reach
    ground: Floats | None = None
    extent: tuple[float, ...] | None = None


def plan_blocks(
    points: Floats,
    reach: float,
    size: float | None = None,
    bench_height: float | None = None,
    *,
    rotation: float = 0.0,
    extent: Extent | None = None,
    elevations: tuple[float | None, float | None] = (None, None),
    default_size: float = DEFAULT_METRES,
) -> BlockGrid:
    """Unless given, the extent and the bottom and top `elevations` go round the points.

    The default size grows, in round steps, for as long as it would give a huge model.
    """
    axes, (bottom, top) = _plan_axes(rotation), elevations
    near = Extent.around(points).grown(reach)
    if extent and not extent.meets(near):
        raise InputError(f"The extent ({extent}) lies away from the holes ({near}). Check its CRS.")
    turned = Extent.around(points[:, :2] @ axes.T).grown(reach)
    if extent:
        turned = Extent.around(np.array(extent)[[[0, 1], [0, 3], [2, 1], [2, 3]]] @ axes.T)
    lowest = points[:, 2].min() if bottom is None else bottom
    highest = points[:, 2].max() + reach if top is None else top
    if not highest > lowest:
        raise InputError(
            f"The top of the model ({highest:g}) is not above its bottom ({lowest:g})."
        )
    if size is None:
        volume = turned.width * turned.height * (highest - lowest)
        sizes = [default_size * factor for factor in _COARSER]
        fitting = (s for s in sizes if volume / s**2 / (bench_height or s) <= _MOST_DEFAULT_BLOCKS)
        size = next(fitting, sizes[-1])
    height = size if bench_height is None else bench_height
    if not 1e-100 < min(size, height) <= max(size, height) < math.inf:
        raise InputError("The block size and the bench height must be above zero.")
    if top is None:
        base = bottom or 0.0
        highest = base + height * math.ceil((highest - base) / height - 1e-6)
    benches = max(math.ceil((highest - lowest) / height - 1e-6), 1)
    columns = math.ceil(turned.width / size - 1e-6) * math.ceil(turned.height / size - 1e-6)
    remedy = "Is the size in the right unit? Use larger blocks, or a smaller extent."
    blocks = f"blocks of {size:g} by {size:g} by {height:g}"
    limits.refuse_above(limits.MAX_BLOCKS, columns * benches, blocks, remedy)
    limits.refuse_above(limits.MAX_BLOCKS_PER_BENCH, columns, f"{blocks} on each bench", remedy)
    limits.refuse_above(limits.MAX_BENCHES, benches, f"benches of {height:g}", remedy)
    plan = Grid.covering(turned, size) if extent else Grid.lined_up(turned, size, 0, 0)
    x, y = (np.array([plan.left, plan.top]) @ axes).tolist()
    return BlockGrid((x, y, float(highest)), (size, size, height), (benches, *plan.shape), rotation)


def _plan_axes(rotation: float) -> Floats:
    """The model's east and north, as rows."""
    cos, sin = math.cos(math.radians(rotation)), math.sin(math.radians(rotation))
    return np.array([[cos, -sin], [sin, cos]])
