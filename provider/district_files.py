"""Writes the synthetic district as GIS files."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from osgeo import gdal, gdal_array, ogr
from qgis.core import (
    QgsGeometry,
    QgsPointXY,
    QgsProcessingContext,
)

from ..engine.arrays import Floats
from ..engine.district import District
from .crs import Crs
from .geotiff import geotransform
from .outputs import Outputs
from .polygons import memory_layer
from .records import features_for, fields_for
from .request import Request
from .styles import Categories, raster_style
from .vectors import VectorOutput

LABEL = "SYNTHETIC: made up by OreField. It describes no real place."
# Any metric CRS would do. In this one the district lies in the open Pacific.
_CRS = "EPSG:32710"
_README = f"""{LABEL}

synthetic_samples.gpkg     soil samples with Cu_ppm: a regional survey, and follow-up near highs
synthetic_magnetics.tif    magnetic anomaly, nT
synthetic_gravity.tif      gravity anomaly, mGal
synthetic_lithology.gpkg   the geological map, with the field "rock"
synthetic_faults.gpkg      faults
synthetic_deposits.gpkg    known deposits
synthetic_true_cu.tif      the true copper field, in ppm, to check maps against

"""


def write_district(request: Request, outputs: Outputs, district: District) -> None:
    folder, crs = Path(outputs.destinations["OUTPUT"]), Crs(_CRS)

    def vector(name: str, names: list[str], rows: list[tuple[Any, ...]]) -> None:
        geometries, records = [row[0] for row in rows], [dict(zip(names, row[1:])) for row in rows]
        fields, path = fields_for(records[0]), folder / f"synthetic_{name}.gpkg"
        features = features_for(fields, records, geometries)
        VectorOutput(request, outputs).to_file(
            path, fields, geometries[0].wkbType(), crs, features, LABEL
        )
        _load(request, path)

    for name, values in [
        ("true_cu", district.truth),
        ("gravity", district.gravity),
        ("magnetics", district.magnetics),
    ]:
        path, style = folder / f"synthetic_{name}.tif", raster_style("grade", values)
        label = {"TIFFTAG_IMAGEDESCRIPTION": LABEL}
        outputs.write_raster(path, values, district.grid, crs, style, label)
        _load(request, path)
        outputs.on_loading(str(path), path.stem, style)

    vector("lithology", ["rock"], _rock_polygons(district))
    rocks = Categories("rock", district.rock_names)
    outputs.on_loading(str(folder / "synthetic_lithology.gpkg"), "synthetic_lithology", rocks)
    lines = [QgsGeometry.fromPolylineXY(_points(fault)) for fault in district.faults]
    vector("faults", ["name"], [(line, f"Fault {i}") for i, line in enumerate(lines, 1)])
    deposits = map(QgsGeometry.fromPointXY, _points(district.deposits))
    vector("deposits", ["name"], [(point, f"Deposit {i}") for i, point in enumerate(deposits, 1)])
    samples = zip(
        map(QgsGeometry.fromPointXY, _points(district.sample_coordinates)),
        (f"SYN{number:04}" for number in range(1, len(district.sample_values) + 1)),
        ("follow-up" if later else "regional" for later in district.is_follow_up),
        district.sample_values.tolist(),
    )
    vector("samples", ["sample_id", "survey", "Cu_ppm"], list(samples))
    text = _README + json.dumps(outputs.provenance(), indent=1) + "\n"
    outputs.staged(folder / "synthetic_README.txt").write_text(text, encoding="utf-8")


def _points(coordinates: Floats) -> list[QgsPointXY]:
    return [QgsPointXY(x, y) for x, y in coordinates.tolist()]


def _rock_polygons(district: District) -> list[tuple[QgsGeometry, str]]:
    cells = gdal_array.OpenArray(district.lithology.astype("uint8"))
    cells.SetGeoTransform(geotransform(district.grid.extent, district.grid.cell_size))
    with memory_layer(ogr.OFTInteger) as layer:
        gdal.Polygonize(cells.GetRasterBand(1), None, layer, 0)
        return [
            (QgsGeometry.fromWkt(f.GetGeometryRef().ExportToWkt()), district.rock_names[f["code"]])
            for f in layer
        ]


def _load(request: Request, path: Path) -> None:
    project = request.context.project()
    if project is not None and request.read("Boolean", "LOAD"):
        details = QgsProcessingContext.LayerDetails(path.stem, project, path.stem)
        details.groupName = "Synthetic district"
        details.layerSortKey = len(request.context.layersToLoadOnCompletion())
        request.context.addLayerToLoadOnCompletion(str(path), details)
