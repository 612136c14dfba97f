"""Refuses, before any work, a vector file that couldn't be written or would destroy other data."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from qgis.core import Qgis, QgsCoordinateTransformContext, QgsGeometry, QgsLayerMetadata

from ...engine.errors import InputError
from ..framework.crs import Crs
from .destinations import FileDestination
from .records import features_for, fields_for
from .vector_file import Layer, VectorFile, driver_for, layers_in, open_vector

_DRIVERS_OF_MANY_LAYERS = ("GPKG", "SQLite", "XLSX", "ODS", "LIBKML", "KML", "GML")
_TRIAL_SHAPES = {
    Qgis.ProcessingSourceType.Vector: "",
    Qgis.ProcessingSourceType.VectorLine: "LINESTRING(0 0, 1 1)",
    Qgis.ProcessingSourceType.VectorPolygon: "POLYGON((0 0, 1 0, 1 1, 0 0))",
}


def try_format(
    destination: FileDestination, holds: Qgis.ProcessingSourceType, scratch: Path
) -> None:
    """QGIS offers formats that take no fields, or no plain table. Only writing a row tells."""
    shape = QgsGeometry.fromWkt(_TRIAL_SHAPES.get(holds, "POINT(0 0)"))
    columns = {"label": np.array(["a"]), "grade": np.array([0.5])}
    fields = fields_for(columns)
    wkb_type = Qgis.WkbType.NoGeometry if shape.isNull() else shape.wkbType()
    layer = Layer(fields, wkb_type, Crs("EPSG:4326"), features_for(fields, columns, [shape]))
    trial = VectorFile(destination, scratch / destination.path.name)
    try:
        trial.write(layer, QgsCoordinateTransformContext(), QgsLayerMetadata())
    except InputError as error:
        raise InputError(f"{error} Choose another name, or a format such as .gpkg.") from None


def refuse_to_erase_others(destination: FileDestination) -> None:
    """For a file that is replaced whole."""
    path = destination.path
    if destination.table and path.is_file() and path.stat().st_size:
        raise InputError(f"'{path.name}' is no GeoPackage, so it can't take a table.")
    if path.suffix.lower() == ".dbf" and any(
        path.with_suffix(suffix).exists() for suffix in (".shp", ".SHP")
    ):
        raise InputError(f"'{path.name}' is part of a shapefile. Choose another name.")
    if not path.is_file() or driver_for(path) not in _DRIVERS_OF_MANY_LAYERS:
        return
    try:
        with open_vector(path) as dataset:
            names = [layer.GetName() for layer in layers_in(dataset)]
    except RuntimeError:  # it is no such file, whatever its name says
        return
    if len(names) > 1:
        raise InputError(
            f"'{path.name}' holds several layers or sheets ({', '.join(names)}), which the output "
            "would erase. Choose another name, or a GeoPackage, which keeps its other layers."
        )
