"""Writes one layer to a file in any of QGIS's formats, and reads it back to see it whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from osgeo import gdal, ogr
from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsLayerMetadata,
    QgsNotSupportedException,
    QgsProviderRegistry,
    QgsVectorFileWriter,
)

from ...engine.errors import InputError
from ...engine.tables.files.spreadsheet_safety import as_inert_text
from ..framework.crs import Crs
from .destinations import FileDestination
from .point_tables import append_points
from .records import PointChunk

_FEATURES_AT_A_TIME = 500
# QGIS's writer knows these formats under another ending, or by another name than GDAL does.
_WRITTEN_AS = {".json": ".geojson", ".dbf": ".shp", "": ".gpkg"}
_DRIVERS = {".mif": "MapInfo MIF", "": "GPKG"}
_UNREADABLE_DRIVERS = ("PGDUMP",)
_LONGEST_TEXT_BYTES = {"ESRI Shapefile": 254, "MapInfo File": 254, "MapInfo MIF": 254}
_KEEP_WHOLE = "A GeoPackage (.gpkg) keeps them whole."


class Layer(NamedTuple):
    fields: QgsFields
    wkb_type: Qgis.WkbType
    crs: Crs
    features: Iterable[QgsFeature]
    points: Iterable[PointChunk] | None = None  # in place of features, for a GeoPackage


def driver_for(path: Path) -> str:
    endings = ("".join(path.suffixes[-2:]).lower(), path.suffix.lower())
    for ending in endings:
        if driver := _DRIVERS.get(ending) or QgsVectorFileWriter.driverForExtension(ending):
            return str(driver)
    raise InputError(
        f"QGIS writes no format that ends in '{path.suffix}'. Give '{path.name}' an ending such as "
        ".gpkg, .csv, .xlsx or .shp."
    )


def layers_in(dataset: gdal.Dataset) -> list[ogr.Layer]:
    numbers = range(dataset.GetLayerCount())
    return [dataset.GetLayer(n) for n in numbers if not dataset.IsLayerPrivate(n)]


def open_vector(path: Path) -> gdal.Dataset:
    return gdal.OpenEx(str(path), gdal.OF_VECTOR, open_options=["@LIST_ALL_TABLES=YES"])


def add_features(sink: QgsFeatureSink, features: Iterable[QgsFeature], name: object) -> int:
    remaining, count = iter(features), 0
    while batch := list(islice(remaining, _FEATURES_AT_A_TIME)):
        if not sink.addFeatures(batch, QgsFeatureSink.Flag.FastInsert):
            raise _unwritable(name, sink.lastError())
        count += len(batch)
    return count


def save_metadata(destination: FileDestination, metadata: QgsLayerMetadata) -> bool:
    source = destination.layer_source if destination.is_geopackage else str(destination.path)
    try:
        return bool(QgsProviderRegistry.instance().saveLayerMetadata("ogr", source, metadata)[0])
    except QgsNotSupportedException:  # it says this of a file that it can't open, too
        return False


class VectorFile:
    """The layer for `destination`, written at `staged`. `losses` say what the format cut."""

    def __init__(self, destination: FileDestination, staged: Path) -> None:
        self._destination, self._staged = destination, staged
        self._driver, self._suffix = driver_for(destination.path), staged.suffix.lower()
        self.losses: list[str] = []

    def write(
        self, layer: Layer, context: QgsCoordinateTransformContext, metadata: QgsLayerMetadata
    ) -> None:
        layer, staged = self._fitted(layer), self._staged
        # Drivers give their files lower-case endings, whatever they are asked for.
        written = staged if self._destination.is_geopackage else staged.with_suffix(self._suffix)
        asked = written.with_suffix(_WRITTEN_AS.get(self._suffix, written.suffix))
        writer = QgsVectorFileWriter.create(
            str(asked), layer.fields, layer.wkb_type, layer.crs, context, self._options(layer)
        )
        try:
            if writer.hasError():
                raise _unwritable(self._destination, writer.errorMessage())
            count = add_features(writer, layer.features, self._destination)
        finally:
            del writer  # this closes the file, and says nothing if that fails
        if layer.points is not None:
            count = append_points(asked, self._destination.layer_name, layer.points)
        made = written if self._suffix == ".dbf" else asked
        if not made.exists():
            raise _unwritable(self._destination, "QGIS makes no file with that ending")
        is_whole = (
            (self._driver in _UNREADABLE_DRIVERS or self._reads_back(made, layer.fields, count))
            and save_metadata(FileDestination(made, self._destination.layer_name), metadata)
            # SQLite leaves this log behind when it can't move the last changes into the file.
            and not made.with_name(f"{made.name}-wal").exists()
        )
        if not is_whole:
            raise _unwritable(self._destination, "it came out incomplete. The disk may be full")
        made.replace(staged)

    def _fitted(self, layer: Layer) -> Layer:
        fields, wkb_type, crs, features, points = layer
        if self._driver == "CSV":
            fields, features = _inert_fields(fields), _inert_features(fields, features)
        if self._driver in _LONGEST_TEXT_BYTES:
            features = self._counting_cut_texts(fields, features)
        if self._suffix == ".dbf":
            wkb_type = Qgis.WkbType.NoGeometry
        if self._suffix == ".shp" and wkb_type == Qgis.WkbType.NoGeometry:
            wkb_type = Qgis.WkbType.Point  # empty ones, or there would be a .dbf and no .shp
        return Layer(fields, wkb_type, crs, features, points)

    def _options(self, layer: Layer) -> QgsVectorFileWriter.SaveVectorOptions:
        options, destination = QgsVectorFileWriter.SaveVectorOptions(), self._destination
        options.driverName, options.fileEncoding = self._driver, "UTF-8"
        options.layerName = destination.layer_name
        settings = QgsVectorFileWriter.defaultLayerOptions(self._driver)
        if self._driver == "GPKG":
            settings = [f"GEOMETRY_NAME={destination.geometry_column or 'geom'}"]
            if layer.fields.lookupField("fid") >= 0:
                settings.append("FID=orefield_fid")  # the user's own may repeat, or be text
            settings += ["SPATIAL_INDEX=NO"] * (layer.points is not None)
        options.layerOptions = settings
        if layer.wkb_type == Qgis.WkbType.NoGeometry:
            if self._driver == "FlatGeobuf":
                options.layerOptions = ["SPATIAL_INDEX=NO"]  # or it takes no rows
            if self._driver == "SQLite":
                options.datasourceOptions = ["METADATA=NO"]  # or QGIS doesn't list the table
        if destination.table and self._staged.exists():  # with another output's table
            action = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
            options.actionOnExistingFile = action
        return options

    def _counting_cut_texts(
        self, fields: QgsFields, features: Iterable[QgsFeature]
    ) -> Iterator[QgsFeature]:
        longest, texts, names = _LONGEST_TEXT_BYTES[self._driver], _texts(fields), fields.names()
        cut = dict.fromkeys(texts, 0)
        for feature in features:
            for index in texts:
                cell = feature.attribute(index)
                cut[index] += isinstance(cell, str) and len(cell.encode()) > longest
            yield feature
        if listed := ", ".join(f"{n:,} in '{names[index]}'" for index, n in cut.items() if n):
            self.losses.append(
                f"The format of '{self._staged.name}' cuts texts at {longest} characters: "
                f"{listed}. {_KEEP_WHOLE}"
            )

    def _reads_back(self, path: Path, fields: QgsFields, count: int) -> bool:
        try:
            with open_vector(path) as dataset:
                layer = dataset.GetLayerByName(self._destination.layer_name)
                if layer is None and not self._destination.is_geopackage:
                    layer = next(iter(layers_in(dataset)), None)
                if layer is None:  # some formats have no way to hold a table without rows
                    return not count and not self._destination.is_geopackage
                names = [layer.GetFIDColumn(), *(field.GetName() for field in layer.schema)]
                self._compare_names(fields.names(), names)
                # The index comes last, and GDAL goes without it if it doesn't fit.
                needs_index = self._driver == "GPKG" and layer.GetGeomType() != ogr.wkbNone
                if needs_index and not layer.TestCapability(ogr.OLCFastSpatialFilter):
                    return False
                return _ends_at(layer, count)
        except RuntimeError:
            return False

    def _compare_names(self, given: list[str], found: list[str]) -> None:
        kept = found[len(found) - len(given) :]  # some formats put fields of their own first
        changes = [
            f"'{old}' is '{new}'" for old, new in zip(given, kept, strict=False) if old not in found
        ]
        if changes:
            self.losses.append(
                f"The format of '{self._staged.name}' changes the names of fields: "
                f"{', '.join(changes)}. {_KEEP_WHOLE}"
            )


def _ends_at(layer: ogr.Layer, count: int) -> bool:
    """A header may count rows that the file lacks, so the last one is read."""
    if not count:
        return True
    layer.SetNextByIndex(count - 1)
    return layer.GetNextFeature() is not None


def _unwritable(name: object, reason: str) -> InputError:
    return InputError(f"{name} can't be written: {' '.join(reason.split()).rstrip('.')}.")


def _texts(fields: QgsFields) -> list[int]:
    return [index for index, field in enumerate(fields) if not field.isNumeric()]


def _inert_fields(fields: QgsFields) -> QgsFields:
    inert = QgsFields()
    for field in map(QgsField, fields):
        field.setName(as_inert_text(field.name()))
        inert.append(field)
    return inert


def _inert_features(fields: QgsFields, features: Iterable[QgsFeature]) -> Iterator[QgsFeature]:
    texts = _texts(fields)
    for feature in features:
        for index in texts:
            if isinstance(cell := feature.attribute(index), str):
                feature.setAttribute(index, as_inert_text(cell))
        yield feature
