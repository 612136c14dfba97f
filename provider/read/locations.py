"""Puts a table's coordinates into a planar CRS, and says how the user wants it read."""

import re
from dataclasses import dataclass

import numpy as np

from ...engine.errors import InputError
from ...engine.runtime.arrays import Floats, Integers
from ...engine.runtime.progress import Progress
from ...engine.tables.column import Column
from ...engine.tables.locations import Projection, Reading
from ...engine.tables.names import CoordinateFields, are_degrees
from ...engine.tables.table import CellTable
from ..framework import crs as reference_systems
from ..framework.crs import Crs
from ..framework.request import Request
from .table import Table

_WIDEST_IN_DEGREES = 20


@dataclass(frozen=True)
class Frame:
    """The samples' own CRS, and the planar one that the work is done in. Either may be invalid."""

    source: Crs
    working: Crs

    def of(self, crs: Crs) -> Crs:
        """A layer without a CRS is taken to be in the samples'."""
        return crs if crs.isValid() else self.source


class CrsProjection(Projection):
    """It has its `frame` once the table's places are read."""

    def __init__(self, request: Request, table: CellTable) -> None:
        super().__init__()
        self._request, self._table, self.frame = request, table, Frame(Crs(), Crs())
        self._crs = table.crs if isinstance(table, Table) else Crs()
        self._given = request.optional("Crs", "CRS") or Crs()
        self.in_degrees = self._given.isGeographic() if self._given.isValid() else None

    def planar(self, points: Floats, rows: Integers, pair: CoordinateFields | None) -> Floats:
        crs = self._own_crs(points, pair)
        working = self._given
        if not (pair and crs.isGeographic() and self.in_degrees is False):
            working = working_crs(self._request, self._table, crs, points, rows)
        self.frame, self.unit = Frame(crs, working), reference_systems.length_unit(working)
        self.metres = reference_systems.metres_per_unit(working)
        return reference_systems.transform_points(points, crs, working)

    def in_one_zone(self, points: Floats, zones: Integers, column: Column) -> Floats:
        text = (self._given if self._given.isValid() else self._crs).toProj()
        if not (own := re.search(r"\+proj=utm \+zone=(\d+)", text)):
            return super().in_one_zone(points, zones, column)
        for zone in set(zones.tolist()) - {int(own[1])}:
            source = Crs.fromProj(text.replace(own[0], f"+proj=utm +zone={zone}"))
            moved = reference_systems.transform_points(
                points[zones == zone], source, Crs.fromProj(text)
            )
            points[zones == zone] = moved
            self._request.note(
                f"{len(moved):,} points are moved from UTM zone {zone}, as '{column.name}' says."
            )
        return points

    def reading(self) -> Reading:
        request = self._request
        x, y, z = (request.read("String", f"{axis}_FIELD") for axis in "XYZ")
        negatives = request.choice("NEGATIVES") if request.is_given("NEGATIVES") else "auto"
        return Reading(x, y, z, negatives, self, Progress(self._log))

    def _log(self, kind: str, text: float | str) -> None:
        (self._request.warn if kind == "warning" else self._request.note)(str(text))

    def _own_crs(self, points: Floats, pair: CoordinateFields | None) -> Crs:
        table, given = self._table, self._given
        if not pair:
            if reference_systems.differ(crs := self._crs if self._crs.isValid() else given, given):
                self._request.warn(
                    f"'{table.name}' has its own CRS, so the CRS parameter is not used."
                )
            return crs
        is_open = not given.isValid() and not self._crs.isGeographic()
        is_mistaken = self.in_degrees is False and (np.abs(points) <= [360, 90]).all()
        if are_degrees(pair) and (is_open or is_mistaken):
            self._request.note("Longitude and latitude are taken to be WGS 84.")
            return Crs("EPSG:4326")
        return given if given.isValid() else self._crs


def working_crs(
    request: Request, table: CellTable, crs: Crs, coordinates: Floats, rows: Integers | None = None
) -> Crs:
    impossible = (np.abs(coordinates) > [360, 90]).any(axis=1)
    if not crs.isGeographic():
        span = np.ptp(coordinates, axis=0).max()
        # A local grid in kilometres starts near its origin.
        is_offset = (
            np.abs(coordinates).max(axis=0).min() > 2 * span
            and np.abs(coordinates).max() > 4 * span
        )
        if not impossible.any() and 0 < span < _WIDEST_IN_DEGREES and is_offset:
            said = (
                f"the CRS is {reference_systems.describe(crs)}"
                if crs.isValid()
                else "there is no CRS"
            )
            raise InputError(
                f"The coordinates of '{table.name}' look like longitude and latitude, yet {said}. "
                "Set a geographic one, such as EPSG:4326. If they are kilometres, make them metres."
            )
        if not crs.isValid():
            request.note(f"'{table.name}' has no CRS. Its coordinates are used as they are.")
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
