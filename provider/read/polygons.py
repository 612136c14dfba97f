"""Polygons with a number each, looked up at points and burnt into grids."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from osgeo import gdal, gdal_array, ogr
from qgis.core import (
    Qgis,
    QgsGeometry,
    QgsPoint,
    QgsRectangle,
)

from ...engine.errors import InputError
from ...engine.grid import Extent, Grid, Window
from ...engine.runtime.arrays import Floats, Integers
from ...engine.runtime.grid_file import GridFile
from ...engine.tables.labels import label_classes
from ..framework.request import Request
from ..write.geotiff import geotransform
from .locations import Frame
from .shapes import projected
from .table import Table


def as_extent(rectangle: QgsRectangle) -> Extent:
    return Extent(
        rectangle.xMinimum(), rectangle.yMinimum(), rectangle.xMaximum(), rectangle.yMaximum()
    )


@contextmanager
def memory_layer(code_type: int) -> Iterator[ogr.Layer]:
    """An empty OGR layer with the one field "code"."""
    driver = ogr.GetDriverByName("MEM") or ogr.GetDriverByName("Memory")  # renamed in GDAL 3.11
    store = driver.CreateDataSource("")
    layer = store.CreateLayer("polygons")
    layer.CreateField(ogr.FieldDefn("code", code_type))
    yield layer


def outlines(numbers: Integers, transform: tuple[float, ...]) -> list[QgsGeometry]:
    """A multipolygon round the cells of each number, from 1 up."""
    cells = gdal_array.OpenArray(numbers.astype("int32"))
    cells.SetGeoTransform(transform)
    parts: list[list[QgsGeometry]] = [[] for _ in range(numbers.max())]
    with memory_layer(ogr.OFTInteger) as layer:
        gdal.Polygonize(cells.GetRasterBand(1), cells.GetRasterBand(1), layer, 0)
        for feature in layer:
            parts[feature["code"] - 1].append(
                QgsGeometry.fromWkt(feature.GetGeometryRef().ExportToWkt())
            )
    return list(map(QgsGeometry.collectGeometry, parts))


class Polygons:
    """Valid, and in the working CRS. Of two that overlap the later counts, as in QGIS."""

    def __init__(self, request: Request, table: Table, frame: Frame, field: str = "") -> None:
        """Their numbers are the classes of `field`, or all 1."""
        self._request, self.name = request, table.name
        indices = [table.field_index(field)] if field else []
        features = list(table.features(indices))
        codes: Floats = np.ones(len(features))
        self.class_names: tuple[str, ...] = ()
        for index in indices:
            column = table.column(
                index, [feature.attribute(index) for feature in features]
            ).legible()
            codes, self.class_names = label_classes(column)
        self._parts: list[tuple[QgsGeometry, float]] = []
        repaired = 0
        for geometry, code in zip(
            projected(request, table, frame, features), codes.tolist(), strict=True
        ):
            request.stop_if_cancelled()
            if geometry.type() != Qgis.GeometryType.Polygon or geometry.isEmpty() or np.isnan(code):
                continue
            if not geometry.isGeosValid():
                geometry, repaired = geometry.makeValid(), repaired + 1
                geometry.convertGeometryCollectionToSubclass(Qgis.GeometryType.Polygon)
            if geometry.type() == Qgis.GeometryType.Polygon and not geometry.isEmpty():
                self._parts.append((geometry, code))
        if not self._parts:
            named = f" with a value in '{field}'" if field else ""
            raise InputError(f"'{self.name}' holds no polygons{named}.")
        if repaired:
            request.note(f"Invalid polygons of '{self.name}' were repaired: {repaired:,}.")
        if left_out := len(features) - len(self._parts):
            request.note(
                f"Features of '{self.name}' with no area or name are left out: {left_out:,}."
            )

    @property
    def extent(self) -> Extent:
        boxes = np.array([as_extent(geometry.boundingBox()) for geometry, _ in self._parts])
        return Extent.around(boxes.reshape(-1, 2))

    def at(self, points: Floats) -> Floats:
        """The number of the polygon under each point, or NaN."""
        codes = np.full(len(points), np.nan)
        by_x = np.argsort(points[:, 0])
        x, y = points[by_x].T.copy()
        for geometry, code in self._parts:
            self._request.stop_if_cancelled()
            box = as_extent(geometry.boundingBox())
            near = np.arange(x.searchsorted(box.left), x.searchsorted(box.right, "right"))
            engine = QgsGeometry.createGeometryEngine(geometry.constGet())
            engine.prepareGeometry()
            for i in near[(y[near] >= box.bottom) & (y[near] <= box.top)]:
                if engine.intersects(QgsPoint(x[i], y[i])):
                    codes[by_x[i]] = code
        return codes

    def burn(self, grid: Grid, target: GridFile, outside: float) -> int:
        """Give each cell the number of the polygon under its centre. Return how many have one."""
        with memory_layer(ogr.OFTReal) as layer:
            for geometry, code in self._parts:
                feature = ogr.Feature(layer.GetLayerDefn())
                feature.SetGeometry(ogr.CreateGeometryFromWkb(bytes(geometry.asWkb())))
                feature.SetField(0, code)
                layer.CreateFeature(feature)
            return sum(
                self._burn_strip(layer, grid, strip, target, outside) for strip in grid.strips()
            )

    def _burn_strip(
        self, layer: ogr.Layer, grid: Grid, strip: Window, target: GridFile, outside: float
    ) -> int:
        self._request.stop_if_cancelled()
        rows, columns = grid.shape_of(strip)
        canvas = gdal.GetDriverByName("MEM").Create("", columns, rows, 1, gdal.GDT_Float32)
        canvas.SetGeoTransform(geotransform(grid.extent_of(strip), grid.cell_size))
        canvas.GetRasterBand(1).Fill(np.nan)
        gdal.RasterizeLayer(canvas, [1], layer, options=["ATTRIBUTE=code"])
        codes = canvas.ReadAsArray()
        target[strip] = np.where(np.isnan(codes), outside, codes)
        return int(np.count_nonzero(~np.isnan(codes)))
