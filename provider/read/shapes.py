"""Reads a layer's geometries into the working CRS."""

import numpy as np
from qgis.core import Qgis, QgsCoordinateTransform, QgsCsException, QgsFeature, QgsGeometry

from ...engine.errors import InputError
from ...engine.runtime.arrays import Floats
from ..framework import crs as reference_systems
from ..framework.request import Request
from .locations import Frame
from .table import Table


def projected(
    request: Request, table: Table, frame: Frame, features: list[QgsFeature]
) -> list[QgsGeometry]:
    """The features' geometries, with curves made straight."""
    source = frame.of(table.crs)
    transform = QgsCoordinateTransform(source, frame.working, request.context.transformContext())
    moves = reference_systems.differ(source, frame.working)
    geometries = [feature.geometry() for feature in features]
    for geometry in geometries:
        request.stop_if_cancelled()
        geometry.convertToStraightSegment()
        try:
            if moves and not geometry.isEmpty():
                geometry.transform(transform)
        except QgsCsException:
            raise InputError(
                f"'{table.name}' can't be moved from {reference_systems.describe(source)} "
                f"to {reference_systems.describe(frame.working)}. Is its CRS right?"
            ) from None
    return geometries


def read_segments(request: Request, table: Table, frame: Frame) -> Floats:
    """Rows of x0, y0, x1, y1: of lines, of polygons' outlines, and with no length of points."""
    segments = []
    for geometry in projected(request, table, frame, list(table.features([]))):
        if geometry.type() == Qgis.GeometryType.Polygon and not geometry.isEmpty():
            geometry = QgsGeometry(geometry.constGet().boundary())
        for part in geometry.constParts() if not geometry.isEmpty() else ():
            vertices = np.array([(vertex.x(), vertex.y()) for vertex in part.vertices()])
            if len(vertices):
                ends = vertices if len(vertices) > 1 else np.repeat(vertices, 2, axis=0)
                segments.append(np.hstack([ends[:-1], ends[1:]]))
    if not segments:
        raise InputError(f"'{table.name}' holds no geometries.")
    return np.vstack(segments)
