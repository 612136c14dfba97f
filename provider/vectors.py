"""Writes vector outputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsLayerMetadata,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsVectorFileWriter,
)

from ..engine.arrays import Floats
from ..engine.errors import InputError
from ..engine.inputs.spreadsheet_safety import as_inert_text
from .clock import WRITING
from .crs import Crs
from .outputs import Outputs, is_file
from .records import Columns, as_columns, as_points, features_for, fields_for
from .request import Request

_FEATURES_AT_A_TIME = 500


class VectorOutput:
    def __init__(self, request: Request, outputs: Outputs) -> None:
        self._request, self._outputs = request, outputs

    def table(self, name: str, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            self.layer(name, as_columns(rows))
        else:
            self._outputs.drop(name, because="it would be empty")

    def points(self, name: str, coordinates: Floats, crs: Crs, columns: Columns) -> str:
        kind = Qgis.WkbType.PointZ if coordinates.shape[1] == 3 else Qgis.WkbType.Point
        return self.layer(name, columns, as_points(coordinates), kind, crs)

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
        destination, features = self._outputs.destinations[name], self._request.watching(features)
        if is_file(destination):
            self.to_file(Path(destination), fields, wkb_type, crs, features)
            return destination
        self._outputs.do_not_load(destination)  # the sink books itself, under its final name
        features = list(features)  # opening a sink deletes the earlier table
        sink, identifier = self._request.read("Sink", name, fields, wkb_type, crs)
        _add(sink, features, name)
        sink.flushBuffer()
        del sink
        self._outputs.destinations[name] = identifier
        if layer := QgsProcessingUtils.mapLayerFromString(identifier, self._request.context, False):
            layer.setMetadata(self._metadata())
        return str(identifier)

    def to_file(
        self,
        destination: Path,
        fields: QgsFields,
        wkb_type: Qgis.WkbType,
        crs: Crs,
        features: Iterable[QgsFeature],
        about: str = "",
    ) -> None:
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName = QgsVectorFileWriter.driverForExtension(destination.suffix) or "GPKG"
        options.fileEncoding, options.layerName = "UTF-8", destination.stem
        options.layerOptions = QgsVectorFileWriter.defaultLayerOptions(options.driverName)
        if options.driverName == "CSV":
            fields, features = _inert_fields(fields), _inert_features(fields, features)
        if options.driverName == "GPKG" and fields.lookupField("fid") >= 0:
            options.layerOptions = ["FID=orefield_fid"]  # the user's own may repeat, or be text
        path = self._outputs.staged(destination)
        context = self._request.context.transformContext()
        writer = QgsVectorFileWriter.create(str(path), fields, wkb_type, crs, context, options)
        try:
            if writer.hasError():
                raise InputError(f"{destination} can't be written: {writer.errorMessage()}")
            _add(writer, features, str(destination))
        finally:
            del writer  # this closes the file
        # The writer adds a suffix of its own to a name that has none it knows.
        written = path if path.exists() else path.with_name(f"{path.name}.gpkg")
        source = f"{written}|layername={destination.stem}"
        QgsProviderRegistry.instance().saveLayerMetadata("ogr", source, self._metadata(about))
        written.replace(path)

    def _metadata(self, about: str = "") -> QgsLayerMetadata:
        metadata = QgsLayerMetadata()
        metadata.setAbstract(about)
        metadata.setHistory([f"{key}={text}" for key, text in self._outputs.provenance().items()])
        return metadata


def _add(sink: QgsFeatureSink, features: Iterable[QgsFeature], name: str) -> None:
    remaining = iter(features)
    while batch := list(islice(remaining, _FEATURES_AT_A_TIME)):
        if not sink.addFeatures(batch, QgsFeatureSink.Flag.FastInsert):
            raise InputError(f"{name} can't be written: {sink.lastError()}")


def _inert_fields(fields: QgsFields) -> QgsFields:
    inert = QgsFields()
    for field in map(QgsField, fields):
        field.setName(as_inert_text(field.name()))
        inert.append(field)
    return inert


def _inert_features(fields: QgsFields, features: Iterable[QgsFeature]) -> Iterator[QgsFeature]:
    texts = [index for index, field in enumerate(fields) if not field.isNumeric()]
    for feature in features:
        for index in texts:
            if isinstance(cell := feature.attribute(index), str):
                feature.setAttribute(index, as_inert_text(cell))
        yield feature
