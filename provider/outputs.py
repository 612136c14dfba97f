"""An algorithm's outputs: checked before any work, staged, named, styled and then published."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsDataSourceUri

from ..engine.errors import InputError
from ..engine.samples import ReportRequest
from . import about
from .job import Job
from .layers import input_files, table_name
from .request import Request
from .sidecars import write_sidecar
from .staging import Staging
from .styles import Style, Styler

_READERS = {
    "rasterDestination": "OutputLayer",
    "sink": "OutputLayer",
    "fileDestination": "FileOutput",
    "folderDestination": "FileOutput",
}


class Outputs:
    """A context manager. Until `publish`, no destination is touched."""

    def __init__(self, request: Request, job: Job, foremost: str = "") -> None:
        self._request, self._job, self._foremost = request, job, foremost
        self._staging = Staging(job.clear_if_orphaned)
        self.destinations: dict[str, str] = {}
        for definition in request.algorithm.destinationParameterDefinitions():
            name = definition.name()
            is_optional = definition.flags() & Qgis.ProcessingParameterFlag.Optional
            is_wanted = request.is_given(name) or not is_optional
            if is_wanted and (destination := request.read(_READERS[definition.type()], name)):
                self.destinations[name] = destination
        self._refuse_clashes()
        for name, path in zip(self.destinations, map(Path, self.destinations.values())):
            is_raster = request.algorithm.parameterDefinition(name).type() == "rasterDestination"
            if is_raster and path.suffix.lower() not in ("", ".tif", ".tiff"):
                raise InputError(
                    f"Maps are written as GeoTIFF. Give '{path.name}' the ending .tif."
                )

    def __enter__(self) -> Outputs:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self._staging.discard()
        if failure:
            self.do_not_load(*self.destinations.values())

    def drop(self, *names: str, because: str) -> None:
        """Give up any of these outputs that were asked for."""
        for name in filter(self.destinations.__contains__, names):
            self._request.feedback.pushWarning(f"{name} is not made, as {because}.")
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

    def present(self, destination: str, title: str, style: Style, is_raster: bool = False) -> None:
        """Name and style a written layer, for loading now or later. "" names none."""
        if destination and is_file(destination):
            write_sidecar(style, self.staged(destination), Path(destination), is_raster)
        context = self._request.context
        if context.willLoadLayerOnCompletion(destination):
            details = context.layerToLoadOnCompletionDetails(destination)
            definition = self._request.algorithm.parameterDefinition(details.outputName)
            if definition is not None and details.name == definition.description():
                details.name, details.forceName = title, True
            # QGIS stacks results in no steady order, so a bound might hide the estimate.
            is_behind = is_raster and details.outputName in self._background_maps()
            details.setPostProcessor(
                Styler(style, is_behind, is_on_top=definition is not None and not is_raster)
            )

    def _background_maps(self) -> list[str]:
        definition_of, foremost = self._request.algorithm.parameterDefinition, self._foremost
        maps = [n for n in self.destinations if definition_of(n).type() == "rasterDestination"]
        return sorted(maps, key=lambda name: name != foremost)[1:]

    def publish(self) -> dict[str, Any]:
        self._job.clear_if_orphaned(None)  # earlier files now pass through those folders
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
