"""Raster outputs: planned before the work, filled by the engine, then written and styled."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

from ...engine.grid import Grid
from ...engine.runtime.arrays import Floats
from ...engine.runtime.grid_file import GridFile, GridValues
from ..framework.clock import WRITING
from ..framework.crs import Crs, length_unit
from ..framework.job import Job
from ..framework.request import Request
from .geotiff import Layout, append_table, write_geotiff
from .outputs import Outputs
from .staging import require_space
from .styles import Benched, Style, raster_style

_BYTES_PER_CELL = 4


class Map(NamedTuple):
    """A raster output: its name in the engine, its layer's title, and its kind of style."""

    key: str
    title: str
    style: str
    comparable: bool = False  # it takes the stretch of the first map of its kind
    bands: tuple[str, ...] = ()  # if it has several of its own


class RasterOutput:
    def __init__(
        self, request: Request, job: Job, outputs: Outputs, layout: Layout, crs: Crs
    ) -> None:
        self._request, self._job, self._outputs = request, job, outputs
        self._layout, self._crs = layout, crs
        self._maps: list[tuple[str, Map, GridFile]] = []
        self._styles: dict[str, Style] = {}

    @classmethod
    def on_grid(
        cls, request: Request, job: Job, outputs: Outputs, grid: Grid, crs: Crs
    ) -> RasterOutput:
        request.note(
            f"The grid has {grid.columns:,} by {grid.rows:,} cells of {grid.cell_size:g} "
            f"{length_unit(crs)}."
        )
        return cls(request, job, outputs, Layout.of(grid), crs)

    def plan(
        self, maps: dict[str, Map], scratch_grids: int = 0, pages: int = 0
    ) -> dict[str, GridFile]:
        """Files for the engine to fill, for those of the maps that were asked for.

        There must be room for `scratch_grids` more, and for `pages` more in OUTPUT.
        """
        wanted = {
            name: Path(path) for name, path in self._outputs.destinations.items() if name in maps
        }
        size = math.prod(self._layout.shape) * _BYTES_PER_CELL
        needs = [(self._job.folder, scratch_grids * size)]
        for name, path in wanted.items():
            folders = self._job.folder, self._outputs.staged(path).parent
            needs += [(folder, size * (len(maps[name].bands) or 1)) for folder in folders]
            needs.append((folders[1], size * pages * (name == "OUTPUT")))
        require_space(needs)
        self._maps = [
            (name, planned, self._job.grid_file(self._layout_of(planned)))
            for name, planned in maps.items()
            if name in wanted
        ]
        return {planned.key: values for _, planned, values in self._maps}

    def write(self, class_names: tuple[str, ...] = (), **details: str) -> None:
        """Once the engine has filled them. `details` go into each file's metadata."""
        self._request.feedback.setProgressText("Writing the maps")
        for name, planned, values in self._maps:
            if destination := self._outputs.destinations.get(name):
                self.write_file(destination, values, planned, class_names, **details)

    def add_page(self, name: str, values: GridValues, planned: Map, **details: str) -> None:
        """To a map that is written."""
        path = self._outputs.staged(self._outputs.destinations[name])
        metadata, between = _metadata(planned, details), self._request.stop_if_cancelled
        write_geotiff(path, values, self._layout, self._crs, metadata, between, as_page=True)

    def add_table(self, name: str, values: Floats, kind: str) -> None:
        path = self._outputs.staged(self._outputs.destinations[name])
        append_table(path, values, {"OREFIELD_QUANTITY": kind})

    def write_file(
        self,
        destination: str | Path,
        values: GridValues,
        planned: Map,
        class_names: tuple[str, ...] = (),
        **details: str,
    ) -> None:
        """`class_names` name the values 1, 2 and so on of a map whose style is "classes"."""
        self._request.clock.turn_to(WRITING)
        path, layout = self._outputs.staged(destination), self._layout_of(planned)
        metadata = _metadata(planned, details) | self._outputs.provenance()
        written = write_geotiff(
            path, values, layout, self._crs, metadata, self._request.stop_if_cancelled
        )
        if planned.style not in self._styles or not planned.comparable:
            self._styles[planned.style] = raster_style(planned.style, written.sample, class_names)
        style = self._styles[planned.style]
        if layout.levels:
            style = Benched(style, layout.levels, written.fullest_band)
        self._outputs.present(str(destination), planned.title, style, is_raster=True)

    def _layout_of(self, planned: Map) -> Layout:
        layout = self._layout
        return (
            Layout(layout.transform, layout.rows, layout.columns, planned.bands)
            if planned.bands
            else layout
        )


def _metadata(planned: Map, details: dict[str, str]) -> dict[str, str]:
    metadata = {f"OREFIELD_{key.upper()}": text for key, text in details.items()}
    return metadata | {"OREFIELD_QUANTITY": planned.key, "TIFFTAG_IMAGEDESCRIPTION": planned.title}
