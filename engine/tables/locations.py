"""Reads where samples are, from a table's own points or from its coordinate columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.progress import SILENT, Progress
from .assays import MISSING_CODES
from .column import Column
from .holes.drill_columns import ELEVATION, stated_metres
from .names import (
    CoordinateFields,
    are_degrees,
    bare,
    coordinate_pairs,
    find_coordinates,
    third_coordinate,
)
from .numbers import parse_numbers
from .strays import refuse_strays
from .table import CellTable
from .units import METRES_IN

_ZONE = re.compile("(utm|mga|amg|grid|projection)?(zone|zona|fuso|huso)(utm)?")
# Lower numbers in a column that is called just "zone" are more likely zones of ore.
_LOWEST_PLAIN_ZONE = 10


class Projection:
    """Takes coordinates as they stand, in `unit`. QGIS's subclass knows their CRS."""

    in_degrees: bool | None = False

    def __init__(self, unit: str = "map units") -> None:
        self.unit, self.metres = unit, METRES_IN.get(unit)

    def planar(self, points: Floats, rows: Integers, pair: CoordinateFields | None) -> Floats:
        if pair and are_degrees(pair):
            raise InputError(f"{' and '.join(pair)} are degrees. Project them to metres first.")
        return points

    def in_one_zone(self, points: Floats, zones: Integers, column: Column) -> Floats:
        """`zones` are each point's in UTM."""
        if np.ptp(zones):
            raise InputError(
                f"In '{column.table}', '{column.name}' names several UTM zones. Set the CRS to one "
                "of them, or project the points into one."
            )
        return points


@dataclass(frozen=True)
class Reading:
    """What a user may say of any table. Fields that are left empty are found by their names.

    >>> from orefield.engine import read_samples
    >>> read_samples({"u": [3], "v": [4], "Cu": [1]}, "Cu", Reading("u", "v")).coordinates.tolist()
    [[3.0, 4.0]]
    """

    x_field: str = ""
    y_field: str = ""
    z_field: str = ""
    negatives: str = "auto"
    projection: Projection = field(default_factory=Projection)
    log: Progress = SILENT
    keeps_controls: bool = False  # standards and blanks


@dataclass(frozen=True)
class Locations:
    coordinates: Floats
    records: Integers  # each point's record in the table; a multipoint has several points
    columns: list[Column]  # the fields asked for, whole
    own_z: Floats  # of each point's geometry, or NaN


def read_locations(
    table: CellTable, fields: Sequence[str], reading: Reading, with_elevation: bool = False
) -> Locations:
    """With the elevation, the coordinates have three columns."""
    indices, note = list(map(table.field_index, fields)), reading.log.note
    pair = coordinate_fields(table, reading)
    z_field = _elevation_field(table, reading, pair) if with_elevation else ""
    indices += map(table.field_index, [*(pair or ()), *filter(None, [z_field])])
    zoned = [i for i, name in enumerate(table.names) if pair and _ZONE.fullmatch(bare(name))]
    columns, points = table.read(indices + zoned, with_points=not pair)
    if not (count := table.count):
        raise InputError(f"'{table.name}' has no samples. Is its selection or filter empty?")
    legible = [column.legible() for column in columns[: len(indices)]]
    numbers = list(map(parse_numbers, legible[len(fields) :]))
    if pair:
        coordinates, records = np.column_stack(numbers), np.arange(count)
        own_z = np.full(count, np.nan)
        note(f"Coordinates are read from {' and '.join(pair)}.")
    else:
        coordinates, records = points[:, : 2 + with_elevation], points[:, 3].astype(int)
        own_z = points[:, 2].copy()
        if z_field:
            coordinates[:, 2] = numbers[-1][records]
    if z_field:
        note(f"Elevations are read from {z_field}.")

    placed = _are_placed(coordinates)
    coordinates, records = coordinates[placed], records[placed]
    if not len(records):
        raise InputError(f"No sample in '{table.name}' has coordinates.")
    if unplaced := count - len(np.unique(records)):
        note(f"{unplaced:,} of {count:,} rows have no coordinates, and are left out.")
    projection, rows = (
        reading.projection,
        np.array(columns[0].rows if columns else range(1, count + 1)),
    )
    for column in columns[len(indices) :]:
        if (zones := _utm_zones(column, records, coordinates)) is not None:
            coordinates[:, :2] = projection.in_one_zone(coordinates[:, :2], zones, column)
    refuse_strays(table.name, coordinates, rows[records])
    coordinates[:, :2] = projection.planar(coordinates[:, :2], rows[records], pair)
    if (
        (own := stated_metres(z_field))
        and projection.metres
        and abs(own / projection.metres - 1) > 1e-5
    ):
        coordinates[:, 2] *= own / projection.metres
        note(f"'{z_field}' is multiplied by {own / projection.metres:.5g} to be in the CRS's unit.")
    coordinates = np.ascontiguousarray(coordinates)
    return Locations(coordinates, records, columns[: len(fields)], own_z[placed])


