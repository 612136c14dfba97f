"""Reads the faults and the deposits, and the area to measure them on."""

import numpy as np
from qgis.core import Qgis, QgsWkbTypes

from ...engine.errors import InputError
from ...engine.runtime.grid_file import GridFile
from ..framework.job import Job
from ..framework.request import Request
from .area import AreaPlan
from .locations import Frame, working_crs
from .polygons import Polygons, as_extent
from .shapes import read_segments
from .table import Table


class Structures:
    def __init__(self, request: Request) -> None:
        given = [name for name in ("FAULTS", "DEPOSITS") if request.is_given(name)]
        if not given:
            raise InputError("Give faults, deposits, or both.")
        self._request = request
        self._tables = {name.lower(): Table(request, name) for name in given}
        first = next(iter(self._tables.values()))
        # The CRS should suit the area to map, which may be a small part of a national layer.
        area = request.read("Extent", "EXTENT", first.crs) if request.is_given("EXTENT") else None
        corners = np.reshape(as_extent(area or first.extent()), (2, 2))
        self.frame = Frame(first.crs, working_crs(request, first, first.crs, corners))
        self.segments = {
            name: read_segments(request, table, self.frame) for name, table in self._tables.items()
        }
        vertices = np.vstack(list(self.segments.values())).reshape(-1, 2)
        self.plan = AreaPlan(request, vertices, self.frame, of_samples=False)

    def interiors(self, job: Job) -> dict[str, GridFile]:
        """The cells inside features that are polygons."""
        interiors = {}
        for name, table in self._tables.items():
            if QgsWkbTypes.geometryType(table.wkb_type) == Qgis.GeometryType.Polygon:
                interiors[name] = job.grid_file(self.plan.grid, "uint8")
                Polygons(self._request, table, self.frame).burn(self.plan.grid, interiors[name], 0)
        return interiors
