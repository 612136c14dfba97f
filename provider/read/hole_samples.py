"""Reads composites for a grade model, and the blocks to estimate round them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...engine.drillholes.spacing import Reach, local_reach
from ...engine.errors import InputError
from ...engine.resources.block_grid import DEFAULT_METRES, BlockArea, plan_blocks
from ...engine.runtime import limits
from ...engine.runtime.arrays import Floats
from ...engine.samples import Samples
from ...engine.tables.composites import read_composites
from ..framework.request import Request
from .area import read_extent
from .locations import CrsProjection, Frame
from .raster_band import bands_of
from .table import Table

_MOST_SAMPLES_IN_THE_AIR = 0.8


def read_hole_samples(request: Request) -> tuple[Samples, Frame, list[str]]:
    """Also the names of the holes."""
    projection = CrsProjection(request, table := Table(request, "INPUT"))
    samples, holes = read_composites(
        table,
        request.read("String", "FIELD"),
        request.items("DOMAIN_FIELDS"),
        request.items("OTHER_FIELDS"),
        request.read("String", "HOLE_FIELD"),
        projection.reading(),
    )
    unit = request.length_unit() or projection.unit
    return replace(samples, length_unit=unit), projection.frame, holes


def read_block_area(
    request: Request, samples: Samples, frame: Frame, metres: float | None
) -> BlockArea:
    """`metres` are in a unit of length, if that is known."""
    size, height, farthest, bottom, top = (
        request.optional("Double", name)
        for name in ("BLOCK_SIZE", "BENCH_HEIGHT", "MAX_DISTANCE", "BOTTOM", "TOP")
    )
    extent, points, unit = read_extent(request, frame), samples.coordinates, samples.length_unit
    reach = Reach.everywhere(farthest) if farthest else local_reach(samples)
    if not reach.distances.any():
        raise InputError(f"Too few holes lie apart. A grade model needs {limits.MIN_HOLES}.")
    has_ground = request.is_given("TOPOGRAPHY")
    grid = plan_blocks(
        points,
        float(reach.distances.max()),
        size,
        height,
        rotation=request.read("Double", "ROTATION"),
        extent=extent,
        elevations=(bottom, top),
        default_size=DEFAULT_METRES / (metres or 1),
    )
    ground, highest = None, points[:, 2].max()
    if has_ground:
        band = bands_of(request, request.read("RasterLayer", "TOPOGRAPHY"), frame, False)[0]
        _check_ground(band.name, band.at(points[:, :2]), points[:, 2], grid.size[2])
        ground = band.at(grid.plan_centres().reshape(-1, 2)).reshape(grid.shape[1:])
        highest = np.fmax.reduce(ground, axis=None, initial=highest)
    grid = grid.below(float(highest)) if top is None else grid
    benches, rows, columns = grid.shape
    request.note(
        f"The model has {columns:,} by {rows:,} by {benches:,} blocks of {grid.size[0]:g} by "
        f"{grid.size[1]:g} by {grid.size[2]:g} {unit}. Those within {reach} {unit} of a hole, and "
        f"under {'the topography' if has_ground else 'a surface through the tops of the holes'}, "
        "are estimated."
    )
    return BlockArea(grid, reach, ground, tuple(extent) if extent else None)


def _check_ground(name: str, ground: Floats, elevations: Floats, margin: float) -> None:
    """A pit's surface may well leave composites in the air, but hardly most of them."""
    if np.isnan(ground).all():
        raise InputError(f"'{name}' has no data over any hole. Check the CRS of each.")
    if (share := np.mean(elevations > ground + margin)) > _MOST_SAMPLES_IN_THE_AIR:
        raise InputError(
            f"{share:.0%} of the composites lie above '{name}'. Are their elevations in its unit, "
            "and from its datum?"
        )
