"""Writes vector outputs."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFields,
    QgsGeometry,
    QgsLayerMetadata,
    QgsProcessingException,
    QgsProcessingUtils,
)

from ...engine.errors import InputError
from ...engine.runtime.arrays import Floats
from ..framework.clock import WRITING
from ..framework.crs import Crs
from ..framework.request import Request
from .destinations import FileDestination, provider_and_uri
from .outputs import Outputs
from .records import Columns, PointChunk, as_columns, as_points, features_for, fields_for
from .vector_file import Layer, VectorFile, add_features, save_metadata


class VectorOutput:
    def __init__(self, request: Request, outputs: Outputs) -> None:
        self._request, self._outputs = request, outputs

    def table(self, name: str, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            self.layer(name, as_columns(rows))
        else:
            self._outputs.drop(name, because="it would be empty")

    def points(self, name: str, coordinates: Floats, crs: Crs, columns: Columns) -> str:
        return self.point_chunks(name, [(coordinates, columns)], crs)

    def point_chunks(self, name: str, chunks: Iterable[PointChunk], crs: Crs) -> str:
        """Each chunk has the same columns."""
        if name not in self._outputs.destinations:
            return ""
        rest = iter(chunks)
        first = next(rest)
        fields, chunks = fields_for(first[1]), itertools.chain([first], rest)
        kind = Qgis.WkbType.PointZ if first[0].shape[1] == 3 else Qgis.WkbType.Point
        file = self._outputs.files.get(name)
        if file and file.is_geopackage:
            self._request.clock.turn_to(WRITING)
            self._write(file, Layer(fields, kind, crs, (), self._watched(chunks)))
            return self._outputs.destinations[name]
        features = (
            feature
            for places, columns in chunks
            for feature in features_for(fields, columns, as_points(places))
        )
        return self.to_sink(name, fields, kind, crs, features)

    def record_origin(self, name: str) -> None:
        """Of a CSV file that the engine wrote. The other formats hold their own."""
        if (path := self._outputs.own_file(name)) and path.suffix.lower() == ".csv":
            save_metadata(FileDestination(path), self._metadata())

    def _watched(self, chunks: Iterable[PointChunk]) -> Iterator[PointChunk]:
        for chunk in chunks:
            self._request.stop_if_cancelled()
            yield chunk

    def layer(
        self,
        name: str,
        columns: Columns,
        geometries: Iterable[QgsGeometry] = (),
        wkb_type: Qgis.WkbType = Qgis.WkbType.NoGeometry,
        crs: Crs | None = None,
    ) -> str:
        """Write the output `name`, if it was asked for, and return what it is called now."""
        if name not in self._outputs.destinations:
            return ""
        fields = fields_for(columns)
        features = features_for(fields, columns, geometries)
        return self.to_sink(name, fields, wkb_type, crs or Crs(), features)

    def to_sink(
        self,
        name: str,
        fields: QgsFields,
        wkb_type: Qgis.WkbType,
        crs: Crs,
        features: Iterable[QgsFeature],
    ) -> str:
        """Write the output parameter `name`, and return what it is called now."""
        self._request.clock.turn_to(WRITING)
        text = self._outputs.destinations[name]
        layer = Layer(fields, wkb_type, crs, self._request.watching(features))
        if name in self._outputs.files:
            self._write(self._outputs.files[name], layer)
        elif provider_and_uri(text)[0] == "memory":
            self._outputs.do_not_load(text)  # the sink books itself, under its final name
            self._outputs.destinations[name] = self._fill_sink(name, layer)
        else:
            # Opening a database's sink deletes the earlier table, so that waits for all the rest.
            listed = layer._replace(features=list(layer.features))
            self._outputs.write_last(name, partial(self._fill_sink, name, listed))
        return self._outputs.destinations[name]

    def to_file(
        self,
        destination: Path,
        fields: QgsFields,
        wkb_type: Qgis.WkbType,
        crs: Crs,
        features: Iterable[QgsFeature],
        about: str = "",
    ) -> None:
        self._write(FileDestination(destination), Layer(fields, wkb_type, crs, features), about)

    def _write(self, destination: FileDestination, layer: Layer, about: str = "") -> None:
        file = VectorFile(destination, self._outputs.staged(destination.path))
        file.write(layer, self._request.context.transformContext(), self._metadata(about))
        for loss in file.losses:
            self._request.warn(loss)

    def _fill_sink(self, name: str, layer: Layer) -> str:
        try:
            sink, identifier = self._request.read("Sink", name, *layer[:3])
        except QgsProcessingException as error:
            raise InputError(f"{name} can't be written: {error}") from None
        try:
            add_features(sink, layer.features, name)
            if not sink.flushBuffer():
                raise InputError(f"{name} can't be written: {sink.lastError()}")
        finally:
            del sink
        if made := QgsProcessingUtils.mapLayerFromString(identifier, self._request.context, False):
            made.setMetadata(self._metadata())
        return str(identifier)

    def _metadata(self, about: str = "") -> QgsLayerMetadata:
        metadata = QgsLayerMetadata()
        metadata.setAbstract(about)
        metadata.setHistory([f"{key}={text}" for key, text in self._outputs.provenance().items()])
        return metadata
