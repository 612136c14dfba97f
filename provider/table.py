"""The one reader of vector layers and tables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsProviderRegistry,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime, QUrl, QUrlQuery

from ..engine.errors import InputError
from ..engine.inputs import delimited
from ..engine.inputs.column import Column
from ..engine.inputs.names import find_field, folded
from .layers import source_file, source_parts, vector_layer
from .request import Request, plain

_SPREADSHEETS = ("XLSX", "XLS", "ODS")
_UNNAMED = re.compile(r"field_?\d+", re.IGNORECASE)
_ROWS_SEARCHED_FOR_A_HEADER = 30
_ROWS_BETWEEN_CANCEL_CHECKS = 5000
_UNDECODABLE = "\ufffd"
_ENCODING_REMEDY = (
    "has letters that were read in the wrong encoding. Set the layer's encoding (Layer "
    "Properties, Source; often windows-1252), or save the file as UTF-8."
)


class Table:
    """A feature source as QGIS's own algorithms see it, checked for what it may have misread."""

    def __init__(self, request: Request, parameter: str) -> None:
        self._request = request
        self._source = request.read("Source", parameter)
        if self._source is None:
            raise InputError(request.algorithm.invalidSourceError(request.parameters, parameter))
        layer = vector_layer(request, parameter)
        self.name: str = self._source.sourceName()
        self.crs = self._source.sourceCrs()
        self.wkb_type = self._source.wkbType()
        self.fields: QgsFields = self._source.fields()
        self._header_id: int | None = None
        if layer is not None and (path := source_file(layer)):
            self.name = path.name if layer.name() in (path.stem, "") else layer.name()
            if layer.storageType() in _SPREADSHEETS:
                self._check_sheet(layer)
            elif layer.storageType() == "CSV" or layer.providerType() == "delimitedtext":
                self._check_text_file(layer)

    @property
    def has_geometry(self) -> bool:
        return bool(self.wkb_type != Qgis.WkbType.NoGeometry)

    def __len__(self) -> int:
        return max(int(self._source.featureCount()), 0)

    def field_index(self, wanted: str) -> int:
        names = self.fields.names()
        try:
            return find_field(self.name, names, wanted)
        except InputError:
            for feature in islice(self.features(), _ROWS_SEARCHED_FOR_A_HEADER):
                if folded(wanted) in (folded(str(cell)) for cell in feature.attributes()):
                    title = " ".join(name for name in names if not _UNNAMED.fullmatch(name))
                    raise delimited.title_refusal(self.name, title) from None
            for name in names:
                if _UNDECODABLE in name and name[0] == wanted[:1]:
                    problem = f"In '{self.name}', the field name '{name}' {_ENCODING_REMEDY}"
                    raise InputError(problem) from None
            raise

    def features(self, fields: list[int] | None = None) -> Iterator[QgsFeature]:
        wanted = QgsFeatureRequest()
        if fields is not None:
            wanted.setSubsetOfAttributes(fields)
        # An invalid polygon would abort the run. Those that matter are repaired.
        unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
        for row, feature in enumerate(self._source.getFeatures(wanted, unchecked)):
            if row % _ROWS_BETWEEN_CANCEL_CHECKS == 0:
                self._request.stop_if_cancelled()
            if feature.id() != self._header_id:
                yield feature

    def column(self, index: int, cells: list[object]) -> Column:
        """The cells of one field, in the order of `features`."""
        cells = [cell if type(cell) in (str, float, int) else _simple(cell) for cell in cells]
        column = Column(self.name, self.fields[index].name(), cells, range(1, len(cells) + 1))
        for row, cell in enumerate(cells):
            if isinstance(cell, str) and _UNDECODABLE in cell:
                raise column.refusal(row, _ENCODING_REMEDY)
        return column

    def _check_sheet(self, layer: QgsVectorLayer) -> None:
        parts = source_parts(layer)
        sheets = QgsProviderRegistry.instance().querySublayers(str(parts["path"]))
        if len(sheets) > 1:
            sheet = parts.get("layerName") or sheets[int(str(parts.get("layerId") or 0))].name()
            self._request.note(f"'{self.name}' has {len(sheets)} sheets. Reading '{sheet}'.")
        if not all(_UNNAMED.fullmatch(name) for name in self.fields.names()):
            return
        # OGR takes the header for data when the row below it is all text too.
        for header in islice(layer.getFeatures(), 1):
            fields, self._header_id = QgsFields(), header.id()
            for field, cell in zip(self.fields, header.attributes()):
                renamed = QgsField(field)
                renamed.setName(str(plain(cell) or field.name()))
                if not fields.append(renamed):
                    raise InputError(f"'{self.name}' has two fields called '{cell}'. Rename one.")
            self.fields = fields

    def _check_text_file(self, layer: QgsVectorLayer) -> None:
        options = QUrlQuery(QUrl(layer.source()) if layer.providerType() != "ogr" else QUrl())
        is_wide = options.queryItemValue("encoding").upper().startswith("UTF-16")
        path = source_file(layer)
        assert path
        records = delimited.count_records(
            path,
            layer.dataProvider().fields().count(),
            int(options.queryItemValue("skipLines") or 0),
            "utf-16" if is_wide else "utf-8-sig",
        )
        if records and not layer.subsetString() and layer.featureCount() < records:
            raise InputError(
                f"'{path.name}' holds {records:,} rows, and QGIS reads only "
                f'{layer.featureCount():,}. Look for stray quotes ("), or for coordinates that '
                "don't match the layer's decimal separator."
            )


def _simple(cell: object) -> object:
    if isinstance(cell, (QDate, QDateTime, QTime)):
        return cell.toString(Qt.DateFormat.ISODate)
    return plain(cell)
