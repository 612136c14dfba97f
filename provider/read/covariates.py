"""Reads the covariates: at the samples first, and onto the grid once that is known."""

import numpy as np

from ...engine.covariate import Covariate, CovariateLayer
from ...engine.errors import InputError
from ...engine.grid import Extent, Grid
from ...engine.mapping.model_names import uses_patches
from ...engine.mapping.patches import PATCH_SIDE, CovariatePatches, plan_patch_grid
from ...engine.runtime import limits
from ...engine.runtime.arrays import Floats
from ...engine.tables.names import find_lithology
from ..framework import crs as reference_systems
from ..framework.job import Job
from ..framework.layers import layer_list
from ..framework.request import Request
from .locations import Frame
from .polygons import Polygons
from .raster_band import Band, bands_of
from .table import Table


class Covariates:
    def __init__(self, request: Request, points: Floats, frame: Frame) -> None:
        self._request, self._points, self._frame = request, points, frame
        self._bands = [
            band
            for name, is_class in [("COVARIATES", False), ("CATEGORICAL_COVARIATES", True)]
            for layer in layer_list(request, name)
            for band in bands_of(request, layer, frame, is_class)
        ]
        limits.refuse_above(limits.MAX_COVARIATES, len(self._bands), "raster bands", "Use fewer.")
        self._sources: list[tuple[Covariate, Band | Polygons]] = [
            (Covariate(band.name, band.is_class), band) for band in self._bands
        ]
        if request.is_given("LITHOLOGY"):
            table = Table(request, "LITHOLOGY")
            text_fields = [field.name() for field in table.fields if not field.isNumeric()]
            field = request.read("String", "LITHOLOGY_FIELD") or find_lithology(
                table.name, text_fields
            )
            request.note(f"Lithology is read from field '{field}' of '{table.name}'.")
            polygons = Polygons(request, table, frame, field)
            self._sources.append(
                (Covariate(f"Lithology ({field})", True, polygons.class_names), polygons)
            )
        if self._sources and not points.size:
            raise InputError(
                "The samples have no coordinates, so covariates can't be read at them."
            )
        self._at_samples = [self._sample(source) for _, source in self._sources]

    def __len__(self) -> int:
        return len(self._sources)

    def at_samples(self) -> list[tuple[Covariate, Floats]]:
        return [
            (named[0], values)
            for named, values in zip(self._sources, self._at_samples, strict=True)
        ]

    def extent(self) -> Extent | None:
        """That of the smallest raster, or else of the lithology."""
        extents = [source.extent for _, source in self._sources[: len(self._bands) or None]]
        return min(extents, key=lambda each: each.width * each.height, default=None)

    def template(self) -> Grid | None:
        """The grid of the finest raster."""
        templates = [
            band.template(self._points[np.argmax(~np.isnan(values))])
            for band, values in zip(self._bands, self._at_samples, strict=False)
        ]
        return min(templates, key=lambda grid: grid.cell_size, default=None)

    def on_grid(self, grid: Grid, job: Job) -> list[CovariateLayer]:
        layers = []
        for (_, source), known in zip(self._sources, self.at_samples(), strict=True):
            values = job.grid_file(grid)
            if isinstance(source, Band):
                source.warp(grid, values)
            else:
                source.burn(grid, values, outside=np.nan)
            layers.append(CovariateLayer(*known, values))
        return layers

    def patches(self, models: list[str], mapped: Grid, job: Job) -> CovariatePatches | None:
        """Only if one of the models reads patches, and there are covariates to make them of."""
        if not self._sources or not any(map(uses_patches, models)):
            return None
        remedy = "Leave out U-Net and STN, or map the area in parts."
        limits.refuse_above(limits.MAX_PATCH_SAMPLES, len(self._points), "samples", remedy)
        cell_size = self._request.optional("Double", "PATCH_CELL_SIZE")
        grid = plan_patch_grid(self._points, mapped, self.template(), cell_size)
        self._request.note(f"Patches are {PATCH_SIDE} by {PATCH_SIDE} cells of {grid.cell_size:g}.")
        return CovariatePatches(grid, [layer.on_grid for layer in self.on_grid(grid, job)])

    def _sample(self, source: Band | Polygons) -> Floats:
        values = source.at(self._points)
        missing = int(np.isnan(values).sum())
        if missing == len(values):
            raise InputError(
                f"'{source.name}' has no data under any sample. It covers {source.extent}, and the "
                f"samples cover {Extent.around(self._points)} "
                f"({reference_systems.describe(self._frame.working)}). Check the CRS of each."
            )
        if missing:
            self._request.note(
                f"'{source.name}' has no data under {missing:,} samples, which still count."
            )
        return values
