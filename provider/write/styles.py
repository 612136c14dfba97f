"""How results look when they load."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsDoubleRange,
    QgsExpression,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsGraduatedSymbolRenderer,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsPalettedRasterRenderer,
    QgsPalLayerSettings,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterShader,
    QgsRendererCategory,
    QgsRendererRange,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ...engine.report.colour_levels import DOT_COLOURS, DOT_SIZES, colour_levels, robust_range
from ...engine.resources.class_rules import CLASS_COLOURS, CLASSES
from ...engine.runtime.arrays import Floats
from ...engine.samples import PERCENTILES

# Spelled out, as a user can delete or change the ramps in QGIS's own library.
_VIRIDIS = "#440154 #472d7b #3b528b #2c728e #21918c #28ae80 #5ec962 #addc30 #fde725"
_MAGMA = "#000004 #1d1147 #51127c #832681 #b73779 #e75263 #fc8961 #fec488 #fcfdbf"
_BLUE_TO_RED = "#2166ac #67a9cf #d1e5f0 #f7f7f7 #fddbc7 #ef8a62 #b2182b"
_YELLOW_TO_RED = "#ffffcc #fed976 #fd8d3c #e31a1c #800026"


class Style(Protocol):
    def apply(self, layer: QgsMapLayer) -> None: ...


@dataclass(frozen=True)
class Ramp:
    """There is a level for each of the colours."""

    colours: str
    levels: tuple[float, ...]

    @classmethod
    def of(cls, colours: str, values: Floats) -> Ramp:
        return cls(colours, tuple(colour_levels(values, len(colours.split())).tolist()))

    @classmethod
    def between(cls, colours: str, low: float, high: float) -> Ramp:
        return cls(colours, tuple(np.linspace(low, high, len(colours.split())).tolist()))

    def apply(self, layer: QgsMapLayer) -> None:
        colours = [QColor(name) for name in self.colours.split()]
        low, high = self.levels[0], self.levels[-1]
        places = [(level - low) / (high - low) for level in self.levels]
        stops = [QgsGradientStop(*stop) for stop in zip(places[1:-1], colours[1:-1], strict=True)]
        gradient = QgsGradientColorRamp(colours[0], colours[-1], False, stops)
        function = QgsColorRampShader(low, high, gradient)
        function.setColorRampItemList(
            [
                QgsColorRampShader.ColorRampItem(v, c, f"{v:.4g}")
                for v, c in zip(self.levels, colours, strict=True)
            ]
        )
        legend = QgsColorRampLegendNodeSettings()
        legend.setMinimumLabel(f"{low:.4g}")
        legend.setMaximumLabel(f"{high:.4g}")
        # A bar is drawn to an even scale, which would squeeze most of the colours into its foot.
        legend.setUseContinuousLegend(bool(np.allclose(np.diff(places), places[1])))
        function.setLegendSettings(legend)
        shader = QgsRasterShader(low, high)
        shader.setRasterShaderFunction(function)
        renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
        renderer.setClassificationMin(low)
        renderer.setClassificationMax(high)
        layer.setRenderer(renderer)


class InsideOrOutside:
    """Veils what is outside, and leaves the map below to show through elsewhere."""

    def apply(self, layer: QgsMapLayer) -> None:
        classes = [
            QgsPalettedRasterRenderer.Class(0, QColor(110, 110, 110, 190), "Outside"),
            QgsPalettedRasterRenderer.Class(1, QColor(255, 255, 255, 0), "Inside"),
        ]
        layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))


@dataclass(frozen=True)
class Classes:
    """A raster whose values count from 1."""

    names: tuple[str, ...]
    colours: tuple[str, ...] = ()

    def apply(self, layer: QgsMapLayer) -> None:
        colours = list(map(QColor, self.colours)) or map(_class_colour, range(len(self.names)))
        classes = [
            QgsPalettedRasterRenderer.Class(number, colour, name)
            for number, (colour, name) in enumerate(zip(colours, self.names, strict=True), 1)
        ]
        layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))


@dataclass(frozen=True)
class Benched:
    """The elevation slider picks the band. Without it, `band` shows."""

    style: Style
    levels: tuple[float, ...]
    band: int

    def apply(self, layer: QgsMapLayer) -> None:
        self.style.apply(layer)
        renderer = layer.renderer().clone()  # setting it anew brings the legend up to date
        renderer.setInputBand(self.band)
        layer.setRenderer(renderer)
        edges = enumerate(zip(self.levels[1:], self.levels, strict=False), 1)
        elevation = layer.elevationProperties()
        elevation.setEnabled(True)
        elevation.setMode(Qgis.RasterElevationMode.FixedRangePerBand)
        elevation.setFixedRangePerBand({n: QgsDoubleRange(*z, True, n == 1) for n, z in edges})


@dataclass(frozen=True)
class Categories:
    field: str
    values: tuple[object, ...]

    def apply(self, layer: QgsMapLayer) -> None:
        if not layer.isSpatial():
            return
        categories = []
        for index, value in enumerate(self.values):
            symbol = QgsSymbol.defaultSymbol(layer.geometryType())
            symbol.setColor(_class_colour(index))
            categories.append(QgsRendererCategory(value, symbol, str(value)))
        layer.setRenderer(QgsCategorizedSymbolRenderer(self.field, categories))


@dataclass(frozen=True)
class Graded:
    """Features in classes of equal count, with the highest drawn on top."""

    field: str
    breaks: tuple[float, ...]

    @classmethod
    def of(cls, field: str, values: Floats) -> Graded:
        known = values[~np.isnan(values)]
        shares = np.linspace(0, 1, len(_VIRIDIS.split()) + 1)
        return cls(field, tuple(np.unique(np.quantile(known, shares))) if len(known) else ())

    def apply(self, layer: QgsMapLayer) -> None:
        if not layer.isSpatial() or len(self.breaks) < 2:
            return
        ranges: list[QgsRendererRange] = []
        colours = _VIRIDIS.split()[1 - len(self.breaks) :]
        for low, high, colour in zip(self.breaks, self.breaks[1:], colours, strict=False):
            symbol = QgsSymbol.defaultSymbol(layer.geometryType())
            symbol.setColor(QColor(colour))
            symbol.symbolLayer(0).setStrokeColor(QColor(colour).darker(130))
            symbol.symbolLayer(0).setRenderingPass(len(ranges))
            ranges.append(QgsRendererRange(low, high, symbol, f"{low:.3g} to {high:.3g}"))
        renderer = QgsGraduatedSymbolRenderer(self.field, ranges)
        renderer.setUsingSymbolLevels(True)
        layer.setRenderer(renderer)


@dataclass(frozen=True)
class Dots:
    """A geochemist's dot map: classes at percentiles, with the highest largest and on top."""

    field: str
    breaks: tuple[float, ...]

    @classmethod
    def of(cls, field: str, values: Floats) -> Dots:
        known = values[~np.isnan(values)]
        return cls(field, tuple(np.percentile(known, [0, *PERCENTILES, 100])) if len(known) else ())

    def apply(self, layer: QgsMapLayer) -> None:
        if layer.geometryType() != Qgis.GeometryType.Point:
            return
        ranges: list[QgsRendererRange] = []
        classes = zip(
            self.breaks, self.breaks[1:], DOT_COLOURS, DOT_SIZES, (*PERCENTILES, 100), strict=False
        )
        for low, high, colour, size, percentile in classes:
            if high > low or not ranges:
                look = {"color": colour, "size": str(size), "outline_style": "no"}
                symbol = QgsMarkerSymbol.createSimple(look)
                symbol.symbolLayer(0).setRenderingPass(len(ranges))
                label = f"{low:.3g} to {high:.3g} (up to {percentile}%)"
                ranges.append(QgsRendererRange(low, high, symbol, label))
        renderer = QgsGraduatedSymbolRenderer(self.field, ranges)
        renderer.setUsingSymbolLevels(True)
        layer.setRenderer(renderer)


