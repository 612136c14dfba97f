"""Turns plain values into fields and features."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.core import QgsFeature, QgsField, QgsFields, QgsGeometry, QgsPoint
from qgis.PyQt.QtCore import QMetaType

from ...engine.runtime.arrays import Floats

Columns = Mapping[str, NDArray[Any]]
PointChunk = tuple[Floats, Columns]
_TYPES = {"i": QMetaType.Type.Int, "f": QMetaType.Type.Double}


def as_columns(rows: Sequence[dict[str, Any]]) -> Columns:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def as_points(coordinates: Floats) -> Iterator[QgsGeometry]:
    return (QgsGeometry(QgsPoint(*place)) for place in coordinates.tolist())


def fields_for(columns: Columns) -> QgsFields:
    fields = QgsFields()
    for name, column in columns.items():
        fields.append(QgsField(name, _TYPES.get(column.dtype.kind, QMetaType.Type.QString)))
    return fields


def features_for(
    fields: QgsFields, columns: Columns, geometries: Iterable[QgsGeometry] = ()
) -> Iterator[QgsFeature]:
    """NaN becomes NULL."""
    cells = [np.where(c == c, c, np.array(None)).tolist() for c in columns.values()]
    for row, geometry in itertools.zip_longest(zip(*cells, strict=True), geometries):
        feature = QgsFeature(fields)
        feature.setAttributes(list(row))
        if geometry is not None:
            feature.setGeometry(geometry)
        yield feature
