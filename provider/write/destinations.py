"""Where an output goes, in each way that QGIS spells it, and which outputs would clash."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from qgis.core import (
    QgsDataSourceUri,
    QgsMapLayer,
    QgsProcessingOutputLayerDefinition,
    QgsProviderRegistry,
)

from ...engine.errors import InputError
from ..framework.layers import source_file, table_name
from ..framework.request import Request
from .staging import parts_of

# A provider's name is longer than a drive letter.
_PROVIDER = re.compile(r"(\w{2,}):(?://)?(.*)", re.DOTALL)
_TABLE_OPTION = "|layername="
_GEOTIFF_ENDINGS = ("", ".tif", ".tiff")


@dataclass(frozen=True)
class FileDestination:
    """A whole file or folder, or one named `table` of a GeoPackage."""

    path: Path
    table: str = ""
    geometry_column: str = ""

    @property
    def is_geopackage(self) -> bool:
        return self.path.suffix.lower() == ".gpkg"

    @property
    def layer_name(self) -> str:
        return self.table or self.path.stem

    @property
    def layer_source(self) -> str:
        return f"{self.path}{_TABLE_OPTION}{self.layer_name}"

    def __str__(self) -> str:
        return self.layer_source if self.table else str(self.path)


def file_destination(text: str) -> FileDestination | None:
    """None for a layer in memory or in a database."""
    provider, rest = provider_and_uri(text)
    if provider not in ("", "ogr"):
        return None
    if provider and (uri := QgsDataSourceUri(rest)).database():
        found = FileDestination(Path(uri.database()), uri.table(), uri.geometryColumn())
    else:
        path, _, table = rest.partition(_TABLE_OPTION)
        found = FileDestination(Path(path), table)
    if "|" in found.path.name + found.table or (found.table and not found.is_geopackage):
        raise InputError(
            f"The output {text} can't be written. Give a file's name, or a table of a GeoPackage "
            f"as file.gpkg{_TABLE_OPTION}table."
        )
    return found


def checked_destination(request: Request, name: str, text: str) -> FileDestination | None:
    """As `file_destination`, but it refuses what this parameter can't be written to."""
    kind, file = request.algorithm.parameterDefinition(name).type(), file_destination(text)
    given, (provider, _) = request.raw(name), provider_and_uri(text)
    if isinstance(given, QgsProcessingOutputLayerDefinition) and given.useRemapping():
        raise InputError(f"{name} can't be appended to a layer. Give it a name of its own.")
    if file is None and provider not in QgsProviderRegistry.instance().providerList():
        raise InputError(f"{name} can't be written: QGIS has no data provider '{provider}'.")
    if file and kind == "rasterDestination" and file.path.suffix.lower() not in _GEOTIFF_ENDINGS:
        raise InputError(f"Maps are written as GeoTIFF. Give '{file.path.name}' the ending .tif.")
    if kind != "sink" and (file is None or file.is_geopackage):
        raise InputError(f"{name} is no vector layer, so it can't be written to {text}.")
    return file


def provider_and_uri(text: str) -> tuple[str, str]:
    """A plain file has no provider."""
    match = _PROVIDER.fullmatch(text)
    return (match[1].replace("postgis", "postgres"), match[2]) if match else ("", text)


def refuse_clashes(outputs: dict[str, str], inputs: list[tuple[str, QgsMapLayer]]) -> None:
    """`outputs` has each parameter's destination, and `inputs` each parameter's layers."""
    clashes = [
        (name, other)
        for name, text in outputs.items()
        for other, layer in inputs
        if _replaces_layer(text, layer)
    ]
    clashes += [
        (name, other)
        for other, name in itertools.combinations(outputs, 2)
        if _overlap(outputs[name], outputs[other])
    ]
    for name, other in clashes:
        shown = file_destination(outputs[name]) or QgsDataSourceUri.removePassword(outputs[name])
        raise InputError(f"{name} would overwrite {other}, at {shown}. Choose another name.")


def _replaces_layer(text: str, layer: QgsMapLayer) -> bool:
    destination, source = file_destination(text), source_file(layer)
    if destination is None:
        uri = QgsDataSourceUri(provider_and_uri(text)[1])
        if source and source.resolve() == Path(uri.database()).resolve():  # SpatiaLite
            return bool(uri.table().casefold() == table_name(layer).casefold())
        table = _database_table(*provider_and_uri(text))
        return table is not None and table == _database_table(layer.providerType(), layer.source())
    written, read = (_existing_parts(path) for path in (destination.path, source))
    if not any(itertools.starmap(Path.samefile, itertools.product(written, read))):
        return False
    return not destination.table or destination.table.casefold() == table_name(layer).casefold()


def _existing_parts(path: Path | None) -> list[Path]:
    return [part for part in parts_of(path) if part.is_file()] if path else []


def _overlap(first_text: str, second_text: str) -> bool:
    first, second = file_destination(first_text), file_destination(second_text)
    if first is None or second is None:
        table, other = (_database_table(*provider_and_uri(t)) for t in (first_text, second_text))
        return table is not None and table == other
    if first.table and second.table and first.table.casefold() != second.table.casefold():
        return False
    # On Windows and macOS, names that differ only by case are one file.
    own, others = (
        {str(part).casefold() for part in parts_of(found.path.resolve())}
        for found in (first, second)
    )
    return not own.isdisjoint(others)


def _database_table(provider: str, source: str) -> tuple[str, ...] | None:
    uri = QgsDataSourceUri(source)
    if provider not in QgsProviderRegistry.instance().providerList() or not uri.table():
        return None
    return provider, uri.service(), uri.host(), uri.database(), uri.schema(), uri.table()
