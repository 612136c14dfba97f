"""Puts a table's coordinates into a planar CRS, and says how the user wants it read."""

from dataclasses import dataclass

import numpy as np

from ...engine.errors import InputError
from ...engine.runtime.arrays import Floats, Integers
from ...engine.runtime.progress import Progress
from ...engine.tables.locations import Projection, Reading
from ...engine.tables.names import CoordinateFields, are_degrees
from ..framework import crs as reference_systems
from ..framework.crs import Crs
from ..framework.request import Request
from .table import Table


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

    def __init__(self, request: Request, table: Table) -> None:
        super().__init__()
        self._request, self._table, self.frame = request, table, Frame(Crs(), Crs())
        self._given = request.optional("Crs", "CRS") or Crs()
        self.in_degrees = self._given.isGeographic() if self._given.isValid() else None

    def planar(self, points: Floats, rows: Integers, pair: CoordinateFields | None) -> Floats:
        crs = self._own_crs(pair)
        working = working_crs(self._request, self._table, crs, points, rows)
        self.frame, self.unit = Frame(crs, working), reference_systems.length_unit(working)
        self.metres = reference_systems.metres_per_unit(working)
        return reference_systems.transform_points(points, crs, working)

    def reading(self) -> Reading:
        request = self._request
        x, y, z = (request.read("String", f"{axis}_FIELD") for axis in "XYZ")
        negatives = request.choice("NEGATIVES") if request.is_given("NEGATIVES") else "auto"
        return Reading(x, y, z, negatives, self, Progress(lambda _, text: request.note(str(text))))

    def _own_crs(self, pair: CoordinateFields | None) -> Crs:
        table, given = self._table, self._given
        if not pair:
            if reference_systems.differ(crs := table.crs if table.crs.isValid() else given, given):
                self._request.warn(
                    f"'{table.name}' has its own CRS, so the CRS parameter is not used."
                )
            return crs
        if not given.isValid() and are_degrees(pair) and not table.crs.isGeographic():
            self._request.note("Longitude and latitude are taken to be WGS 84.")
            return Crs("EPSG:4326")
        return given if given.isValid() else table.crs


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
