"""Gives QGIS a plain copy of each input that it can't read as it stands."""

import csv
import json
import os
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal
from qgis.core import QgsProcessingUtils, QgsVectorLayer

from ...engine.runtime.arrays import Floats
from ...engine.tables.files.block_table import read_block_table
from ...engine.tables.files.formats import FOREIGN_ENDINGS, read_rows, titles_in
from ...engine.tables.files.geosoft_grid import read_geosoft_grid
from ...engine.tables.files.headers import (
    ROWS_SEARCHED,
    SURELY_A_HEADER,
    Rows,
    titles_above,
    usual_names,
    without_footer,
)
from ...engine.tables.names import named_field
from ...engine.tables.table import CellTable
from ..framework.crs import Crs
from ..framework.layers import given_items, source_file, table_name
from ..framework.parameters import HOLDS_BLOCKS, HOLDS_SOLIDS, SOLID_ENDINGS
from ..framework.request import Request
from ..write.geotiff import Layout, write_geotiff
from ..write.holes.block_models import block_details
from ..write.staging import new_folder

WORKBOOKS = (".xlsx", ".xls", ".ods")
TABLE, RASTER, BLOCKS = "table", "raster", "blocks"
_TYPES = ("source", "vector", "raster", "multilayer")


def use_readable_copies(request: Request) -> None:
    """The request's parameters then name the copies. It keeps the originals for the record."""
    field = request.raw("FIELD") if isinstance(request.raw("FIELD"), str) else ""

    def readable(value: Any, kind: str) -> Any:
        if isinstance(value, list):
            return [readable(item, kind) for item in value]
        path, sheet = _file_of(request, value, kind)
        if not path or not (copy := readable_copy(path, kind, sheet, field)):
            return value
        request.copied.append(path)
        return str(copy)

    for definition in request.algorithm.parameterDefinitions():
        if definition.type() in _TYPES and request.is_given(name := definition.name()):
            holds = (
                definition.layerType().name
                if definition.type() == "multilayer"
                else definition.type()
            )
            if holds == "File":
                request.copied += filter(Path.exists, map(Path, request.read("FileList", name)))
                continue
            if HOLDS_SOLIDS in definition.metadata():
                _set_solid_files_aside(request, name)
                continue
            kind = RASTER if "raster" in holds.lower() else TABLE
            kind = BLOCKS if HOLDS_BLOCKS in definition.metadata() else kind
            request.parameters[name] = readable(request.raw(name), kind)


def _set_solid_files_aside(request: Request, name: str) -> None:
    """QGIS can't open an OBJ file as a vector layer, nor all the meshes of a DXF file."""
    files, layers = [], []
    for item in given_items(request.raw(name)):
        layer = item
        if isinstance(item, str):
            layer = QgsProcessingUtils.mapLayerFromString(item, request.context, False)
        path = source_file(layer) if isinstance(layer, QgsVectorLayer) else Path(str(item))
        if path and path.suffix.lower() in SOLID_ENDINGS and path.is_file():
            files.append(path)
        else:
            layers.append(item)
    request.solid_files[name], request.parameters[name] = files, layers or None
    request.copied += files


def readable_copy(path: Path, kind: str, sheet: str = "", field: str = "") -> Path | None:
    """None if QGIS can read the file itself."""
    with gdal.ExceptionMgr():
        return _copy(path, (path.stat().st_size, path.stat().st_mtime_ns), sheet, field, kind)


def _file_of(request: Request, value: Any, kind: str) -> tuple[Path | None, str]:
    """And the sheet, if one is named. A layer that is read well or is filtered is left as it is."""
    if isinstance(value, str):
        path, _, sheet = value.partition("|layername=")
        if "|" not in path + sheet and os.path.isfile(path):  # noqa: PTH113  (it may be no path)
            return Path(path), sheet
        value = QgsProcessingUtils.mapLayerFromString(value, request.context, False)
    if isinstance(value, QgsVectorLayer) and not value.isSpatial() and not value.subsetString():
        file = source_file(value)
        if (
            file
            and file.suffix.lower() in (".csv", *WORKBOOKS)
            and usual_names(value.fields().names()) < SURELY_A_HEADER
        ):
            return file, table_name(value) if "|layer" in value.source() else ""
    return None, ""


