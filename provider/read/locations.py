"""Reads where samples are, from points or from coordinate columns, in a planar CRS."""

from dataclasses import dataclass

import numpy as np
from qgis.core import Qgis, QgsGeometry, QgsWkbTypes

from ...engine.errors import InputError
from ...engine.runtime import limits
from ...engine.runtime.arrays import Flags, Floats, Integers
from ...engine.tables.assays import MISSING_CODES
from ...engine.tables.column import Column
from ...engine.tables.drill_columns import ELEVATION
from ...engine.tables.names import (
    CoordinateFields,
    are_degrees,
    coordinate_pairs,
    find_coordinates,
    third_coordinate,
)
from ...engine.tables.numbers import parse_numbers
from ..framework import crs as reference_systems
from ..framework.crs import Crs
from ..framework.request import Request
from .table import Table

_STRAY_RADII = 30


@dataclass(frozen=True)
class Frame:
    """The samples' own CRS, and the planar one that the work is done in. Either may be invalid."""

    source: Crs
    working: Crs

    def of(self, crs: Crs) -> Crs:
        """A layer without a CRS is taken to be in the samples'."""
        return crs if crs.isValid() else self.source


@dataclass(frozen=True)
class Locations:
    coordinates: Floats
    records: Integers  # each point's record in the table; a multipoint has several points
    columns: list[Column]  # the fields asked for, whole
    frame: Frame
    own_z: Floats  # of each point's geometry, or NaN


def read_locations(
    request: Request, table: Table, fields: list[str], with_elevation: bool = False
) -> Locations:
    """With the elevation, the coordinates have three columns."""
    indices = [table.field_index(name) for name in fields]
    given_crs = request.optional("Crs", "CRS") or Crs()
    coordinate_fields = _coordinate_fields(request, table, given_crs)
    z_field = _elevation_field(request, table, coordinate_fields) if with_elevation else ""
    indices += map(table.field_index, [*(coordinate_fields or ()), *filter(None, [z_field])])
    rows, points = [], []
    for record, feature in enumerate(table.features(indices)):
        cells = feature.attributes()
        rows.append([cells[index] for index in indices])
        if not coordinate_fields:
            points += [(*place, record) for place in _vertices(feature.geometry())]
    if not rows:
        raise InputError(f"'{table.name}' has no samples. Is its selection or filter empty?")
    columns = [
        table.column(index, list(cells))
        for index, cells in zip(indices, zip(*rows, strict=True), strict=True)
    ]
    numbers = [parse_numbers(column) for column in columns[len(fields) :]]

    if coordinate_fields:
        coordinates, records = np.column_stack(numbers), np.arange(len(rows))
        own_z = np.full(len(rows), np.nan)
        crs = given_crs if given_crs.isValid() else table.crs
        if not given_crs.isValid() and are_degrees(coordinate_fields) and not crs.isGeographic():
            crs = Crs("EPSG:4326")
            request.note("Longitude and latitude are taken to be WGS 84.")
        request.note(f"Coordinates are read from {' and '.join(coordinate_fields)}.")
    else:
        located = np.array(points).reshape(-1, 4)
        coordinates, records = located[:, : 2 + with_elevation], located[:, 3].astype(int)
        own_z = located[:, 2].copy()
        crs = table.crs if table.crs.isValid() else given_crs
        if reference_systems.differ(crs, given_crs):
            request.warn(f"'{table.name}' has its own CRS, so the CRS parameter is not used.")
        if z_field:
            coordinates[:, 2] = numbers[-1][records]
    if z_field:
        request.note(f"Elevations are read from {z_field}.")

    placed = _are_placed(coordinates)
    coordinates, records = coordinates[placed], records[placed]
    if not len(records):
        raise InputError(f"No sample in '{table.name}' has coordinates.")
    if unplaced := len(rows) - len(np.unique(records)):
        request.note(f"{unplaced:,} of {len(rows):,} rows have no coordinates, and are left out.")
    frame = Frame(crs, working_crs(request, table, crs, coordinates[:, :2], records + 1))
    coordinates[:, :2] = reference_systems.transform_points(coordinates[:, :2], crs, frame.working)
    _refuse_strays(table, coordinates, records)
    coordinates = np.ascontiguousarray(coordinates)
    return Locations(coordinates, records, columns[: len(fields)], frame, own_z[placed])


def has_places(request: Request, table: Table) -> bool:
    named = request.is_given("X_FIELD") or request.is_given("Y_FIELD")
    return table.has_geometry or named or bool(coordinate_pairs(table.fields.names()))


def _coordinate_fields(request: Request, table: Table, crs: Crs) -> CoordinateFields | None:
    x, y = (request.read("String", name) for name in ("X_FIELD", "Y_FIELD"))
    if x and y:
        if x == y:
            raise InputError(f"The X field and the Y field are both '{x}'. Choose two fields.")
        return CoordinateFields(x, y)
    if x or y:
        raise InputError("Choose both the X field and the Y field, or neither.")
    if not table.has_geometry:
        in_degrees = crs.isGeographic() if crs.isValid() else None
        return find_coordinates(table.name, table.fields.names(), in_degrees)
    if QgsWkbTypes.geometryType(table.wkb_type) in (
        Qgis.GeometryType.Line,
        Qgis.GeometryType.Polygon,
    ):
        raise InputError(
            f"'{table.name}' holds lines or polygons. Samples must be points, or have X and Y "
            "fields chosen. The Centroids algorithm makes points."
        )
    return None


def _elevation_field(request: Request, table: Table, pair: CoordinateFields | None) -> str:
    """Empty if the points' own Z serves. Many programs write a Z of 0 for points that have none."""
    if given := request.read("String", "Z_FIELD"):
        return str(given)
    if not pair and QgsWkbTypes.hasZ(table.wkb_type):
        places = (place for row in table.features([]) for place in _vertices(row.geometry()))
        if any(abs(z) > 0 for _, _, z in places):
            return ""
    partner = pair and third_coordinate(table.fields.names(), pair)
    return partner or table.field_for(ELEVATION)


def _vertices(geometry: QgsGeometry) -> list[tuple[float, float, float]]:
    if geometry.isEmpty() or geometry.type() != Qgis.GeometryType.Point:
        return []
    points = geometry.vertices() if geometry.isMultipart() else [geometry.constGet()]
    return [(point.x(), point.y(), point.z()) for point in points]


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


def _refuse_strays(table: Table, coordinates: Floats, records: Integers) -> None:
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


def working_crs(
    request: Request, table: Table, crs: Crs, coordinates: Floats, rows: Integers | None = None
) -> Crs:
    impossible = (np.abs(coordinates) > [360, 90]).any(axis=1)
    if not crs.isValid():
        request.note(f"'{table.name}' has no CRS. Its coordinates are used as they are.")
        if not impossible.any() and np.ptp(coordinates, axis=0).max() < 20:
            request.warn("If they are longitude and latitude, set the CRS, or distances are wrong.")
    if not crs.isGeographic():
        return crs
    if impossible.any():
        x, y = coordinates[impossible][0]
        row = "" if rows is None else f", data row {rows[impossible][0]}"
        raise InputError(
            f"In '{table.name}'{row}: {x:.10g}, {y:.10g} is no longitude and latitude, "
            f"yet the CRS is {reference_systems.describe(crs)}. Set the right CRS, or check "
            "whether X and Y are swapped."
        )
    working = reference_systems.local_metric_crs(coordinates)
    request.note(
        f"'{table.name}' is in degrees, so the work is done in metres, in "
        f"{reference_systems.describe(working)}."
    )
    return working
