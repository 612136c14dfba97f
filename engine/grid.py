"""The grid of square cells that a map is made on. Row 0 is the northernmost."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .errors import InputError
from .runtime import limits
from .runtime.arrays import Floats, Integers, Window

WHOLE = (slice(None), slice(None))

_DEFAULT_CELLS = 250_000
_MOST_DEFAULT_CELLS = 4_000_000
_CELLS_PER_SAMPLE_SPACING = 4
_CELLS_PER_STRIP = 2**22
TILE_SIDE = 256


class Extent(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, points: Floats) -> Extent:
        return cls(*points.min(axis=0)[:2].tolist(), *points.max(axis=0)[:2].tolist())

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def grown(self, margin: float) -> Extent:
        return Extent(
            self.left - margin, self.bottom - margin, self.right + margin, self.top + margin
        )

    def meets(self, other: Extent) -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.bottom <= other.top and other.bottom <= self.top

    def __str__(self) -> str:
        return f"x {self.left:.8g} to {self.right:.8g}, y {self.bottom:.8g} to {self.top:.8g}"


@dataclass(frozen=True)
class Grid:
    """Square cells, from the top left corner.

    >>> Grid(left=0, top=100, cell_size=50, columns=3, rows=2).centres()[1, 0].tolist()
    [25.0, 25.0]
    """

    left: float
    top: float
    cell_size: float
    columns: int
    rows: int

    @classmethod
    def covering(cls, extent: Extent, cell_size: float) -> Grid:
        """Cells start at the extent's top-left corner, and the last ones may overhang it."""
        if not (0 < extent.width < math.inf and 0 < extent.height < math.inf):
            raise InputError(f"The extent ({extent}) has no area.")
        if not 1e-100 < cell_size < math.inf:
            raise InputError("The cell size must be above zero.")
        columns, rows = (
            max(math.ceil(length / cell_size - 1e-6), 1) for length in (extent.width, extent.height)
        )
        limits.refuse_above(
            limits.MAX_CELLS,
            columns * rows,
            f"cells of size {cell_size:g} in an extent of {extent.width:g} by {extent.height:g}",
            "Is the cell size in the right unit?",
        )
        return cls(extent.left, extent.top, cell_size, columns, rows)

    @classmethod
    def lined_up(cls, extent: Extent, cell_size: float, x: float, y: float) -> Grid:
        """It covers the extent with cells that have a corner on (x, y), wherever that lies."""
        left = x + cell_size * math.floor((extent.left - x) / cell_size + 1e-6)
        top = y + cell_size * math.ceil((extent.top - y) / cell_size - 1e-6)
        return cls.covering(extent._replace(left=left, top=top), cell_size)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def extent(self) -> Extent:
        return self.extent_of((slice(0, self.rows), slice(0, self.columns)))

    def shape_of(self, window: Window) -> tuple[int, int]:
        return len(range(self.rows)[window[0]]), len(range(self.columns)[window[1]])

    def extent_of(self, window: Window) -> Extent:
        rows, columns = window
        return Extent(
            self.left + columns.start * self.cell_size,
            self.top - rows.stop * self.cell_size,
            self.left + columns.stop * self.cell_size,
            self.top - rows.start * self.cell_size,
        )

    def centres(self, window: Window = WHOLE) -> Floats:
        """The (x, y) of each cell's centre, by row and column."""
        rows, columns = (
            np.arange(*part.indices(size)) + 0.5
            for part, size in zip(window, self.shape, strict=True)
        )
        x, y = np.meshgrid(self.left + columns * self.cell_size, self.top - rows * self.cell_size)
        return np.stack([x, y], axis=-1)

    def centres_of(self, rows: Integers, columns: Integers) -> Floats:
        """The (x, y) of these cells, which may lie beyond the grid."""
        east, south = (columns + 0.5) * self.cell_size, (rows + 0.5) * self.cell_size
        return np.column_stack([self.left + east, self.top - south])

    def cells_of(self, points: Floats) -> Integers:
        """Each point's row and column, which may lie beyond the grid. Its edges belong to it."""
        steps = (
            (points - [self.left, self.top])[:, ::-1] / [-self.cell_size, self.cell_size]
        ).round(7)
        return (np.floor(steps) - (steps == self.shape)).astype(np.int64)

    def tiles(self, side: int = TILE_SIDE) -> list[Window]:
        return list(self._windows(side, side))

    def strips(self) -> list[Window]:
        """Windows that are as wide as memory allows and made of whole tiles, for files."""
        width = _CELLS_PER_STRIP // TILE_SIDE
        return list(self._windows(TILE_SIDE * max(width // self.columns, 1), width))

    def thinned(self, cells: int) -> Window:
        """Evenly spaced rows and columns, with at most about `cells` cells."""
        step = math.ceil(math.sqrt(self.rows * self.columns / cells))
        rows, columns = (slice(min(step, size) // 2, size, step) for size in self.shape)
        return rows, columns

    def _windows(self, height: int, width: int) -> Iterator[Window]:
        for row in range(0, self.rows, height):
            for column in range(0, self.columns, width):
                yield (
                    slice(row, min(row + height, self.rows)),
                    slice(column, min(column + width, self.columns)),
                )


def plan_grid(
    samples: Floats,
    extent: Extent | None = None,
    cell_size: float | None = None,
    template: Grid | None = None,
) -> Grid:
    """The grid asked for, with what was left out chosen to suit the samples.

    With a `template`, such as a covariate's grid, the cells line up with its cells.
    """
    bounds = Extent.around(samples)
    longest = max(bounds.width, bounds.height)
    if not longest:
        raise InputError("Too few samples: they all lie at one place.")
    spacing = max(math.sqrt(bounds.width * bounds.height / len(samples)), longest / len(samples))
    area = extent or _with_margin(bounds, spacing / 2, template)
    if not area.meets(bounds.grown(longest)):
        raise InputError(
            f"The area to map ({area}) lies far from the samples ({bounds}). Are both in the "
            "CRS that they claim?"
        )
    cell_size = cell_size or _default_cell_size(area, spacing, template)
    if extent:
        return Grid.covering(extent, cell_size)
    # By default a corner of the cells lies on the samples' corner, so that samples on a regular
    # grid fall between cell centres. On a centre, a sample would stand out by its nugget.
    origin = template or bounds
    return Grid.lined_up(area, cell_size, origin.left, origin.top)


def _with_margin(bounds: Extent, margin: float, template: Grid | None) -> Extent:
    """The margin stops at the template's edge, or a frame without covariates would show."""
    grown = bounds.grown(margin)
    if template is None:
        return grown
    sides = zip(template.extent, bounds, grown, strict=True)
    return Extent(*(min(max(edge, min(near, far)), max(near, far)) for edge, near, far in sides))


def _default_cell_size(area: Extent, spacing: float, template: Grid | None) -> float:
    finest = math.sqrt(abs(area.width * area.height) / _MOST_DEFAULT_CELLS) or spacing
    coarsest = max(spacing / _CELLS_PER_SAMPLE_SPACING, finest)
    if template:
        size = template.cell_size
        if size < finest:
            return size * math.ceil(finest / size)
        return size / math.ceil(size / coarsest)
    wanted = min(finest * math.sqrt(_MOST_DEFAULT_CELLS / _DEFAULT_CELLS), coarsest)
    round_sizes = np.array([1, 2, 2.5, 5, 10]) * 10.0 ** math.floor(math.log10(wanted))
    return float(f"{round_sizes[np.abs(np.log(round_sizes / wanted)).argmin()]:.2g}")
