"""Fills a GeoPackage's empty table of points, several times faster than feature by feature."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np
from osgeo import gdal

from ...engine.errors import InputError
from ...engine.runtime.arrays import Floats
from .records import PointChunk

_WKB_POINTS = {2: 1, 3: 1001}


def append_points(path: Path, table: str, chunks: Iterable[PointChunk]) -> int:
    """The table has no spatial index yet, and gets one. It returns the number of rows."""
    count, corners = 0, []
    try:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            registered = database.execute(
                "SELECT column_name, srs_id FROM gpkg_geometry_columns WHERE table_name = ?",
                [table],
            ).fetchone()
            if registered is None:
                raise sqlite3.OperationalError("its table was not made")
            geometry, srs = registered
            for places, columns in (chunk for chunk in chunks if len(chunk[0])):
                names, marks = ", ".join(map(_quoted, [geometry, *columns])), ", ?" * len(columns)
                # SQLite stores NaN as NULL.
                cells = (column.tolist() for column in columns.values())
                database.executemany(
                    f"INSERT INTO {_quoted(table)} ({names}) VALUES (?{marks})",  # nosec B608
                    zip(_blobs(places, srs), *cells, strict=True),
                )
                count += len(places)
                corners += [places[:, :2].min(axis=0), places[:, :2].max(axis=0)]
            if corners:
                database.execute(
                    "UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ? "
                    "WHERE table_name = ?",
                    [*np.min(corners, axis=0).tolist(), *np.max(corners, axis=0).tolist(), table],
                )
    except sqlite3.Error as error:
        raise InputError(
            f"'{path.name}' can't be written: {error}. The disk may be full."
        ) from None
    with gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE) as dataset:
        table_name, column = (name.replace("'", "''") for name in (table, geometry))
        index = dataset.ExecuteSQL(f"SELECT CreateSpatialIndex('{table_name}', '{column}')")
        if index is not None:  # a full disk gives none, which reading it back will show
            dataset.ReleaseResultSet(index)
    return count


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _blobs(places: Floats, srs: int) -> list[bytes]:
    """GeoPackage's header, and then the point as well-known binary."""
    start = b"GP\x00\x01" + srs.to_bytes(4, "little", signed=True) + b"\x01"
    start += _WKB_POINTS[places.shape[1]].to_bytes(4, "little")
    rows = np.empty((len(places), len(start) + 8 * places.shape[1]), dtype=np.uint8)
    rows[:, : len(start)] = np.frombuffer(start, np.uint8)
    rows[:, len(start) :] = np.ascontiguousarray(places, "<f8").view(np.uint8)
    return list(rows.view(f"V{rows.shape[1]}").ravel().tolist())
