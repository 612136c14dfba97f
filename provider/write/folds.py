"""Reads the groups of a table's samples, and writes the table again with their folds."""

from collections.abc import Iterator

import numpy as np
from qgis.core import Qgis, QgsFeature, QgsField, QgsFields, QgsGeometry, QgsPointXY
from qgis.PyQt.QtCore import QMetaType

from ...engine.runtime.arrays import Integers
from ...engine.tables.labels import label_classes
from ...engine.tables.locations import Locations
from ..framework.crs import transform_points
from ..framework.request import Request
from ..read.locations import Frame
from ..read.table import Table
from .outputs import Outputs
from .vectors import VectorOutput

FOLD_FIELD = "fold"


def read_groups(located: Locations) -> Integers:
    column = located.columns[0].subset(located.records.tolist())
    codes, _ = label_classes(column)
    if np.isnan(codes).any():
        raise column.refusal(int(np.isnan(codes).argmax()), "names no group. Fill it in.")
    return codes.astype(int)


def write_with_folds(
    request: Request,
    outputs: Outputs,
    table: Table,
    located: Locations,
    frame: Frame,
    folds: Integers,
) -> str:
    """A table becomes points. A multipoint gets the fold of its first point."""
    fields = QgsFields(table.fields)
    if (earlier := fields.lookupField(FOLD_FIELD)) >= 0:
        free_name = FOLD_FIELD
        while fields.lookupField(free_name) >= 0:
            free_name = f"old_{free_name}"
        fields = QgsFields()
        for index, field in enumerate(map(QgsField, table.fields)):
            field.setName(free_name if index == earlier else field.name())
            fields.append(field)
        request.note(f"The earlier field '{FOLD_FIELD}' is kept as '{free_name}'.")
    fields.append(QgsField(FOLD_FIELD, QMetaType.Type.Int))
    records, firsts = np.unique(located.records, return_index=True)
    point_of = dict(zip(records.tolist(), firsts.tolist(), strict=True))
    own = transform_points(located.coordinates, frame.working, frame.source)

    def features() -> Iterator[QgsFeature]:
        for record, original in enumerate(table.features()):
            feature, point = QgsFeature(fields), point_of.get(record)
            fold = None if point is None else int(folds[point])
            feature.setAttributes([*original.attributes(), fold])
            if table.has_geometry:
                feature.setGeometry(original.geometry())
            elif point is not None:
                feature.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(*own[point].tolist())))
            yield feature

    wkb_type = table.wkb_type if table.has_geometry else Qgis.WkbType.Point
    crs = table.crs if table.has_geometry and table.crs.isValid() else frame.source
    return VectorOutput(request, outputs).to_sink("OUTPUT", fields, wkb_type, crs, features())
