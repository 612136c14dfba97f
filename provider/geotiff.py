"""Writes a grid's values as a compressed GeoTIFF."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
from osgeo import gdal

from ..engine.grid import Extent, Grid
from ..engine.grid_file import GridValues
from .crs import Crs, wkt

# No assay can be this, and more programs understand it than NaN.
NO_DATA = float(np.finfo(np.float32).min)
_OPTIONS = [
    *("TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "PREDICTOR=3"),
    *("BIGTIFF=IF_SAFER", "NUM_THREADS=ALL_CPUS"),
]


def geotransform(extent: Extent, cell_size: float) -> tuple[float, ...]:
    return extent.left, cell_size, 0.0, extent.top, 0.0, -cell_size


def write_geotiff(
    path: Path,
    values: GridValues,
    grid: Grid,
    crs: Crs,
    metadata: dict[str, str],
    between_strips: Callable[[], None],
) -> None:
    driver = gdal.GetDriverByName("GTiff")
    dataset = driver.Create(str(path), grid.columns, grid.rows, 1, gdal.GDT_Float32, _OPTIONS)
    try:
        dataset.SetGeoTransform(geotransform(grid.extent, grid.cell_size))
        dataset.SetProjection(wkt(crs))
        dataset.SetMetadata(metadata)
        dataset.GetRasterBand(1).SetNoDataValue(NO_DATA)
        for rows, columns in grid.strips():
            between_strips()
            strip = values[rows, columns]
            strip = np.where(np.isnan(strip), NO_DATA, strip)
            dataset.GetRasterBand(1).WriteArray(strip, columns.start, rows.start)
            dataset.FlushCache()  # or GDAL's cache would hold the whole grid
    finally:
        del dataset  # a traceback would keep the file open