@dataclass(frozen=True)
class Plain:
    colour: str

    def apply(self, layer: QgsMapLayer) -> None:
        if layer.isSpatial():
            symbol = QgsSymbol.defaultSymbol(layer.geometryType())
            symbol.setColor(QColor(self.colour))
            layer.setRenderer(QgsSingleSymbolRenderer(symbol))


@dataclass(frozen=True)
class Outlined:
    """Polygons that leave the map showing, or sites, labelled with a field."""

    field: str

    def apply(self, layer: QgsMapLayer) -> None:
        if not layer.isSpatial():
            return
        outline = {"style": "no", "outline_color": "#111111", "outline_width": "0.4"}
        symbol = QgsFillSymbol.createSimple(outline)
        if layer.geometryType() == Qgis.GeometryType.Point:
            symbol = QgsMarkerSymbol.createSimple(
                {"name": "triangle", "color": "#00c8ff", "size": "3"}
            )
        layer.setRenderer(QgsSingleSymbolRenderer(symbol))
        labels, text = QgsPalLayerSettings(), QgsTextFormat()
        text.buffer().setEnabled(True)
        labels.fieldName = self.field
        labels.setFormat(text)
        layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
        layer.setLabelsEnabled(True)


@dataclass(frozen=True)
class InThreeDimensions:
    """Solids in their classes' colours, on the map and at their own heights in a 3D view."""

    categories: Categories

    def apply(self, layer: QgsMapLayer) -> None:
        from qgis import _3d

        self.categories.apply(layer)
        layer.setOpacity(0.5)
        layer.elevationProperties().setClamping(Qgis.AltitudeClamping.Absolute)
        rules = _3d.QgsRuleBased3DRenderer.Rule(None)
        for index, name in enumerate(self.categories.values):
            symbol, material = _3d.QgsPolygon3DSymbol(), _3d.QgsPhongMaterialSettings()
            material.setDiffuse(_class_colour(index))
            symbol.setMaterialSettings(material)
            symbol.setAltitudeClamping(Qgis.AltitudeClamping.Absolute)
            is_own = QgsExpression.createFieldEqualityExpression(self.categories.field, name)
            rules.appendChild(_3d.QgsRuleBased3DRenderer.Rule(symbol, is_own, str(name)))
        layer.setRenderer3D(_3d.QgsRuleBased3DRenderer(rules))


