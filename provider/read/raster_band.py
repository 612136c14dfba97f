"""One band of a covariate raster, read at points and warped onto the grid."""

from __future__ import annotations

import math

import numpy as np
from osgeo import gdal
from qgis.core import QgsRasterLayer

from ...engine.errors import InputError
from ...engine.grid import Extent, Grid
from ...engine.runtime.arrays import Floats
from ...engine.runtime.grid_file import GridFile
from ..framework import crs as reference_systems
from ..framework.request import Request
from .locations import Frame

_UNTAGGED_NO_DATA = (-9999, -99999, -999999, -32767, -32768)
_BLOCK_SIDE = 512
# GDAL needs a CRS on both sides or on neither, and any one does where there is none.
_STAND_IN_CRS = 'LOCAL_CS["none"]'


def open_raster(layer: QgsRasterLayer) -> gdal.Dataset:
    if not isinstance(layer, QgsRasterLayer) or layer.providerType() != "gdal":
        raise InputError(f"'{layer.name()}' is no raster file. Export it as a GeoTIFF first.")
    return gdal.Open(layer.source())


def bands_of(request: Request, layer: QgsRasterLayer, frame: Frame, is_class: bool) -> list[Band]:
    dataset = open_raster(layer)
    if not layer.crs().isValid():
        request.note(f"'{layer.name()}' has no CRS, and is taken to be in the samples'.")
    elif not frame.source.isValid() and layer.crs().isGeographic():
        raise InputError(f"'{layer.name()}' is in degrees and the samples have no CRS. Set theirs.")
    numbers = [
        number
        for number in range(1, dataset.RasterCount + 1)
        if dataset.GetRasterBand(number).GetColorInterpretation() != gdal.GCI_AlphaBand
    ]
    return [Band(request, layer, dataset, number, frame, is_class) for number in numbers]


