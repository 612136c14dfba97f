"""Puts staged tables into GeoPackages that exist already.

Such a file is never swapped for a new one. It may hold the user's other layers, and QGIS may have
it open, and would go on saving edits to the file that was swapped out.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from osgeo import gdal

from ...engine.errors import InputError
from .destinations import FileDestination

_UPDATE = gdal.OF_VECTOR | gdal.OF_UPDATE
# GDAL doesn't copy it, and QGIS would save it outside the transaction.
_INSERTS_OF_QGIS_METADATA = """SELECT
    printf('INSERT INTO gpkg_metadata (md_standard_uri, metadata) VALUES (%Q, %Q)',
        md_standard_uri, metadata) AS record,
    printf('INSERT INTO gpkg_metadata_reference (reference_scope, table_name, md_file_id)
        VALUES (%Q, %Q, last_insert_rowid())', reference_scope, table_name) AS reference
    FROM gpkg_metadata JOIN gpkg_metadata_reference ON id = md_file_id
    WHERE md_standard_uri LIKE '%qgis%'"""
_REMEDY = "Close other programs that use it, see that its disk has room, or choose another name."


def exists(path: Path) -> bool:
    """Not by reading it here: closing a file drops the locks that QGIS holds on it."""
    if path.suffix.lower() != ".gpkg" or not path.is_file():
        return False
    if not os.access(path, os.R_OK | os.W_OK):
        raise InputError(f"'{path.name}' is read-only. Choose another name.")
    return gdal.IdentifyDriverEx(str(path), allowed_drivers=["GPKG"]) is not None


def other_layers(destination: FileDestination) -> set[str]:
    """Those that stay beside the output. It refuses a file that can't take the output."""
    with _opened(destination.path) as package:
        rows = _query(package, "SELECT table_name, data_type FROM gpkg_contents")
        kinds = {name.casefold(): kind for name, kind in rows}
        layers = map(package.GetLayer, range(package.GetLayerCount()))
        names = {layer.GetName().casefold() for layer in layers}
    own = destination.layer_name.casefold()
    if kinds.get(own, "features") not in ("features", "attributes"):
        raise InputError(
            f"'{destination.path.name}' holds a raster called '{destination.layer_name}'. Choose "
            "another name."
        )
    return (names | kinds.keys()) - {own}


@contextmanager
def joining(staged_files: dict[Path, Path]) -> Iterator[None]:
    """Copy each staged file's tables into its GeoPackage, and commit them only on leaving."""
    with ExitStack() as stack:
        packages = {path: stack.enter_context(_opened(path)) for path in staged_files.values()}
        for staged, path in staged_files.items():
            with _changing(path):
                _copy_tables(staged, packages[path], stack)
        yield
        for done, (path, package) in enumerate(packages.items()):
            with _changing(path, changed=list(packages)[:done]):
                package.CommitTransaction()


def _copy_tables(staged: Path, package: gdal.Dataset, stack: ExitStack) -> None:
    package.StartTransaction()
    stack.push(lambda failure, *details: _roll_back(package) if failure else None)
    with gdal.OpenEx(str(staged), gdal.OF_VECTOR) as tables:
        # "-gt 0" stops it from committing as it goes.
        gdal.VectorTranslate(package, tables, options=["-overwrite", "-nomd", "-gt", "0"])
        for number in range(tables.GetLayerCount()):
            layer = package.GetLayerByName(tables.GetLayer(number).GetName())
            layer.SetMetadataItem("GENERATOR", "OreField")  # so GDAL makes the tables of metadata
            layer.SyncToDisk()  # it would else build the spatial index after the commit
        package.FlushCache()
        for statement in itertools.chain(*_query(tables, _INSERTS_OF_QGIS_METADATA)):
            package.ExecuteSQL(statement)


def _query(package: gdal.Dataset, statement: str) -> list[list[str]]:
    with package.ExecuteSQL(statement) as rows:
        return [list(row.items().values()) for row in rows]


def _roll_back(package: gdal.Dataset) -> None:
    with suppress(RuntimeError):  # after a failed write, SQLite has rolled back by itself
        package.RollbackTransaction()


@contextmanager
def _opened(path: Path) -> Iterator[gdal.Dataset]:
    with _changing(path):
        package = gdal.OpenEx(str(path), _UPDATE, ["GPKG"])
    try:
        with _changing(path):
            # A program that is only reading the file would else stop nothing but the commit.
            package.ExecuteSQL("BEGIN EXCLUSIVE")
            package.ExecuteSQL("END")
        yield package
    finally:
        with suppress(RuntimeError):  # by now all is committed, or none of it
            package.Close()


@contextmanager
def _changing(path: Path, changed: list[Path] | None = None) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        names = " and ".join(other.name for other in changed or [])
        outcome = f"Only {names} got the new tables." if names else "Nothing was changed."
        cause = str(error).rpartition("May be caused by: ")[2]  # GDAL lists the first cause last
        raise InputError(f"'{path.name}' can't be changed: {cause}. {_REMEDY} {outcome}") from None
