"""Reads the area to map from EXTENT, CELL_SIZE and MASK. By default it is the sampled ground."""

import numpy as np
from qgis.core import QgsCoordinateTransform

from ...engine.errors import InputError
from ...engine.grid import Extent, Grid, plan_grid
from ...engine.map_area import MapArea
from ...engine.runtime.arrays import Floats
from ..framework import crs as reference_systems
from ..framework.job import Job
from ..framework.request import Request
from .locations import Frame
from .polygons import Polygons, as_extent
from .sampled_ground import SampledGround
from .table import Table


class AreaPlan:
    """The grid is known, and checked against the limits, before anything is written."""

    def __init__(
        self,
        request: Request,
        points: Floats,
        frame: Frame,
        template: Grid | None = None,
        of_samples: bool = True,
        usual: Extent | None = None,
    ) -> None:
        """Points that aren't samples give the default extent, unless there is a `usual` one."""
        self._request, self._mask = request, None
        if request.is_given("MASK"):
            self._mask = Polygons(request, Table(request, "MASK"), frame)
        extent = read_extent(request, frame) or (self._mask.extent if self._mask else None)
        self._outlined = points if of_samples and not extent else None
        if not of_samples:
            extent = extent or usual or Extent.around(points)
            points = np.reshape(extent, (2, 2))
            if not extent.width * extent.height:
                raise InputError("The features span no area. Give an extent.")
        self.grid = plan_grid(points, extent, request.optional("Double", "CELL_SIZE"), template)

    def area(self, job: Job) -> MapArea:
        if self._outlined is not None:
            return self._sampled_ground(self._outlined, job)
        if self._mask is None:
            return MapArea(self.grid)
        return self.within(self._mask, job)

    def within(self, mask: Polygons, job: Job) -> MapArea:
        cells = job.grid_file(self.grid, "uint8")
        if not mask.burn(self.grid, cells, outside=0):
            raise InputError(
                f"The mask '{mask.name}' ({mask.extent}) covers no cell of the grid "
                f"({self.grid.extent}). Check its CRS, the extent and the cell size."
            )
        return MapArea(self.grid, cells)

    def _sampled_ground(self, samples: Floats, job: Job) -> MapArea:
        ground, cells = SampledGround(samples, self.grid), job.grid_file(self.grid, "uint8")
        mapped, total = 0, self.grid.rows * self.grid.columns
        for strip in self.grid.strips():
            self._request.stop_if_cancelled()
            cells[strip] = inside = ground.inside(strip)
            mapped += int(np.count_nonzero(inside))
        if mapped == total:
            return MapArea(self.grid)
        self._request.note(
            f"The mapped area is the sampled ground, which is {mapped:,} of the grid's {total:,} "
            "cells. To choose another area, give an extent or a mask."
        )
        return MapArea(self.grid, cells)


def read_extent(request: Request, frame: Frame) -> Extent | None:
    if not request.is_given("EXTENT"):
        return None
    as_typed = request.read("Extent", "EXTENT")
    rectangle = request.read("Extent", "EXTENT", frame.working)
    in_degrees = max(map(abs, as_extent(as_typed))) <= 360
    # An extent that names no CRS is in the samples' own.
    if (
        rectangle == as_typed
        and in_degrees
        and reference_systems.differ(frame.source, frame.working)
    ):
        context = request.context.transformContext()
        transform = QgsCoordinateTransform(frame.source, frame.working, context)
        rectangle = transform.transformBoundingBox(rectangle)
    return as_extent(rectangle)