class Band:
    """Bilinear for measurements and nearest for classes, alike at points and on the grid."""

    def __init__(
        self,
        request: Request,
        layer: QgsRasterLayer,
        dataset: gdal.Dataset,
        number: int,
        frame: Frame,
        is_class: bool,
    ) -> None:
        self._request, self._frame, self.is_class = request, frame, is_class
        self.name = layer.name() + (f", band {number}" if dataset.RasterCount > 1 else "")
        self._crs = frame.of(layer.crs())
        band = dataset.GetRasterBand(number)
        self._scale, self._offset = band.GetScale() or 1.0, band.GetOffset() or 0.0
        self._source = dataset  # the view below reads from it
        self._view = self._unplaced = gdal.Translate(
            "", dataset, format="VRT", bandList=[number], noData=self._no_data(layer, band, number)
        )
        self.transform: tuple[float, ...] | None = dataset.GetGeoTransform(can_return_null=True)
        if self.transform is None and dataset.GetGCPCount():
            self._view = self._placed_by_control_points()
            self.transform = self._view.GetGeoTransform()
        self._to_map = np.array(self._view.GetGeoTransform()).reshape(2, 3)
        width, height = self._view.RasterXSize, self._view.RasterYSize
        self._corners = np.array([[1, 0, 0], [1, width, 0], [1, 0, height], [1, width, height]])

    @property
    def extent(self) -> Extent:
        """In its own CRS."""
        return Extent.around(self._corners @ self._to_map.T)

    def template(self, near: Floats) -> Grid:
        """A grid of this band's cells, as they are in the working CRS near a point."""
        column, row = np.floor(self._pixels(near[None])[0])
        corners = np.array([[1, column, row], [1, column + 1, row], [1, column, row + 1]])
        origin, along, down = reference_systems.transform_points(
            corners @ self._to_map.T, self._crs, self._frame.working
        )
        size = float(min(np.linalg.norm(along - origin), np.linalg.norm(down - origin)))
        digits = 2 if reference_systems.differ(self._crs, self._frame.working) else 10
        size = float(f"{size:.{digits}g}")
        steps = self._corners[:, 1:] - [column, row]
        cover = Extent.around(origin + steps @ [along - origin, down - origin])
        return Grid(
            cover.left, cover.top, size, round(cover.width / size), round(cover.height / size)
        )

    def at(self, points: Floats) -> Floats:
        """NaN off the raster and on no-data. Beside no-data, the known cells share the weight."""
        pixels = self._pixels(points)
        size = np.array([self._view.RasterXSize, self._view.RasterYSize])
        inside = np.flatnonzero(((pixels >= 0) & (pixels < size)).all(axis=1))
        blocks = (pixels[inside] // _BLOCK_SIDE).astype(np.int64) @ [1, 2**31]
        values = np.full(len(points), np.nan)
        for block in np.unique(blocks):
            self._request.stop_if_cancelled()
            members = inside[blocks == block]
            values[members] = self._interpolate(pixels[members], size)
        return self._physical(values)

    def values(self) -> Floats:
        """The whole band, as it is stored."""
        return self._physical(self._cells())

    def warp(self, grid: Grid, target: GridFile) -> None:
        has_both = self._crs.isValid() and self._frame.working.isValid()
        source_crs, target_crs = (
            reference_systems.wkt(crs) if has_both else _STAND_IN_CRS
            for crs in (self._crs, self._frame.working)
        )
        resampling = "near" if self.is_class or self._lines_up_with(grid) else "bilinear"
        for strip in grid.strips():
            self._request.stop_if_cancelled()
            rows, columns = grid.shape_of(strip)
            warped = gdal.Warp(
                "",
                self._view,
                format="MEM",
                srcSRS=source_crs,
                dstSRS=target_crs,
                outputBounds=tuple(grid.extent_of(strip)),
                width=columns,
                height=rows,
                outputType=gdal.GDT_Float64,
                dstNodata=math.nan,
                resampleAlg=resampling,
                # Averaging over coarse cells would give the model smoother values than it learnt.
                warpOptions=["XSCALE=1", "YSCALE=1"],
                overviewLevel="NONE",
                errorThreshold=0.01,
            )
            target[strip] = self._physical(warped.ReadAsArray())

    def _placed_by_control_points(self) -> gdal.Dataset:
        """On the grid on which QGIS shows it."""
        try:
            return gdal.Warp(
                "",
                self._unplaced,
                format="VRT",
                outputType=gdal.GDT_Float64,
                dstNodata=math.nan,
                resampleAlg="near" if self.is_class else "bilinear",
                warpOptions=["XSCALE=1", "YSCALE=1"],
                errorThreshold=0.01,
            )
        except RuntimeError as error:
            raise InputError(
                f"The control points of '{self.name}' don't place it ({error}). Georeference it "
                "again, with three or more points that aren't on one line."
            ) from None

    def _lines_up_with(self, grid: Grid) -> bool:
        """Its cells are then the grid's, and there is nothing to interpolate."""
        if reference_systems.differ(self._crs, self._frame.working):
            return False
        left, bottom, right, top = grid.extent
        corners = self._pixels(np.array([[left, top], [right, top], [left, bottom]]))
        expected = corners[0].round() + np.array([[0, 0], [grid.columns, 0], [0, grid.rows]])
        return bool(np.allclose(corners, expected, rtol=0, atol=1e-6))

    def _physical(self, stored: Floats) -> Floats:
        values = stored * self._scale + self._offset
        return np.where(np.abs(values) < 1e30, values, np.nan).astype(np.float32)

    def _no_data(self, layer: QgsRasterLayer, band: gdal.Band, number: int) -> float | None:
        """The file's no-data value, else the one set in QGIS, else one that it plainly uses."""
        if band.GetMaskFlags() != gdal.GMF_ALL_VALID:
            return None
        for typed in layer.dataProvider().userNoDataValues(number):
            if typed.min() == typed.max():
                return float(typed.min())
        least, most = band.ComputeRasterMinMax(False)
        for extreme in (least, most):
            if extreme in _UNTAGGED_NO_DATA or abs(extreme) >= 1e30:
                self._request.note(f"In '{self.name}', {extreme:g} is taken as no data.")
                return float(extreme)
        return math.nan if band.DataType in (gdal.GDT_Float32, gdal.GDT_Float64) else None

    def _pixels(self, points: Floats) -> Floats:
        own = reference_systems.transform_points(points, self._frame.working, self._crs)
        own = np.where(np.isfinite(own), own, np.nan)
        return (own - self._to_map[:, 0]) @ np.linalg.inv(self._to_map[:, 1:]).T

    def _cells(self, *window: int) -> Floats:
        band = self._view.GetRasterBand(1)
        return np.where(band.GetMaskBand().ReadAsArray(*window), band.ReadAsArray(*window), np.nan)

    def _interpolate(self, pixels: Floats, size: np.ndarray) -> Floats:
        low = np.maximum(pixels.min(axis=0).astype(int) - 1, 0)
        high = np.minimum(pixels.max(axis=0).astype(int) + 2, size)
        cells = np.pad(
            self._cells(*low.tolist(), *(high - low).tolist()).astype(float),
            1,
            constant_values=np.nan,
        )
        x, y = (pixels - low + 1).T
        nearest = cells[y.astype(int), x.astype(int)]
        if self.is_class:
            return nearest
        total, weight = np.zeros((2, len(x)))
        for column in (np.floor(x - 0.5), np.floor(x + 0.5)):
            for row in (np.floor(y - 0.5), np.floor(y + 0.5)):
                value = cells[row.astype(int), column.astype(int)]
                share = (1 - abs(x - 0.5 - column)) * (1 - abs(y - 0.5 - row)) * np.isfinite(value)
                total += share * np.where(np.isfinite(value), value, 0)
                weight += share
        return total / np.where(np.isfinite(nearest), weight, np.nan)
