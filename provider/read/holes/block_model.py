"""Reads a block model's file."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from osgeo import gdal
from qgis.core import QgsRasterLayer

from ....engine.errors import InputError
from ....engine.resources.block_grid import BlockGrid
from ....engine.resources.class_rules import CLASSES
from ....engine.resources.parcels import Parcels
from ....engine.resources.statement import DomainCheck
from ....engine.resources.stored import (
    CLASS,
    DOMAIN,
    GRADE,
    MINOR,
    Page,
    StoredBlocks,
    domain_titles,
)
from ....engine.runtime.arrays import Floats, Window
from ....engine.tables.units import METRES_IN
from ...framework.crs import Crs, metres_per_unit
from ...framework.job import Job
from ...framework.request import Request
from ...write.holes.block_models import FORMAT, PARCELS, REALISATIONS, block_layout, copy_benches
from ..raster_band import open_raster

_BLOCKS_SAMPLED_PER_BENCH = 50_000
_NO_GRADES = {"lower": "a lower bound", "upper": "an upper bound", "share": "a domain's share"}


def stated_metres(request: Request, crs: Crs) -> float | None:
    """In a unit of length, by LENGTH_UNIT or else by the CRS."""
    return METRES_IN.get(request.length_unit()) or metres_per_unit(crs)


class BlockModel:
    """It is read with GDAL, as QGIS would warp a rotated one."""

    def __init__(self, request: Request, layer: QgsRasterLayer, page: int = 0) -> None:
        self._request, self._layer, self.name, self.crs = request, layer, layer.name(), layer.crs()
        self._dataset = self._open(page) if page else open_raster(layer)
        metadata = self.metadata = self._dataset.GetMetadata()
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
            self.class_rules: list[str] = json.loads(metadata.get("OREFIELD_CLASS_RULES", "[]"))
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
        self.unit: str = metadata.get("OREFIELD_UNIT", "")
        self.method: str = metadata.get("OREFIELD_METHOD", "")
        is_whole = metadata.get("OREFIELD_PAGES_OF", GRADE) == self.quantity and not page
        self._pages: list[str] = (
            json.loads(metadata.get("OREFIELD_PAGES", "[]")) if is_whole else []
        )

    @classmethod
    def of(cls, request: Request, parameter: str) -> BlockModel:
        return cls(request, request.read("RasterLayer", parameter))

    def pages(self, *kinds: str) -> list[BlockModel]:
        """The further maps that the file holds, or those of some kinds."""
        return [
            BlockModel(self._request, self._layer, number)
            for number, kind in enumerate(self._pages, 1)
            if (kind in kinds if kinds else kind not in (PARCELS, REALISATIONS))
        ]

    def parcels(self) -> Parcels | None:
        """Their domains are numbered from 1, as in the files."""
        if PARCELS not in self._pages:
            return None
        places, values = (
            self._open(self._pages.index(kind) + 1).ReadAsArray()
            for kind in (PARCELS, REALISATIONS)
        )
        blocks, domains = places[:2].astype(int)
        classes = places[3:].astype(int).ravel()
        return Parcels(blocks, domains, places[2], values[0], values[1:], classes)

    @property
    def class_names(self) -> Sequence[str]:
        """Of the values 1, 2 and so on, if they are classes."""
        titles = domain_titles(self.domains)
        return {DOMAIN: titles, MINOR: titles, CLASS: CLASSES}.get(self.quantity, ())

    def page(self) -> Page:
        return Page(self.quantity, self.field, self, self.unit)

    def stored(self, job: Job | None = None, kinds: Collection[str] = ()) -> StoredBlocks:
        """Itself and its pages, or those of some `kinds`. For a `job`, they are in its files."""
        pages = [each.page() for each in (self, *self.pages(*kinds))]
        pages = [self.copied(page, job) if job else page for page in pages]
        return StoredBlocks(self.grid, pages, self.domain_fields, self.domains, self.parcels())

    def copied(self, page: Page, job: Job) -> Page:
        file = job.grid_file(block_layout(self.grid))
        copy_benches(page.values, file, self.grid)
        return replace(page, values=file)

    def __getitem__(self, window: Window) -> Floats:
        benches = [
            self.bench(number)[window[1:]] for number in range(self.grid.shape[0])[window[0]]
        ]
        return np.array(benches)

    def __setitem__(self, window: Window, values: Floats) -> None:
        raise TypeError("A stored block model is only read.")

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

    def require_grades(self) -> None:
        if self.quantity != GRADE:
            held = _NO_GRADES.get(self.quantity, f"a {self.quantity}")
            raise InputError(
                f"'{self.name}' holds {held}, not a grade. Give the block model itself, which "
                "also yields the range of the tonnes."
            )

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
