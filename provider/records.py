"""Turns plain values into fields and features."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from qgis.core import QgsFeature, QgsField, QgsFields, QgsGeometry
from qgis.PyQt.QtCore import QMetaType

_TYPES = {str: QMetaType.Type.QString, int: QMetaType.Type.Int, float: QMetaType.Type.Double}


def fields_for(example: dict[str, Any]) -> QgsFields:
    fields = QgsFields()
    for name, value in example.items():
        fields.append(QgsField(name, _TYPES[type(value)]))
    return fields


def features_for(
    fields: QgsFields, rows: Sequence[dict[str, Any]], geometries: Sequence[QgsGeometry]
) -> Iterator[QgsFeature]:
    """NaN becomes NULL. `geometries` is empty for a plain table."""
    for number, row in enumerate(rows):
        feature = QgsFeature(fields)
        feature.setAttributes([value if value == value else None for value in row.values()])
        if geometries:
            feature.setGeometry(geometries[number])
        yield feature
