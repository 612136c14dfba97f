"""Reads composites for a grade model, and the blocks to estimate round them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...engine.covariate import Covariate
from ...engine.drillholes.spacing import Reach, local_reach
from ...engine.errors import InputError
from ...engine.resources.block_grid import DEFAULT_METRES, BlockArea, plan_blocks
from ...engine.runtime import limits
from ...engine.runtime.arrays import Flags, Floats
from ...engine.samples import DENSITY_UNIT, Samples, Variable
from ...engine.tables import drill_columns as roles
from ...engine.tables.column import Column
from ...engine.tables.hole_ids import HoleIds
from ...engine.tables.labels import domain_classes
from ...engine.tables.names import bare, listed
from ...engine.tables.numbers import parse_numbers
from ...engine.tables.units import HEAVIEST, LIGHTEST, is_density
from ..framework.crs import length_unit
from ..framework.request import Request
from .area import read_extent
from .locations import Frame, Locations, read_locations
from .raster_band import bands_of
from .samples import read_assays, read_variable
from .table import Table

_MOST_SAMPLES_IN_THE_AIR = 0.8


def read_hole_samples(request: Request) -> tuple[Samples, Frame, list[str]]:
    """Also the names of the holes."""
    table = Table(request, "INPUT")
    names = table.fields.names()
    hole = request.read("String", "HOLE_FIELD") or table.field_for(roles.HOLE)
    domain_fields = list(dict.fromkeys(request.names("DOMAIN_FIELDS", names)))
    limits.refuse_above(limits.MAX_DOMAIN_FIELDS, len(domain_fields), "domain fields", "Use fewer.")
    grade = request.read("String", "FIELD")
    by_index = {table.field_index(name): name for name in request.names("OTHER_FIELDS", names)}
    further = [name for index, name in by_index.items() if index != table.field_index(grade)]
    limits.refuse_above(limits.MAX_OTHER_FIELDS, len(further), "further fields", "Use fewer.")
    fields = [grade, *further, hole, *domain_fields]
    if len(used := set(map(table.field_index, fields))) < len(fields):
        raise InputError(f"The grade, hole and domain fields must all differ: {listed(fields)}.")
    spare = [name for index, name in enumerate(names) if index not in used]
    measures = [next(filter(role.fits, spare), "") for role in (roles.FROM, roles.TO, roles.LENGTH)]
    measures = measures[2:] if measures[2] else measures[:2] if all(measures[:2]) else []
    unassayed = [name for name in spare if bare(name) == "unassayed"][:1]
    located = read_locations(request, table, fields + measures + unassayed, with_elevation=True)
    variable, known = read_assays(request, table, located)
    others = [_other(request, table, located, n + 1, known) for n in range(len(further))]
    ids, *rest = (
        c.subset(located.records[known].tolist()) for c in located.columns[len(others) + 1 :]
    )
    hole_ids = HoleIds(ids)
    holes = hole_ids.of(ids)
    if (holes < 0).any():
        raise ids.refusal(int(holes.argmin()), "names no hole. Fill it in.")
    request.note(f"They are from {len(hole_ids.names):,} holes, named in '{ids.name}'.")
    if not domain_fields and (likely := list(filter(roles.is_geological, names))):
        request.note(f"No domain field is used. These may be worth trying: {listed(likely)}.")
    domains = [_domain(column, holes) for column in rest[: len(domain_fields)]]
    stated = request.choice("LENGTH_UNIT") if request.is_given("LENGTH_UNIT") else "auto"
    samples = Samples(
        variable.name,
        located.coordinates[known],
        variable.values,
        {"metres": "m", "feet": "ft"}.get(stated) or length_unit(located.frame.working),
        holes=holes,
        lengths=_lengths(rest[len(domain_fields) :][: len(measures)], len(holes)),
        unassayed=np.nan_to_num(parse_numbers(rest[-1])) if unassayed else np.empty(0),
        domains=np.array([codes for _, codes in domains]).reshape(-1, len(holes)).T,
        fields=tuple(field for field, _ in domains),
    )
    return samples.with_variables([variable, *others]), located.frame, hole_ids.names


def _other(
    request: Request, table: Table, located: Locations, number: int, known: Flags
) -> Variable:
    """A further grade or a density, at the composites that have the first grade."""
    everywhere, first = read_variable(request, table, located, number), located.columns[0].name
    variable = everywhere.subset(known)
    has_value = ~np.isnan(variable.values)
    if not has_value.any():
        raise InputError(f"In '{table.name}', no row has both '{first}' and '{variable.name}'.")
    if unused := np.sum(~np.isnan(everywhere.values)) - has_value.sum():
        request.note(f"{unused:,} rows have {variable.name} and no {first}, and are left out.")
    if not has_value.all():
        request.note(f"Where {variable.name} is missing, it is estimated from {first} and nearby.")
    if not is_density(variable.name):
        return variable
    if np.nanmedian(variable.values) > 1000 * LIGHTEST:
        request.note(f"{variable.name} is taken to be in kg/m³.")
        variable = replace(variable, values=variable.values / 1000)
    for bad in np.flatnonzero((variable.values < LIGHTEST) | (variable.values > HEAVIEST)):
        record = int(located.records[known][bad])
        raise located.columns[number].refusal(
            record, "is no rock's density in t/m³. Empty the cell."
        )
    return replace(variable, unit=DENSITY_UNIT)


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
