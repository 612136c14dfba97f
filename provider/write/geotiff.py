"""Writes a grid's values as a compressed GeoTIFF."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from osgeo import gdal

from ...engine.grid import TILE_SIDE, Extent, Grid
from ...engine.runtime.arrays import Floats
from ...engine.runtime.grid_file import GridValues
from ..framework.crs import Crs, wkt

# No assay can be this, and more programs understand it than NaN.
NO_DATA = float(np.finfo(np.float32).min)
_OPTIONS = [
    *("TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "PREDICTOR=3", "INTERLEAVE=BAND"),
    *("BIGTIFF=IF_SAFER", "NUM_THREADS=ALL_CPUS"),
]
_PAGE = "APPEND_SUBDATASET=YES"
_CELLS_SAMPLED = 100_000


def geotransform(extent: Extent, cell_size: float) -> tuple[float, ...]:
    return extent.left, cell_size, 0.0, extent.top, 0.0, -cell_size


@dataclass(frozen=True)
class Layout:
    """With `bands`, which name each band, the values have a first axis for them."""

    transform: tuple[float, ...]
    rows: int
    columns: int
    bands: tuple[str, ...] = ()
    levels: tuple[float, ...] = ()  # if the bands are benches, their edges from the top

    @classmethod
    def of(cls, grid: Grid, bands: tuple[str, ...] = ()) -> Layout:
        return cls(geotransform(grid.extent, grid.cell_size), *grid.shape, bands)

    @property
    def shape(self) -> tuple[int, ...]:
        return (*[len(self.bands)] * bool(self.bands), self.rows, self.columns)


class Written(NamedTuple):
    """Enough to style the file: a sample of its values, and the band that has the most."""

    sample: Floats
    fullest_band: int


def write_geotiff(
    path: Path,
    values: GridValues,
    layout: Layout,
    crs: Crs,
    metadata: dict[str, str],
    between_strips: Callable[[], None],
    as_page: bool = False,
) -> Written:
    """`as_page` adds it to the images that the file has."""
    rows, columns, bands = layout.rows, layout.columns, len(layout.bands) or 1
    tile = [
        f"BLOCK{axis}SIZE={min(-(-size // 16) * 16, TILE_SIDE)}"
        for axis, size in zip("XY", (columns, rows), strict=True)
    ]
    driver = gdal.GetDriverByName("GTiff")
    options = _OPTIONS + tile + [_PAGE] * as_page
    dataset = driver.Create(str(path), columns, rows, bands, gdal.GDT_Float32, options)
    sample, step, counts = np.empty(0), 1, np.zeros(bands)
    try:
        dataset.SetGeoTransform(layout.transform)
        dataset.SetProjection(wkt(crs))
        dataset.SetMetadata(metadata)
        dataset.GetRasterBand(1).SetNoDataValue(NO_DATA)
        for number, name in enumerate(layout.bands, 1):
            dataset.GetRasterBand(number).SetDescription(name)
        for number, (top, bottom) in enumerate(pairwise(layout.levels), 1):
            dataset.GetRasterBand(number).SetMetadata(
                {"Z_BOTTOM": f"{bottom:.12g}", "Z_TOP": f"{top:.12g}"}
            )
        for band in range(bands):
            for window in Grid(0, 0, 1, columns, rows).strips():
                between_strips()
                strip = (
                    values[(slice(band, band + 1), *window)][0] if layout.bands else values[window]
                )
                is_known = ~np.isnan(strip)
                corner = window[1].start, window[0].start
                dataset.GetRasterBand(band + 1).WriteArray(
                    np.where(is_known, strip, NO_DATA), *corner
                )
                dataset.FlushCache()  # or GDAL's cache would hold the whole grid
                counts[band] += is_known.sum()
                sample = np.append(sample, strip[is_known][::step])
                while len(sample) > _CELLS_SAMPLED:
                    sample, step = sample[::3], step * 3
    finally:
        del dataset  # a traceback would keep the file open
    return Written(sample, int(counts.argmax()) + 1)


def append_table(path: Path, values: Floats, metadata: dict[str, str]) -> None:
    """Add a page that is no map, in the values' own precision. They are by band, row and column."""
    bands, rows, columns = values.shape
    kind = gdal.GDT_Float64 if values.dtype == float else gdal.GDT_Float32
    options = [option for option in _OPTIONS if option != "TILED=YES"] + [_PAGE]
    with gdal.GetDriverByName("GTiff").Create(
        str(path), columns, rows, bands, kind, options
    ) as page:
        page.SetMetadata(metadata)
        for number, band in enumerate(values, 1):
            page.GetRasterBand(number).WriteArray(band)
