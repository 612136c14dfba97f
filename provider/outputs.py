"""An algorithm's outputs: checked before any work, staged, named, styled and then published."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from osgeo import gdal
from qgis.core import Qgis, QgsDataSourceUri, QgsRasterLayer

from ..engine.errors import InputError
from ..engine.grid import Grid
from ..engine.grid_file import GridFile, GridValues
from ..engine.samples import ReportRequest
from . import about
from .crs import Crs, length_unit
from .geotiff import write_geotiff
from .job import Job
from .layers import input_files, table_name
from .request import Request
from .staging import Staging
from .styles import Categories, InsideOrOutside, Ramp, Styler, raster_style

_CELLS_FOR_A_STRETCH = 100_000
_BYTES_PER_CELL = 4
_OWN_STYLE = "orefield/style"
_READERS = {
    "rasterDestination": "OutputLayer",
    "sink": "OutputLayer",
    "fileDestination": "FileOutput",
    "folderDestination": "FileOutput",
}


class Map(NamedTuple):
    """A raster output: its name in the engine, its layer's title, and its kind of style."""

    key: str
    title: str
    style: str
    comparable: bool = False  # it takes the stretch of the first map of its kind


class Outputs:
    """A context manager. Until `publish`, no destination is touched."""

    def __init__(self, request: Request, job: Job) -> None:
        self._request, self._job = request, job
        self._staging = Staging()
        self._maps: list[tuple[str, Map, GridFile]] = []
        self.destinations: dict[str, str] = {}
        for definition in request.algorithm.destinationParameterDefinitions():
            name = definition.name()
            is_optional = definition.flags() & Qgis.ProcessingParameterFlag.Optional
            is_wanted = request.is_given(name) or not is_optional
            if is_wanted and (destination := request.read(_READERS[definition.type()], name)):
                self.destinations[name] = destination
        self._refuse_clashes()

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self._staging.discard()
        if failure:
            self.do_not_load(*self.destinations.values())

    def drop(self, name: str) -> None:
        """Give up an output that was asked for."""
        self.do_not_load(self.destinations.pop(name))

    def do_not_load(self, *destinations: str) -> None:
        """Reading a destination books it for loading, and QGIS complains if it isn't there."""
        context = self._request.context
        booked = context.layersToLoadOnCompletion()
        context.setLayersToLoadOnCompletion(
            {name: details for name, details in booked.items() if name not in destinations}
        )

    def staged(self, destination: str | Path) -> Path:
        return self._staging.path_for(Path(destination).absolute())

    def provenance(self) -> dict[str, str]:
        parameters = self._request.recorded_parameters()
        return {
            "OREFIELD_VERSION": about.version(),
            "OREFIELD_ALGORITHM": self._request.algorithm.id(),
            "OREFIELD_PARAMETERS": json.dumps(parameters, ensure_ascii=False),
            **({"OREFIELD_SEED": parameters["SEED"]} if "SEED" in parameters else {}),
        }

    def report(self) -> ReportRequest | None:
        """Call it last, so that it holds all the notes on reading."""
        if "REPORT" not in self.destinations:
            return None
        path, request = self.staged(self.destinations["REPORT"]), self._request
        parameters = request.recorded_parameters()
        return ReportRequest(str(path), about.version(), parameters, tuple(request.notes))

    def plan_maps(
        self, maps: dict[str, Map], grid: Grid, crs: Crs, scratch_grids: int = 0
    ) -> dict[str, GridFile]:
        """Files for the engine to fill, for those of the maps that were asked for."""
        self._grid, self._crs = grid, crs
        self._request.note(
            f"The grid has {grid.columns:,} by {grid.rows:,} cells of {grid.cell_size:g} "
            f"{length_unit(crs)}."
        )
        wanted = [name for name in maps if name in self.destinations]
        for path in (Path(self.destinations[name]) for name in wanted):
            if path.suffix.lower() not in ("", ".tif", ".tiff"):
                raise InputError(
                    f"Maps are written as GeoTIFF. Give '{path.name}' the ending .tif."
                )
        folders = [self.staged(self.destinations[name]).parent for name in wanted]
        folders += [self._job.folder] * (len(wanted) + scratch_grids)
        _require_space(folders, grid.rows * grid.columns * _BYTES_PER_CELL)
        self._maps = [(name, maps[name], self._job.grid_file(grid)) for name in wanted]
        return {description.key: values for _, description, values in self._maps}

    def write_maps(self, **details: str) -> None:
        """Once the engine has filled them. `details` go into each file's metadata."""
        self._request.feedback.setProgressText("Writing the maps")
        styles: dict[str, Ramp | InsideOrOutside] = {}
        for name, description, values in self._maps:
            if description.style not in styles or not description.comparable:
                sample = values[self._grid.thinned(_CELLS_FOR_A_STRETCH)]
                styles[description.style] = raster_style(description.style, sample)
            style = styles[description.style]
            metadata = {f"OREFIELD_{key.upper()}": text for key, text in details.items()}
            metadata["TIFFTAG_IMAGEDESCRIPTION"] = description.title
            self.write_raster(
                self.destinations[name], values, self._grid, self._crs, style, metadata
            )
            self.on_loading(self.destinations[name], description.title, style)

    def write_raster(
        self,
        destination: str | Path,
        values: GridValues,
        grid: Grid,
        crs: Crs,
        style: Ramp | InsideOrOutside,
        metadata: dict[str, str],
    ) -> None:
        path, stop = self.staged(destination), self._request.stop_if_cancelled
        write_geotiff(path, values, grid, crs, {**self.provenance(), **metadata}, stop)
        sidecar = Path(destination).with_suffix(".qml")
        # A style that is there already may be the user's own, or belong to another layer.
        if not sidecar.exists() or _OWN_STYLE.encode() in sidecar.read_bytes():
            with gdal.config_option("GDAL_PAM_ENABLED", "NO"):  # or QGIS leaves an .aux.xml
                layer = QgsRasterLayer(str(path), "", "gdal", QgsRasterLayer.LayerOptions(False))
                style.apply(layer)
                layer.setCustomProperty(_OWN_STYLE, True)
                layer.saveNamedStyle(str(self.staged(sidecar)))

    def on_loading(
        self, destination: str, title: str, style: Ramp | InsideOrOutside | Categories
    ) -> None:
        context = self._request.context
        if context.willLoadLayerOnCompletion(destination):
            details = context.layerToLoadOnCompletionDetails(destination)
            definition = self._request.algorithm.parameterDefinition(details.outputName)
            if definition is None or details.name == definition.description():
                details.name, details.forceName = title, True
            details.setPostProcessor(Styler(style))

    def publish(self) -> dict[str, Any]:
        self._staging.publish()
        return dict(self.destinations)

    def _refuse_clashes(self) -> None:
        inputs = input_files(self._request)
        taken = {path: name for name, path, _ in inputs}
        for name, destination in self.destinations.items():
            if destination.startswith("ogr:"):  # a table, which may join others in a GeoPackage
                table = QgsDataSourceUri(destination[len("ogr:") :])
                path = Path(table.database()).resolve()
                replaced = [table_name(layer).lower() for _, file, layer in inputs if file == path]
                if table.table().lower() not in replaced:
                    continue
            elif is_file(destination):
                path = Path(destination).resolve()
            else:
                continue
            if path in taken:
                raise InputError(
                    f"{name} would overwrite {taken[path]}: both are {path}. Choose another name."
                )
            taken[path] = name


def is_file(destination: str) -> bool:
    """The others, such as memory: and postgres:, start with a provider, not a drive letter."""
    return not re.match(r"\w{2,}:", destination)


def _require_space(folders: list[Path], size: int) -> None:
    """Each of the folders is to get a file of up to `size` bytes."""
    disks = [folder.stat().st_dev for folder in folders]
    for folder, disk in zip(folders, disks):
        needed, free = disks.count(disk) * size, shutil.disk_usage(folder).free
        if needed > free:
            raise InputError(
                f"This needs {needed / 1e6:,.0f} MB on the disk of {folder.parent}, which has "
                f"{free / 1e6:,.0f} MB free. Free some space, or use larger cells."
            )
