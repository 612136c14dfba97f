"""Which layers a parameter names, and which files they come from."""

from pathlib import Path

from qgis.core import (
    QgsMapLayer,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ...engine.errors import InputError
from .request import Request, plain


def vector_layer(request: Request, name: str) -> QgsVectorLayer | None:
    """The layer behind a feature source, whatever selection or filter is laid over it."""
    value = request.raw(name)
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        text = value.source.valueAsString(request.context.expressionContext())[0]
        return QgsProcessingUtils.mapLayerFromString(text, request.context)
    return request.optional("VectorLayer", name)


def layer_list(request: Request, name: str) -> list[QgsMapLayer]:
    """QGIS drops a layer that it can't load from a list without a word, so each is loaded alone."""
    layers = []
    for item in given_items(request.raw(name)):
        loaded = request.algorithm.parameterAsLayerList({name: item}, name, request.context)
        if not loaded or not all(layer.isValid() for layer in loaded):
            raise InputError(f"The layer '{item}' in {name} can't be opened.")
        layers += loaded
    return layers


def given_items(given: object) -> list[object]:
    """The modeler nests its own lists in a list, and puts NULL for an input that was left empty."""
    if isinstance(given, list):
        return [item for part in given for item in given_items(part)]
    return [] if plain(given) is None or given == "" else [given]


def _source_parts(layer: QgsMapLayer) -> dict[str, object]:
    return dict(QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()))


def source_file(layer: QgsMapLayer) -> Path | None:
    path = _source_parts(layer).get("path")
    return Path(str(path)) if path and Path(str(path)).is_file() else None


def table_name(layer: QgsVectorLayer) -> str:
    """Which of its file's tables or sheets the layer shows."""
    parts = _source_parts(layer)
    if parts.get("layerName"):
        return str(parts["layerName"])
    tables = QgsProviderRegistry.instance().querySublayers(str(parts.get("path")))
    return str(tables[int(str(plain(parts.get("layerId")) or 0))].name()) if tables else ""


def input_layers(request: Request) -> list[tuple[str, QgsMapLayer]]:
    """Each layer that is read, after its parameter's name."""
    found = []
    for definition in request.algorithm.parameterDefinitions():
        name = definition.name()
        if definition.type() in ("source", "vector"):
            layers = [vector_layer(request, name)]
        elif definition.type() == "raster":
            layers = [request.optional("RasterLayer", name)]
        else:
            are_layers = definition.type() == "multilayer" and definition.layerType().name != "File"
            layers = layer_list(request, name) if are_layers else []
        found += [(name, layer) for layer in layers if layer is not None]
    return found