def has_places(table: CellTable, reading: Reading) -> bool:
    named = reading.x_field or reading.y_field
    return bool(table.has_geometry or named or coordinate_pairs(table.names))


def coordinate_fields(table: CellTable, reading: Reading) -> CoordinateFields | None:
    x, y = reading.x_field, reading.y_field
    if x and y:
        if x == y:
            raise InputError(f"The X field and the Y field are both '{x}'. Choose two fields.")
        return CoordinateFields(x, y)
    if x or y:
        raise InputError("Choose both the X field and the Y field, or neither.")
    if table.has_geometry:
        return None
    return find_coordinates(table.name, table.names, reading.projection.in_degrees)


def _elevation_field(table: CellTable, reading: Reading, pair: CoordinateFields | None) -> str:
    """Empty if the points' own Z serves."""
    if reading.z_field or (not pair and table.has_elevations()):
        return reading.z_field
    return (pair and third_coordinate(table.names, pair)) or table.field_for(ELEVATION)


def _utm_zones(column: Column, records: Integers, points: Floats) -> Integers | None:
    """None if the column is of some other kind of zone."""
    firsts, of_cell = column.distinct()
    found = [re.fullmatch(r"\s*(\d\d?)(\.0)?\s*[a-zA-Z]?\s*", str(column.cells[i])) for i in firsts]
    zones = np.array([int(match[1]) if match else 0 for match in found])[of_cell][records]
    named, eastings = zones[zones > 0], points[:, 0]
    lowest = _LOWEST_PLAIN_ZONE if len(bare(column.name)) == len("zone") else 1
    if not len(named) or named.min() < lowest or named.max() > 60 or np.ptp(named) > 6:
        return None
    # Samples of two zones lie at opposite edges of them, or else across a whole region.
    is_utm = 1e5 < np.median(eastings) < 9e5 and (np.ptp(eastings) > 2e5 or lowest == 1)
    if is_utm and np.ptp(named) and not zones.all():
        raise column.refusal(int(records[zones.argmin()]), "names no UTM zone. Fill it in.")
    return np.where(zones, zones, named[0]) if is_utm else None


def _are_placed(coordinates: Floats) -> Flags:
    """A code such as 0, 0 or -9999 means "not surveyed", unless samples really lie round it."""
    finite = np.isfinite(coordinates).all(axis=1)
    is_code = np.isin(coordinates, MISSING_CODES)
    is_code[:, :2] |= (coordinates[:, :2] == 0).all(axis=1, keepdims=True)
    rest = coordinates[finite & ~is_code.any(axis=1)]
    if not len(rest):
        return np.asarray(finite)
    margins = np.ptp(rest, axis=0)
    margins[:2] = margins[:2].max()
    nearby = (coordinates >= rest.min(axis=0) - margins) & (
        coordinates <= rest.max(axis=0) + margins
    )
    return finite & (nearby | ~is_code).all(axis=1)
