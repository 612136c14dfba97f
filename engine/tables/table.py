"""A table's raw cells, from QGIS, a CSV file or a data frame. All readers start from one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Floats
from .column import Column
from .files.formats import read_rows
from .files.headers import Rows
from .names import Role, find_field, listed

# A table, a text file's path, a data frame, or columns by name.
type Source = CellTable | str | PathLike[str] | Mapping[str, Any]


class CellTable:
    """QGIS's subclass reads its cells from a layer, which may have points of its own."""

    has_geometry = False

    def __init__(self, name: str, names: list[str], cells: Sequence[Sequence[object]] = ()) -> None:
        self.name, self.names, self._cells = name, names, cells
        self.count = len(cells[0]) if cells else 0  # of the records that were read last

    @classmethod
    def of(cls, source: Source, name: str = "the table") -> CellTable:
        if isinstance(source, CellTable):
            return source
        if isinstance(source, (str, PathLike)):
            return cls.of_rows(Path(source).name, read_rows(Path(source)))
        pairs = [(str(field), _plain_cells(cells)) for field, cells in source.items()]
        return cls(name, [field for field, _ in pairs], [cells for _, cells in pairs])

    @classmethod
    def of_rows(cls, name: str, rows: Rows) -> CellTable:
        """The first is the header."""
        if not rows:
            raise InputError(f"'{name}' holds no table.")
        names, *below = rows
        cells = [[row[i] if i < len(row) else None for row in below] for i in range(len(names))]
        return cls(name, [field or f"field_{n}" for n, field in enumerate(names, 1)], cells)

    def field_index(self, wanted: str) -> int:
        return find_field(self.name, self.names, wanted)

    def field_for(self, role: Role, required: bool = True) -> str:
        """The field that its name shows to play the role, or ""."""
        found = role.find(self.name, self.names)
        if required and not found:
            self._refuse_title(role.fits)
            raise InputError(
                f"'{self.name}' has no {role.title} among its fields: {listed(self.names)}. "
                f"Choose it ({role.parameter})."
            )
        return found

    def read_columns(self, fields: Sequence[str], unchecked: Sequence[str] = ()) -> list[Column]:
        """The `unchecked` ones come last. They may go unused, so their encoding may be wrong."""
        columns, _ = self.read([*map(self.field_index, fields), *map(self.names.index, unchecked)])
        return [column.legible() for column in columns[: len(fields)]] + columns[len(fields) :]

    def read(self, indices: list[int], with_points: bool = False) -> tuple[list[Column], Floats]:
        """Those fields, and a row of x, y, z and record number for each of the table's points."""
        return [self.column(index, self._cells[index]) for index in indices], np.empty((0, 4))

    def column(self, index: int, cells: Sequence[object]) -> Column:
        return Column(self.name, self.names[index], cells, range(1, len(cells) + 1))

    def first_rows(self, count: int) -> list[list[object]]:
        return [list(row) for row in zip(*(cells[:count] for cells in self._cells), strict=True)]

    def has_elevations(self) -> bool:
        """In its geometry."""
        return False

    def _refuse_title(self, is_wanted: Callable[[str], bool]) -> None:
        """A CSV file's title is refused as the file is read."""


def _plain_cells(cells: Any) -> list[object]:
    """Pandas has several marks for a missing value."""
    if hasattr(cells, "notna"):
        cells = cells.astype(object).where(cells.notna(), None)
    plain = cells.tolist() if hasattr(cells, "tolist") else cells
    return [cell if cell == cell else None for cell in plain]
