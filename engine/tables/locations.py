"""Reads where samples are, from a table's own points or from its coordinate columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..errors import InputError
from ..runtime import limits
from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.progress import SILENT, Progress
from .assays import MISSING_CODES
from .column import Column
from .drill_columns import ELEVATION
from .names import (
    CoordinateFields,
    are_degrees,
    coordinate_pairs,
    find_coordinates,
    third_coordinate,
)
from .numbers import parse_numbers
from .table import CellTable
from .units import METRES_IN

_STRAY_RADII = 30


class Projection:
    """Takes coordinates as they stand, in `unit`. QGIS's subclass knows their CRS."""

    in_degrees: bool | None = False

    def __init__(self, unit: str = "map units") -> None:
        self.unit, self.metres = unit, METRES_IN.get(unit)

    def planar(self, points: Floats, rows: Integers, pair: CoordinateFields | None) -> Floats:
        if pair and are_degrees(pair):
            raise InputError(f"{' and '.join(pair)} are degrees. Project them to metres first.")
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
    pair = _coordinate_fields(table, reading)
    z_field = _elevation_field(table, reading, pair) if with_elevation else ""
    indices += map(table.field_index, [*(pair or ()), *filter(None, [z_field])])
    columns, points = table.read(indices, with_points=not pair)
    if not (count := table.count):
        raise InputError(f"'{table.name}' has no samples. Is its selection or filter empty?")
    columns = [column.legible() for column in columns]
    numbers = list(map(parse_numbers, columns[len(fields) :]))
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
    coordinates[:, :2] = reading.projection.planar(coordinates[:, :2], records + 1, pair)
    _refuse_strays(table, coordinates, records)
    coordinates = np.ascontiguousarray(coordinates)
    return Locations(coordinates, records, columns[: len(fields)], own_z[placed])


def has_places(table: CellTable, reading: Reading) -> bool:
    named = reading.x_field or reading.y_field
    return bool(table.has_geometry or named or coordinate_pairs(table.names))


def _coordinate_fields(table: CellTable, reading: Reading) -> CoordinateFields | None:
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


def _refuse_strays(table: CellTable, coordinates: Floats, records: Integers) -> None:
    """One mistyped coordinate would stretch the lags and the grid until the survey is a dot."""
    distances = np.linalg.norm(coordinates - np.median(coordinates, axis=0), axis=1)
    strays = max(len(distances) // 100, 1)
    radius = np.sort(distances)[:-strays].max(initial=0)
    if (
        len(distances) >= limits.MIN_VARIOGRAM_SAMPLES
        and distances.max() > _STRAY_RADII * radius > 0
    ):
        raise InputError(
            f"In '{table.name}', data row {records[distances.argmax()] + 1} lies "
            f"{distances.max():.3g} from the other samples, which are within {radius:.3g} of their "
            "centre. Is it a total, a typing slip, or are X and Y swapped? Correct or filter it."
        )