@lru_cache(maxsize=32)
def _copy(path: Path, version: tuple, sheet: str, field: str, kind: str) -> Path | None:
    """QGIS checks the parameters before the run, so a copy is asked for twice."""
    ending = path.suffix.lower()
    if kind == BLOCKS and ending in (".csv", ".txt"):
        return _block_model(path, field)
    if kind != TABLE:
        if ending == ".grd" and not gdal.IdentifyDriverEx(str(path), gdal.OF_RASTER):
            values, transform = read_geosoft_grid(path)
            return _written(path, {path.stem: values}, Layout(transform, *values.shape))
        if ending == ".gxf" and b'"' in (content := path.read_bytes()):
            return _saved(path, ".gxf", lambda copy: copy.write_bytes(content.replace(b'"', b"")))
        return None
    if ending in FOREIGN_ENDINGS or (ending == ".csv" and titles_in(path)):
        return _as_csv(path, read_rows(path))
    rows = sheet_rows(path, sheet, field, only_if_hidden=True) if ending in WORKBOOKS else []
    return _as_csv(path, rows) if rows else None


def sheet_rows(path: Path, sheet: str = "", field: str = "", only_if_hidden: bool = False) -> Rows:
    """From the header down, of the named sheet or else the first that looks like the samples'."""
    options = ["HEADERS=DISABLE", "FIELD_TYPES=STRING"]
    book = gdal.OpenEx(str(path), gdal.OF_VECTOR, open_options=options)
    sheets = [book.GetLayer(n) for n in range(book.GetLayerCount())]
    sheets = [each for each in sheets if not sheet or each.GetName() == sheet]

    def rows_of(layer: Any, most: int | None) -> Rows:
        layer.ResetReading()
        return [
            [row.GetFieldAsString(n).strip() for n in range(row.GetFieldCount())]
            for row in islice(layer, most)
        ]

    for number, layer in enumerate(sheets):
        head = rows_of(layer, ROWS_SEARCHED)
        header = next(filter(any, head[(titles := titles_above(head)) :]), [])
        if named_field(header, field) if field else usual_names(header) or len(sheets) == 1:
            if only_if_hidden and not number and not titles:
                return []
            return without_footer(list(filter(any, rows_of(layer, None)[titles:])))
    return []


def _block_model(path: Path, field: str) -> Path:
    grids, (left, top, highest), size = read_block_table(CellTable.of(path), field)
    benches, rows, columns = next(iter(grids.values())).shape
    levels = tuple((highest - size[2] * np.arange(benches + 1)).tolist())
    layout = Layout((left, size[0], 0, top, 0, -size[1]), rows, columns, ("",) * benches, levels)
    return _written(path, grids, layout)


def _written(path: Path, grids: dict[str, Floats], layout: Layout) -> Path:
    def write(copy: Path) -> None:
        for page, (name, values) in enumerate(grids.items()):
            details = block_details(name) | {"pages": json.dumps(["grade"] * (len(grids) - 1))}
            metadata = {f"OREFIELD_{key.upper()}": text for key, text in details.items()}
            write_geotiff(
                copy,
                values,
                layout,
                Crs(),
                metadata if layout.levels else {},
                lambda: None,
                bool(page),
            )

    return _saved(path, ".tif", write)


def _as_csv(path: Path, rows: Rows) -> Path:
    def write(copy: Path) -> None:
        with copy.open("w", encoding="utf-8", newline="") as file:
            # Unquoted, a number in the header would pass for data, and a semicolon for a separator.
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)

    return _saved(path, ".csv", write)


def _saved(path: Path, ending: str, write: Callable[[Path], object]) -> Path:
    """QGIS deletes its temporary folder as it ends."""
    copy = new_folder(Path(QgsProcessingUtils.tempFolder()), "copy-") / (path.stem + ending)
    write(copy)
    return copy
