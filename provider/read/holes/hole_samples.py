"""Reads composites for a grade model, and the blocks to estimate round them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....engine.drillholes.spacing import Reach, local_reach
from ....engine.errors import InputError
from ....engine.grades.estimation import Estimation
from ....engine.resources.block_grid import DEFAULT_METRES, BlockArea, plan_blocks
from ....engine.resources.class_rules import ClassRules
from ....engine.runtime import limits
from ....engine.runtime.arrays import Floats
from ....engine.samples import Samples
from ....engine.tables.holes.composites import read_code_groups, read_composites
from ....engine.tables.holes.drill_columns import ELEVATION, HOLE, is_geological
from ....engine.tables.typed_lists import typed_numbers, typed_pairs
from ...framework.request import Request
from ..area import read_extent
from ..locations import CrsProjection, Frame
from ..raster_band import bands_of
from ..table import Table

_MOST_SAMPLES_IN_THE_AIR = 0.8
_FEWEST_PER_HOLE = 3


def read_if_composites(request: Request, domains: str, guesses: bool = False) -> Samples | None:
    """None unless the samples have elevations, and several to a named hole.

    If it `guesses`, a field that is named like a log stands in for missing `domains`.
    """
    table = Table(request, "INPUT")
    has_holes = any(map(HOLE.fits, table.names))
    if not has_holes or not (table.has_elevations() or any(map(ELEVATION.fits, table.names))):
        return None
    ids = table.read_columns([next(filter(HOLE.fits, table.names))])[0].cells
    if len(ids) < _FEWEST_PER_HOLE * len(set(ids)):
        return None
    logs = list(filter(is_geological, table.names))[: int(guesses)]
    return read_hole_samples(request, request.items(domains) or logs)[0]


def read_hole_samples(
    request: Request, domains: Sequence[str] = ()
) -> tuple[Samples, Frame, list[str]]:
    """Also the names of the holes."""
    projection = CrsProjection(request, table := Table(request, "INPUT"))
    groups = read_code_groups(Table(request, "GROUPS")) if request.is_given("GROUPS") else None
    samples, holes = read_composites(
        table,
        request.read("String", "FIELD"),
        domains or request.items("DOMAIN_FIELDS"),
        request.items("OTHER_FIELDS"),
        request.read("String", "HOLE_FIELD"),
        projection.reading(),
        groups,
    )
    if groups and not {n for field in samples.fields for n in field.class_names} & {
        *groups.values()
    }:
        raise InputError("No code of GROUPS is in any of the DOMAIN_FIELDS. Check both.")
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


def read_estimation(request: Request) -> Estimation:
    passes = typed_numbers(request.listed("PASSES"), "PASSES")
    if (np.diff(passes, prepend=0) <= 0).any():
        raise InputError("PASSES must rise, and be above zero, as 1, 2, 4 do.")
    caps = typed_pairs(request.read("String", "DOMAIN_CAPS"), "DOMAIN_CAPS")
    counts = ("MAX_SAMPLES", "MAX_PER_HOLE", "MIN_SAMPLES", "MIN_HOLES")
    return Estimation(
        request.choice("METHOD"),
        request.listed("VARIOGRAM"),
        request.listed("SEARCH"),
        caps,
        tuple(passes.tolist()) or Estimation.passes,
        *(request.read("Int", name) for name in counts),
    )


def read_class_rules(request: Request, metres: float | None) -> ClassRules:
    if request.is_given("PRODUCTION") and not metres:
        raise InputError("PRODUCTION is in tonnes, so it needs a CRS or LENGTH_UNIT.")
    names = ("PRODUCTION", "MEASURED_SPACING", "INDICATED_SPACING", "INFERRED_SPACING")
    rules = ClassRules(*(request.optional("Double", name) for name in names))
    spacings = list(filter(None, (rules.measured, rules.indicated, rules.inferred)))
    if spacings != sorted(spacings):
        raise InputError("The spacings must widen from Measured to Indicated and Inferred.")
    return rules


def _check_ground(name: str, ground: Floats, elevations: Floats, margin: float) -> None:
    """A pit's surface may well leave composites in the air, but hardly most of them."""
    if np.isnan(ground).all():
        raise InputError(f"'{name}' has no data over any hole. Check the CRS of each.")
    if (share := np.mean(elevations > ground + margin)) > _MOST_SAMPLES_IN_THE_AIR:
        raise InputError(
            f"{share:.0%} of the composites lie above '{name}'. Are their elevations in its unit, "
            "and from its datum?"
        )
