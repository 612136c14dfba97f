"""An algorithm's outputs: checked before any work, staged, named, styled and then published."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsMapLayer

from ...engine.errors import InputError
from ...engine.samples import ReportRequest
from ..framework.job import Job
from ..framework.layers import input_layers
from ..framework.parameters import OWN_ENDINGS
from ..framework.request import Request
from ..plugin import about
from . import geopackages
from .destinations import (
    FileDestination,
    checked_destination,
    file_destination,
    provider_and_uri,
    refuse_clashes,
)
from .format_checks import refuse_to_erase_others, try_format
from .sidecars import write_sidecar
from .staging import Staging, new_folder, parts_of, require_space
from .styles import Style, Styler

_READERS = {
    "rasterDestination": "OutputLayer",
    "sink": "OutputLayer",
    "fileDestination": "FileOutput",
    "folderDestination": "FileOutput",
}
# A table that joins a GeoPackage is written there once more, and once to SQLite's journal.
_COPIES_TO_JOIN = 2


class Outputs:
    """A context manager. Entering checks every destination, and until `publish` none is touched."""

    def __init__(self, request: Request, job: Job, foremost: str = "") -> None:
        self._request, self._job, self._foremost = request, job, foremost
        self._staging = Staging(job.clear_if_orphaned)
        self._inputs: list[tuple[str, QgsMapLayer]] = []
        self._staged: dict[Path, Path] = {}
        self._last_writes: dict[str, Callable[[], str]] = {}
        self._looks: dict[str, tuple[str, Style]] = {}
        self.files: dict[str, FileDestination] = {}
        self.destinations: dict[str, str] = {}
        for definition in request.algorithm.destinationParameterDefinitions():
            name = definition.name()
            is_optional = definition.flags() & Qgis.ProcessingParameterFlag.Optional
            is_wanted = request.is_given(name) or not is_optional
            if is_wanted and (destination := request.read(_READERS[definition.type()], name)):
                self.destinations[name] = destination

    def __enter__(self) -> Outputs:
        try:
            self._check_destinations()
        except BaseException as failure:
            self.__exit__(failure)
            raise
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
        """Where to write a file. One in an output folder is named, and checked, only now."""
        path = Path(destination)
        if all(path != file.path for file in self.files.values()):
            outputs = {n: text for n, text in self.destinations.items() if n in self.files}
            refuse_clashes(outputs | {f"'{path.name}'": str(path)}, self._inputs)
        staged = self._staging.path_for(path)
        self._staged[staged] = path
        return staged

    def write_last(self, name: str, write: Callable[[], str]) -> None:
        """For an output that can't be staged. `write` returns what it is called then."""
        self._last_writes[name] = write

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
        self._looks[destination] = title, style
        # A style beside a GeoPackage would be given to every table in it.
        if destination and (file := file_destination(destination)) and not file.table:
            write_sidecar(style, self._staging.path_for(file.path), file.path, is_raster)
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
        # Asked only now, as another run may have made the file meanwhile.
        joined = {file: path for file, path in self._staged.items() if geopackages.exists(path)}
        require_space([(file.parent, _COPIES_TO_JOIN * file.stat().st_size) for file in joined])
        held = [part for file in joined for part in parts_of(file)]
        self._job.clear_if_orphaned(None)  # earlier files now pass through those folders
        self._staging.publish(self._changing_databases(joined), held)
        return dict(self.destinations)

    @contextmanager
    def _changing_databases(self, joined: dict[Path, Path]) -> Iterator[None]:
        with geopackages.joining(joined):
            yield
            for name, write in self._last_writes.items():
                asked = self.destinations[name]
                self.do_not_load(asked)  # the sink books itself, under its final name
                self.destinations[name] = write()
                if asked in self._looks:
                    self.present(self.destinations[name], *self._looks[asked])

    def _rename(self, name: str, destination: str) -> None:
        context, earlier = self._request.context, self.destinations[name]
        booked = context.layersToLoadOnCompletion()
        if earlier in booked:
            booked[destination] = booked.pop(earlier)
            context.setLayersToLoadOnCompletion(booked)
        self.destinations[name] = destination

    def _check_destinations(self) -> None:
        request = self._request
        self._inputs = input_layers(request)
        refuse_clashes(self.destinations, self._inputs)
        for name, text in self.destinations.items():
            file = checked_destination(request, name, text)
            if file and file.path.exists() and any(map(file.path.samefile, request.copied)):
                raise InputError(f"{name} would overwrite the input '{file.path.name}'. Rename it.")
            if request.algorithm.parameterDefinition(name).type() == "folderDestination":
                self._staging.folder_for(Path(text))
            elif file:
                # All folders are made first, so that a file with a folder's name is found below.
                self._staging.folder_for(file.path.parent)
                self.files[name] = file
        for name, file in self.files.items():
            if request.algorithm.parameterDefinition(name).type() == "sink":
                self._check_layer(name, file)
            else:
                self._staging.require_replaceable(file.path)

    def own_file(self, name: str) -> Path | None:
        """Where the engine is to write this output itself, if it has one of those formats."""
        file, definition = self.files.get(name), self._request.algorithm.parameterDefinition(name)
        if file and file.path.suffix.lower() in definition.metadata().get(OWN_ENDINGS, ()):
            return self.staged(file.path)
        return None

    def _check_layer(self, name: str, file: FileDestination) -> None:
        if self.own_file(name):
            self._staging.require_replaceable(file.path)
            if file.path.suffix.lower() != ".csv":
                self.do_not_load(self.destinations[name])
            return
        is_shared = bool(file.table)
        if geopackages.exists(file.path):
            is_shared |= bool(geopackages.other_layers(file))
        else:
            self._staging.require_replaceable(file.path)
            refuse_to_erase_others(file)
        holds = self._request.algorithm.parameterDefinition(name).dataType()
        try_format(file, holds, new_folder(self._job.folder, "trial-"))
        if is_shared and not file.table:
            self._request.note(
                f"'{file.path.name}' keeps its other layers. {name} is its table "
                f"'{file.layer_name}'."
            )
        if is_shared:
            self._rename(name, file.layer_source)
        elif provider_and_uri(self.destinations[name])[0]:
            self._rename(name, str(file.path))
