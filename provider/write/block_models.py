"""The block model file: a GeoTIFF with a band per bench. docs/results.md describes it."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import QgsRasterLayer

from ...engine.errors import InputError
from ...engine.resources.block_grid import BlockGrid
from ...engine.resources.parcels import Parcels
from ...engine.resources.statement import DomainCheck
from ...engine.runtime.arrays import Floats
from ...engine.tables.units import METRES_IN
from ..framework.crs import Crs, metres_per_unit
from ..framework.request import Request
from ..read.raster_band import open_raster
from .geotiff import Layout, append_table

FORMAT = 2
PARCELS, REALISATIONS = "parcels", "realisations"
_BLOCKS_SAMPLED_PER_BENCH = 50_000


def block_layout(grid: BlockGrid) -> Layout:
    levels = tuple(grid.levels.tolist())
    names = tuple(f"{bottom:g} to {top:g}" for top, bottom in pairwise(levels))
    return Layout(grid.geotransform, grid.shape[1], grid.shape[2], names, levels)


def block_details(
    field: str, domain_fields: Sequence[str] = (), domains: Sequence[Sequence[str]] = ()
) -> dict[str, str]:
    """For the file's metadata. `domains` has each domain's class in each field."""
    named = json.dumps({"fields": domain_fields, "classes": domains}, ensure_ascii=False)
    return {"block_model_format": str(FORMAT), "field": field, "domains": named}


def domain_names(domains: Sequence[Sequence[str]]) -> tuple[str, ...]:
    return tuple(map(" | ".join, domains))


def stated_metres(request: Request, crs: Crs) -> float | None:
    """In a unit of length, by LENGTH_UNIT or else by the CRS."""
    return METRES_IN.get(request.length_unit()) or metres_per_unit(crs)


def append_parcels(path: Path, parcels: Parcels) -> None:
    places = np.array([[parcels.blocks, parcels.domains + 1, parcels.weights]], dtype=float)
    append_table(path, places, {"OREFIELD_QUANTITY": PARCELS})
    values = np.concatenate([parcels.shares[None], parcels.grades], dtype=np.float32)
    append_table(path, values, {"OREFIELD_QUANTITY": REALISATIONS})


class BlockModel:
    """It is read with GDAL, as QGIS would warp a rotated one."""

    def __init__(self, request: Request, layer: QgsRasterLayer, page: int = 0) -> None:
        self._request, self._layer, self.name, self.crs = request, layer, layer.name(), layer.crs()
        self._dataset = self._open(page) if page else open_raster(layer)
        metadata = self._dataset.GetMetadata()
        try:
            self.format = int(metadata.get("OREFIELD_BLOCK_MODEL_FORMAT", FORMAT))
            if self.format > FORMAT:
                raise InputError(f"'{self.name}' was made by a newer OreField. Update the plugin.")
            self.grid = self._read_grid()
            named = json.loads(metadata.get("OREFIELD_DOMAINS", '{"fields": [], "classes": []}'))
            self.domain_fields: list[str] = named["fields"]
            self.domains: list[list[str]] = named["classes"]
            self.metres = float(metadata.get("OREFIELD_METRES_PER_UNIT", 0)) or None
            self.checks = [
                DomainCheck(**c) for c in json.loads(metadata.get("OREFIELD_CHECKS", "[]"))
            ]
        except (KeyError, TypeError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(
                f"'{self.name}' is no block model: each of its bands needs a Z_BOTTOM and a Z_TOP. "
                "Use an output of Grade model."
            ) from None
        self.field: str = metadata.get("OREFIELD_FIELD", self.name)
        self.quantity: str = metadata.get("OREFIELD_QUANTITY", "grade")
        self.title: str = metadata.get("TIFFTAG_IMAGEDESCRIPTION", self.name)
        is_whole = self.quantity == "grade" and not page
        self._pages: list[str] = (
            json.loads(metadata.get("OREFIELD_PAGES", "[]")) if is_whole else []
        )

    @classmethod
    def of(cls, request: Request, parameter: str) -> BlockModel:
        return cls(request, request.read("RasterLayer", parameter))

    def others(self) -> list[BlockModel]:
        """The further grades and the density that the file holds."""
        numbers = [number for number, kind in enumerate(self._pages, 1) if kind == "grade"]
        return [BlockModel(self._request, self._layer, number) for number in numbers]

    def parcels(self) -> Parcels | None:
        """Their domains are numbered from 1, as in the files."""
        if PARCELS not in self._pages:
            return None
        places, values = (
            self._open(self._pages.index(kind) + 1).ReadAsArray()
            for kind in (PARCELS, REALISATIONS)
        )
        blocks, domains = places[:2].astype(int)
        return Parcels(blocks, domains, places[2], values[0], values[1:])

    def _open(self, page: int) -> gdal.Dataset:
        pages = open_raster(self._layer).GetSubDatasets()
        if len(pages) <= page:
            raise InputError(
                f"'{self.name}' has lost the pages that hold its realisations and other grades, as "
                "happens when another tool clips or saves it. Use the file that Grade model wrote."
            )
        return gdal.Open(pages[page][0])

    def bench(self, number: int) -> Floats:
        """From 0 at the top. Blocks that weren't estimated are NaN."""
        self._request.stop_if_cancelled()
        band = self._dataset.GetRasterBand(number + 1)
        stored = band.ReadAsArray()
        values = stored.astype(float) * (band.GetScale() or 1) + (band.GetOffset() or 0)
        if (no_data := band.GetNoDataValue()) is not None:
            values[stored == np.array(no_data).astype(stored.dtype)] = np.nan
        band.FlushCache()  # or GDAL's cache would hold the whole model
        return values

    def benches(self) -> Iterator[Floats]:
        for number in range(self.grid.shape[0]):
            self._request.feedback.setProgress(100 * number / self.grid.shape[0])
            yield self.bench(number)

    def sample(self) -> Floats:
        """Some of the estimated blocks, from all over the model."""
        step = math.prod(self.grid.shape[1:]) // _BLOCKS_SAMPLED_PER_BENCH + 1
        values = np.concatenate([bench[~np.isnan(bench)][::step] for bench in self.benches()])
        if not len(values):
            raise InputError(f"'{self.name}' has no estimated blocks.")
        return values

    def require_same_blocks(self, other: BlockModel) -> None:
        own, theirs = ((*m.grid.geotransform, *m.grid.levels[[0, -1]]) for m in (self, other))
        if self.grid.shape != other.grid.shape or not np.allclose(own, theirs, rtol=0, atol=1e-6):
            raise InputError(
                f"'{other.name}' has other blocks than '{self.name}'. Make both with the same "
                "extent, elevations, sizes and rotation."
            )

    def _read_grid(self) -> BlockGrid:
        dataset = self._dataset
        bands = [dataset.GetRasterBand(n + 1).GetMetadata() for n in range(dataset.RasterCount)]
        tops, bottoms = np.array(
            [[float(band[z]) for band in bands] for z in ("Z_TOP", "Z_BOTTOM")]
        )
        x, x_by_column, x_by_row, y, y_by_column, y_by_row = transform = dataset.GetGeoTransform()
        height = float(tops[0] - bottoms[-1]) / len(bands)
        grid = BlockGrid(
            (x, y, float(tops[0])),
            (math.hypot(x_by_column, y_by_column), math.hypot(x_by_row, y_by_row), height),
            (len(bands), dataset.RasterYSize, dataset.RasterXSize),
            round(math.degrees(math.atan2(-y_by_column, x_by_column)), 10) + 0.0,
        )
        found, regular = (
            [*transform, *tops, *bottoms],
            [*grid.geotransform, *grid.levels[:-1], *grid.levels[1:]],
        )
        if height <= 0 or not np.allclose(found, regular, rtol=0, atol=1e-4 * abs(height)):
            raise InputError(
                f"'{self.name}' is no regular block model. Its benches must be of one height, top "
                "first, and its blocks rectangles that start in the north."
            )
        return grid
