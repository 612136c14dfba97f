"""The one reader of vector layers and tables."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np
from osgeo import ogr
from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsRectangle,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime, QUrl, QUrlQuery

from ...engine.errors import InputError
from ...engine.runtime import limits
from ...engine.runtime.arrays import Floats
from ...engine.tables.column import ENCODING_REMEDY, UNDECODABLE, Column
from ...engine.tables.files import delimited
from ...engine.tables.names import find_field, folded
from ...engine.tables.numbers import looks_numeric
from ...engine.tables.table import CellTable
from ..framework.layers import source_file, table_name, vector_layer
from ..framework.request import Request, plain

_SPREADSHEETS = ("XLSX", "XLS", "ODS")
_SHAPES = (Qgis.GeometryType.Line, Qgis.GeometryType.Polygon)
_UNNAMED = re.compile(r"field_?\d+", re.IGNORECASE)
_ROWS_SEARCHED_FOR_A_HEADER = 30


class Table(CellTable):
    """A feature source as QGIS's own algorithms see it, checked for what it may have misread."""

    def __init__(
        self, request: Request, parameter: str, layer: QgsVectorLayer | None = None
    ) -> None:
        """`layer` is one of the parameter's layers, if it takes several."""
        self._request = request
        if layer is None:
            self._source, layer = (
                request.read("Source", parameter),
                vector_layer(request, parameter),
            )
        else:
            self._source = QgsProcessingFeatureSource(layer, request.context)
        if self._source is None:
            raise InputError(request.algorithm.invalidSourceError(request.parameters, parameter))
        self.name: str = self._source.sourceName()
        self.crs = self._source.sourceCrs()
        self.wkb_type = self._source.wkbType()
        self.fields: QgsFields = self._source.fields()
        self._header_id: int | None = None
        self._repeats: list[str] = []
        path = source_file(layer) if layer is not None else None
        if path and layer is not None and layer.name() in (path.stem, ""):
            self.name = path.name
        rows = int(self._source.featureCount())
        limits.refuse_above(limits.MAX_SAMPLES, rows, f"rows in '{self.name}'", "Use it in parts.")
        if path and layer is not None:
            is_sheet = layer.storageType() in _SPREADSHEETS
            is_text = layer.storageType() == "CSV" or layer.providerType() == "delimitedtext"
            if is_sheet:
                self._note_sheet(layer)
            if is_text:
                self._check_text_file(layer, path)
            if is_sheet or is_text:
                self._find_repeated_names(layer, path)
                self._recover_header(layer)
        super().__init__(self.name, self.fields.names())
        self.has_geometry = bool(self.wkb_type != Qgis.WkbType.NoGeometry)

    def extent(self) -> QgsRectangle:
        return self._source.sourceExtent()

    def read(self, indices: list[int], with_points: bool = False) -> tuple[list[Column], Floats]:
        if with_points and QgsWkbTypes.geometryType(self.wkb_type) in _SHAPES:
            raise InputError(
                f"'{self.name}' holds lines or polygons. Samples must be points, or have X and Y "
                "fields chosen. The Centroids algorithm makes points."
            )
        # Tuples of plain values are free of the garbage collector. One index gives no tuple.
        rows, points, pick = [], [], itemgetter(*indices, *indices[:1]) if indices else tuple
        for record, feature in enumerate(self.features(indices)):
            rows.append(pick(feature.attributes()))
            if with_points:
                points += [(*place, record) for place in _vertices(feature.geometry())]
        self.count = len(rows)
        columns = [self.column(i, [row[n] for row in rows]) for n, i in enumerate(indices)]
        return columns, np.array(points).reshape(-1, 4)

    def first_rows(self, count: int) -> list[list[object]]:
        return [list(map(_simple, row.attributes())) for row in islice(self.features(), count)]

    def has_elevations(self) -> bool:
        """Many programs write a Z of 0 for points that have none."""
        places = (place for row in self.features([]) for place in _vertices(row.geometry()))
        return QgsWkbTypes.hasZ(self.wkb_type) and any(abs(z) > 0 for _, _, z in places)

    def field_index(self, wanted: str) -> int:
        names, shown = self.names, self._source.fields().names()
        if self._header_id is not None and wanted in shown:  # as the dialog lists it
            return int(shown.index(wanted))
        try:
            return find_field(self.name, names + self._repeats, wanted)
        except InputError:
            self._refuse_title(lambda cell: folded(cell) == folded(wanted))
            for name in names:
                if UNDECODABLE in name and name[0] == wanted[:1]:
                    problem = f"In '{self.name}', the field name '{name}' {ENCODING_REMEDY}"
                    raise InputError(problem) from None
            raise

    def features(self, fields: list[int] | None = None) -> Iterator[QgsFeature]:
        wanted = QgsFeatureRequest()
        # QGIS picks fields by name in any case, and would give yttrium's Y for y.
        if fields is not None and len(set(map(str.lower, self.fields.names()))) == len(self.fields):
            wanted.setSubsetOfAttributes(fields)
        # An invalid polygon would abort the run. Those that matter are repaired.
        unchecked = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
        for feature in self._request.watching(self._source.getFeatures(wanted, unchecked)):
            if feature.id() != self._header_id:
                yield feature

    def column(self, index: int, cells: Sequence[object]) -> Column:
        """The cells of one field, in the order of `features`."""
        return super().column(
            index, [c if type(c) in (str, float, int) else _simple(c) for c in cells]
        )

    def _refuse_title(self, is_wanted: Callable[[str], bool]) -> None:
        """A name that is wanted, and stands in a row below the header, shows that to be a title."""
        rows = list(filter(None, map(_texts, islice(self.features(), _ROWS_SEARCHED_FOR_A_HEADER))))
        if any(is_wanted(cell) for row in rows for cell in row):
            title = [name for name in self.fields.names() if not _UNNAMED.fullmatch(name)]
            raise delimited.title_refusal(self.name, " ".join(title or rows[0])) from None

    def _note_sheet(self, layer: QgsVectorLayer) -> None:
        sheets = QgsProviderRegistry.instance().querySublayers(str(source_file(layer)))
        if len(sheets) > 1:
            self._request.note(
                f"'{self.name}' has {len(sheets)} sheets. Reading '{table_name(layer)}'."
            )

    def _check_text_file(self, layer: QgsVectorLayer, path: Path) -> None:
        options = QUrlQuery(QUrl(layer.source()) if layer.providerType() != "ogr" else QUrl())
        is_wide = options.queryItemValue("encoding").upper().startswith("UTF-16")
        layout = delimited.check_text_table(
            path,
            layer.dataProvider().fields().count(),
            int(options.queryItemValue("skipLines") or 0),
            "utf-16" if is_wide else "utf-8-sig",
        )
        if layout is None:
            return
        # OGR finds no fields below an empty first line, or below Excel's "sep=;".
        if layer.providerType() == "ogr" and (layout.has_hint or not self.fields.count()):
            delimiter = layout.delimiter.replace("\t", "\\t")
            query = f"delimiter={delimiter}&skipLines={layout.header_line - 1}&detectTypes=no"
            url = QUrl.fromLocalFile(str(path.absolute())).toEncoded().data().decode()
            layer = self._reopened = QgsVectorLayer(
                f"{url}?{query}&geomType=none", "", "delimitedtext"
            )
            self._source = QgsProcessingFeatureSource(layer, self._request.context)
            self.fields = layer.fields()
        if not layer.subsetString() and layer.featureCount() < len(layout.rows):
            raise InputError(
                f"'{path.name}' holds {len(layout.rows):,} rows, and QGIS reads only "
                f'{layer.featureCount():,}. Look for stray quotes ("), or for coordinates that '
                "don't match the layer's decimal separator."
            )

    def _recover_header(self, layer: QgsVectorLayer) -> None:
        """OGR takes the header for data if it follows an empty row, or looks like the next row."""
        if not all(_UNNAMED.fullmatch(name) for name in self.fields.names()):
            return
        rows = list(islice((f for f in layer.getFeatures() if _texts(f)), 2))
        if len(rows) < 2 or _count_numbers(rows[0]) >= _count_numbers(rows[1]):
            return
        self._header_id, fields = rows[0].id(), QgsFields()
        for field, cell in zip(map(QgsField, self.fields), rows[0].attributes(), strict=True):
            field.setName(str(plain(cell) or field.name()))
            if not fields.append(field):
                raise InputError(f"'{self.name}' has 2 fields called '{cell}'. Rename one.")
        self.fields = fields

    def _find_repeated_names(self, layer: QgsVectorLayer, path: Path) -> None:
        """QGIS calls a second Cu "Cu_1", and then may read the first as empty."""
        names = self.fields.names()
        if layer.providerType() == "ogr" and any(f"{name}_1" in names for name in names):
            dataset = ogr.Open(str(path))
            stored = [field.name for field in dataset.GetLayer(table_name(layer)).schema]
            self._repeats = list((Counter(stored) - Counter(set(stored))).elements())


def _vertices(geometry: QgsGeometry) -> list[tuple[float, float, float]]:
    if geometry.isEmpty() or geometry.type() != Qgis.GeometryType.Point:
        return []
    points = geometry.vertices() if geometry.isMultipart() else [geometry.constGet()]
    return [(point.x(), point.y(), point.z()) for point in points]


def _texts(feature: QgsFeature) -> list[str]:
    return [str(cell) for cell in map(plain, feature.attributes()) if cell not in (None, "")]


def _count_numbers(feature: QgsFeature) -> int:
    return sum(bool(looks_numeric(text)) for text in _texts(feature))


def _simple(cell: object) -> object:
    if isinstance(cell, (QDate, QDateTime, QTime)):
        return cell.toString(Qt.DateFormat.ISODate)
    cell = plain(cell)
    return cell if cell is None or isinstance(cell, (int, float)) else str(cell)