def _class_colour(index: int) -> QColor:
    return QColor.fromHsv(index * 137 % 360, 130, 235)


def raster_style(kind: str, values: Floats, class_names: tuple[str, ...] = ()) -> Style:
    """`values` are a sample of the map."""
    low, high = robust_range(values)
    reach = max(-low, high) or 1.0
    styles: dict[str, Style] = {
        "grade": Ramp.of(_VIRIDIS, values),
        "error": Ramp.of(_MAGMA, values),
        "residual": Ramp.between(_BLUE_TO_RED, -reach, reach),
        "probability": Ramp.between(_YELLOW_TO_RED, 0.0, 1.0),
        "rank": Ramp(_YELLOW_TO_RED, (0.0, 0.6, 0.85, 0.95, 1.0)),
        "inside": InsideOrOutside(),
        "classes": Classes(class_names),
        "confidence": Classes(CLASSES, tuple(CLASS_COLOURS)),
    }
    return styles[kind]


class Styler(QgsProcessingLayerPostProcessorInterface):
    """Processing ignores a .qml beside a result, so the style is applied once it has loaded."""

    # QGIS holds only the C++ half. Without this, Python would collect the other.
    _waiting: list[Styler] = []

    def __init__(self, style: Style, is_off: bool, is_on_top: bool) -> None:
        super().__init__()
        self._style, self._is_off, self._is_on_top = style, is_off, is_on_top
        self._waiting.append(self)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._style.apply(layer)
        layer.triggerRepaint()
        if context.project() and (node := context.project().layerTreeRoot().findLayer(layer)):
            node.setItemVisibilityChecked(not self._is_off)
            if self._is_on_top:
                node.parent().insertChildNode(0, node.clone())
                node.parent().removeChildNode(node)
        if self in self._waiting:
            self._waiting.remove(self)
