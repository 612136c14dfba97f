"""Writes a table's rows again, in their order, with some fields added or replaced."""

from collections.abc import Collection, Iterator
from contextlib import suppress

import numpy as np
from qgis.core import Qgis, QgsFeature, QgsField, QgsFields, QgsGeometry, QgsPointXY

from ...engine.runtime.arrays import Floats, Integers
from ...engine.tables.names import folded
from ..framework.crs import transform_points
from ..framework.request import Request, plain
from ..read.locations import Frame
from ..read.table import Table
from .outputs import Outputs
from .records import Columns, fields_for
from .vectors import VectorOutput


def write_extended(
    request: Request,
    outputs: Outputs,
    name: str,
    source: tuple[Table, Frame, Integers, Floats],
    columns: Columns,
    replaced: Collection[str] = (),
) -> str:
    """`source` has the table, its frame, and the row (from 1) and the place of each value.

    An earlier field of a column's name is kept under another, unless it is to be `replaced`.
    A table with coordinates becomes points.
    """
    table, frame, rows, places = source
    fields, slots = _fields(request, table, fields_for(columns), replaced)
    numbers, firsts = np.unique(rows, return_index=True)
    value_of = dict(zip(numbers.tolist(), firsts.tolist(), strict=True))
    is_placed = np.isfinite(places).all(axis=1) & bool(places.size)
    own = places.copy()
    if is_placed.any():
        own[is_placed] = transform_points(places[is_placed], frame.working, frame.source)

    def features() -> Iterator[QgsFeature]:
        for row, original in enumerate(table.features(), 1):
            feature, at = QgsFeature(fields), value_of.get(row)
            cells = [*original.attributes(), *[None] * (len(fields) - len(table.fields))]
            for slot, column in zip(slots, columns.values(), strict=True):
                cell = _as_it_was(cells[slot], column) if at is None else column.item(at)
                cells[slot] = cell if cell == cell else None
            feature.setAttributes(cells)
            if table.has_geometry:
                feature.setGeometry(original.geometry())
            elif at is not None and is_placed[at]:
                feature.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(*own[at].tolist())))
            yield feature

    wkb_type = Qgis.WkbType.Point if places.size and not table.has_geometry else table.wkb_type
    crs = table.crs if table.has_geometry and table.crs.isValid() else frame.source
    return VectorOutput(request, outputs).to_sink(name, fields, wkb_type, crs, features())


def _fields(
    request: Request, table: Table, added: QgsFields, replaced: Collection[str]
) -> tuple[QgsFields, list[int]]:
    """Also the place of each added one."""
    fields, slots = list(map(QgsField, table.fields)), []
    for field in map(QgsField, added):
        names = [each.name() for each in fields]
        same = [n for n, name in enumerate(names) if name.strip() == field.name()]
        same = same or [n for n, name in enumerate(names) if folded(name) == folded(field.name())]
        if same and field.name() in replaced:
            fields[same[0]] = field
            slots.append(same[0])
            continue
        if same:
            free = names[same[0]]
            while folded(free) in map(folded, names):
                free = f"old_{free}"
            fields[same[0]].setName(free)
            request.note(f"The earlier field '{field.name()}' is kept as '{free}'.")
        slots.append(len(fields))
        fields.append(field)
    listed = QgsFields()
    for field in fields:
        listed.append(field)
    return listed, slots


def _as_it_was(cell: object, column: np.ndarray) -> object:
    """In a row that is no sample, such as a standard's."""
    if column.dtype != float:
        return plain(cell)
    with suppress(TypeError, ValueError):
        return float(str(cell))
    return None
