"""Reads composites for a grade model, and the blocks to estimate round them."""

from __future__ import annotations

import numpy as np

from ..engine import limits
from ..engine.arrays import Floats
from ..engine.covariate import Covariate
from ..engine.errors import InputError
from ..engine.grades.hole_samples import HoleSamples
from ..engine.inputs import drill_columns as roles
from ..engine.inputs.column import Column
from ..engine.inputs.hole_ids import HoleIds
from ..engine.inputs.labels import domain_classes
from ..engine.inputs.names import listed
from ..engine.inputs.numbers import parse_numbers
from ..engine.resources.block_grid import DEFAULT_METRES, BlockArea, default_reach, plan_blocks
from .area import read_extent
from .crs import length_unit, metres_per_unit
from .locations import Frame, read_locations
from .raster_band import bands_of
from .request import Request
from .samples import read_assays
from .table import Table

_MOST_SAMPLES_IN_THE_AIR = 0.8


def read_hole_samples(request: Request) -> tuple[HoleSamples, Frame, list[str]]:
    """Also the names of the holes."""
    table = Table(request, "INPUT")
    names = table.fields.names()
    hole = request.read("String", "HOLE_FIELD") or table.field_for(roles.HOLE)
    domain_fields = list(dict.fromkeys(request.names("DOMAIN_FIELDS", names)))
    limits.refuse_above(limits.MAX_DOMAIN_FIELDS, len(domain_fields), "domain fields", "Use fewer.")
    fields = [request.read("String", "FIELD"), hole, *domain_fields]
    if len(used := set(map(table.field_index, fields))) < len(fields):
        raise InputError(f"The grade, hole and domain fields must all differ: {listed(fields)}.")
    spare = [name for index, name in enumerate(names) if index not in used]
    measures = [next(filter(role.fits, spare), "") for role in (roles.FROM, roles.TO, roles.LENGTH)]
    measures = measures[2:] if measures[2] else measures[:2] if all(measures[:2]) else []
    located = read_locations(request, table, fields + measures, with_elevation=True)
    values, known = read_assays(request, table, located)
    grade, ids, *others = (
        column.subset(located.records[known].tolist()) for column in located.columns
    )
    hole_ids = HoleIds(ids)
    holes = hole_ids.of(ids)
    if (holes < 0).any():
        raise ids.refusal(int(holes.argmin()), "names no hole. Fill it in.")
    request.note(f"They are from {len(hole_ids.names):,} holes, named in '{ids.name}'.")
    if not domain_fields and (likely := list(filter(roles.is_geological, names))):
        request.note(f"No domain field is used. These may be worth trying: {listed(likely)}.")
    domains = [_domain(column, holes) for column in others[: len(domain_fields)]]
    samples = HoleSamples(
        located.coordinates[known],
        values,
        holes,
        _lengths(others[len(domain_fields) :], len(values)),
        np.array([codes for _, codes in domains]).reshape(-1, len(values)).T,
        tuple(field for field, _ in domains),
        grade.name.strip(),
        length_unit(located.frame.working),
    )
    return samples, located.frame, hole_ids.names


def _domain(column: Column, holes: np.ndarray) -> tuple[Covariate, Floats]:
    codes, names = domain_classes(column)
    remedy = "A domain field holds classes, such as rock types."
    limits.refuse_above(limits.MAX_CLASSES, len(names), f"classes in '{column.name}'", remedy)
    if len(np.unique(holes[~np.isnan(codes)])) < 2:
        raise InputError(f"In '{column.table}', '{column.name}' is logged in fewer than 2 holes.")
    return Covariate(column.name.strip(), True, names), codes


def _lengths(columns: list[Column], count: int) -> Floats:
    """From a length, or a from and a to. Where there is none, the usual one."""
    numbers = list(map(parse_numbers, columns))
    lengths = (
        numbers[1] - numbers[0] if len(numbers) == 2 else numbers[0] if numbers else np.ones(count)
    )
    return np.where(
        lengths > 0, lengths, np.median(lengths[lengths > 0]) if (lengths > 0).any() else 1
    )


def read_block_area(request: Request, samples: HoleSamples, frame: Frame) -> BlockArea:
    size, height, reach, bottom, top = (
        request.optional("Double", name)
        for name in ("BLOCK_SIZE", "BENCH_HEIGHT", "MAX_DISTANCE", "BOTTOM", "TOP")
    )
    extent, points, unit = read_extent(request, frame), samples.coordinates, samples.length_unit
    if not (reach := reach or default_reach(samples)):
        raise InputError(f"Too few holes lie apart. A grade model needs {limits.MIN_HOLES}.")
    has_ground = request.is_given("TOPOGRAPHY")
    grid = plan_blocks(
        points,
        reach,
        size,
        height,
        rotation=request.read("Double", "ROTATION"),
        extent=extent,
        elevations=(bottom, top),
        default_size=DEFAULT_METRES / (metres_per_unit(frame.working) or 1),
    )
    ground, highest = None, points[:, 2].max()
    if has_ground:
        band = bands_of(request, request.read("RasterLayer", "TOPOGRAPHY"), frame, False)[0]
        _check_ground(band.name, band.at(points[:, :2]), points[:, 2], grid.size[2])
        ground = band.at(grid.plan_centres().reshape(-1, 2)).reshape(grid.shape[1:])
        highest = np.fmax.reduce(ground, axis=None, initial=highest)
    grid = grid.below(highest) if top is None else grid
    benches, rows, columns = grid.shape
    request.note(
        f"The model has {columns:,} by {rows:,} by {benches:,} blocks of {grid.size[0]:g} by "
        f"{grid.size[1]:g} by {grid.size[2]:g} {unit}. Those within {reach:g} of a hole, and "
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
