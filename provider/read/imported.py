"""Reads the files of Import data."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from osgeo import gdal

from ...engine.errors import InputError
from ...engine.runtime.arrays import Floats
from ...engine.tables.locations import has_places, read_locations
from ...engine.tables.merging import Columns, id_field, partners, stacked
from ...engine.tables.names import distinct_names, listed
from ...engine.tables.table import CellTable
from ..framework.crs import Crs
from ..framework.request import Request
from ..write.geotiff import Layout
from .foreign import RASTER, WORKBOOKS, readable_copy, sheet_rows
from .locations import CrsProjection
from .table import Table

RASTER_ENDINGS = (".grd", ".gxf")


class Imported(NamedTuple):
    columns: Columns
    places: Floats | None
    crs: Crs
    unmatched: list[dict[str, str]]


def read_grid(request: Request, path: Path) -> tuple[Floats, Layout, Crs]:
    dataset = gdal.Open(str(readable_copy(path, RASTER) or path))
    band = dataset.GetRasterBand(1)
    values = np.where(band.GetMaskBand().ReadAsArray(), band.ReadAsArray(), np.nan)
    crs = request.optional("Crs", "CRS") or Crs.fromWkt(dataset.GetProjection())
    return values, Layout(dataset.GetGeoTransform(), *values.shape), crs


def read_tables(request: Request, paths: list[Path]) -> Imported:
    tables = [
        CellTable.of_rows(path.name, sheet_rows(path))
        if path.suffix.lower() in WORKBOOKS
        else CellTable.of(path)
        for path in paths
    ]
    sites = Table(request, "LOCATIONS") if request.is_given("LOCATIONS") else None
    projection = CrsProjection(request, sites or tables[0])
    reading = projection.reading()
    columns = stacked(tables, reading)
    merged = CellTable.of(columns, listed([table.name for table in tables], 3))
    if sites is None:
        if not has_places(merged, reading):
            return Imported(columns, None, Crs(), [])
        located = read_locations(merged, [], reading)
        columns = {name: cells[located.records] for name, cells in columns.items()}
        return Imported(columns, located.coordinates, projection.frame.working, [])

    own, theirs = (
        id_field(t.name, t.names, request.read("String", "ID_FIELD")) for t in (merged, sites)
    )
    others = [name for name in sites.names if name not in (theirs, "fid")]
    located = read_locations(sites, [theirs, *others], reading)
    ids, *attributes = (column.subset(located.records.tolist()) for column in located.columns)
    found = partners(columns[own], ids)
    if not (is_placed := found >= 0).any():
        raise InputError(
            f"No id in '{own}' is among those in '{theirs}' of '{sites.name}'. Set ID_FIELD."
        )
    lonely = {
        "no location": columns[own][~is_placed].tolist(),
        "no assays": [ids.cells[place] for place in np.setdiff1d(np.arange(len(ids.cells)), found)],
    }
    for problem, some in lonely.items():
        if some:
            request.warn(
                f"Samples with {problem}: {len(some):,} ({listed(list(map(str, some)), 10)})."
            )
    about = CellTable(sites.name, others, [column.cells for column in attributes])
    joined = [(name, cells[is_placed]) for name, cells in columns.items()]
    joined += [(name, cells[found[is_placed]]) for name, cells in stacked([about], reading).items()]
    names = distinct_names([name for name, _ in joined])
    return Imported(
        dict(zip(names, (cells for _, cells in joined), strict=True)),
        located.coordinates[found[is_placed]],
        projection.frame.working,
        [
            {"sample_id": str(id_), "problem": problem}
            for problem, some in lonely.items()
            for id_ in some
        ],
    )
