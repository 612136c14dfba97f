"""The parameters that algorithms share, each declared once."""

from __future__ import annotations

from qgis.core import (
    Qgis,
    QgsProcessingParameterCrs,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
)
from qgis.core import QgsProcessingParameterDefinition as Definition

from ..engine import limits
from ..engine.inputs.assays import NEGATIVE_RULES
from .choices import choice


def explained(definition: Definition, tip: str) -> Definition:
    definition.setHelp(tip)
    return definition


def advanced(definition: Definition, tip: str) -> Definition:
    definition.setFlags(definition.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return explained(definition, tip)


def whole_number(name: str, title: str, default: int | None, least: int, most: int) -> Definition:
    kind = Qgis.ProcessingNumberParameterType.Integer
    return QgsProcessingParameterNumber(name, title, kind, default, default is None, least, most)


def optional_number(name: str, title: str, least: float | None = None) -> Definition:
    kind = Qgis.ProcessingNumberParameterType.Double
    definition = QgsProcessingParameterNumber(name, title, kind, optional=True)
    if least is not None:
        definition.setMinimum(least)
    return definition


def field(name: str, title: str, of: str = "INPUT", optional: bool = True) -> Definition:
    """Of any type, as QGIS reads every column of a CSV file as text."""
    return QgsProcessingParameterField(name, title, parentLayerParameterName=of, optional=optional)


def polygons(name: str, title: str) -> Definition:
    kinds = [Qgis.ProcessingSourceType.VectorPolygon]
    return QgsProcessingParameterFeatureSource(name, title, kinds, optional=True)


def locations() -> list[Definition]:
    layer = QgsProcessingParameterFeatureSource(
        "INPUT", "Samples", [Qgis.ProcessingSourceType.Vector]
    )
    return [
        explained(layer, "Points, or a table (CSV, Excel) with coordinate columns."),
        advanced(field("X_FIELD", "X field"), "Easting or longitude. Found by name if empty."),
        advanced(field("Y_FIELD", "Y field"), "Northing or latitude. Found by name if empty."),
        advanced(
            QgsProcessingParameterCrs("CRS", "CRS of the coordinates", optional=True),
            "For coordinate columns, or for points that have no CRS of their own.",
        ),
    ]


def samples() -> list[Definition]:
    layer, *coordinates = locations()
    return [
        layer,
        explained(
            field("FIELD", "Field", optional=False),
            "The assays. Text such as <0.5, >10000, 1,25 and n.d. is understood.",
        ),
        *coordinates,
        advanced(
            choice("NEGATIVES", "Negative values are", NEGATIVE_RULES),
            "By default a few repeated negative values are detection limits, and a spread of "
            "them is data.",
        ),
    ]


def mapped_area() -> list[Definition]:
    return [
        explained(
            QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
            "Cells start at its top-left corner. By default, the mask's or the samples' extent.",
        ),
        explained(polygons("MASK", "Mask"), "Only cells with their centre inside it are mapped."),
    ]


def grid() -> list[Definition]:
    extent, mask = mapped_area()
    size = optional_number("CELL_SIZE", "Cell size", least=0)
    tip = "In the CRS's unit, or in metres for longitude and latitude. Chosen if not set."
    return [extent, explained(size, tip), mask]


def covariates() -> list[Definition]:
    def rasters(name: str, title: str) -> Definition:
        kind = Qgis.ProcessingSourceType.Raster
        return QgsProcessingParameterMultipleLayers(name, title, kind, optional=True)

    return [
        explained(
            rasters("COVARIATES", "Covariate rasters"),
            "Measurements such as magnetics, gravity or elevation. Every band is used.",
        ),
        explained(
            rasters("CATEGORICAL_COVARIATES", "Class rasters"),
            "Rasters whose values are codes, such as soil type or land use.",
        ),
        explained(polygons("LITHOLOGY", "Lithology"), "A geological map, as polygons."),
        explained(
            field("LITHOLOGY_FIELD", "Lithology field", of="LITHOLOGY"),
            "The field that names the rock. Found by name if empty.",
        ),
    ]


def variogram_scale() -> list[Definition]:
    """What a variogram is of. `variogram` and `kriging` must agree on these."""
    transforms = {"none": "None", "log": "Logarithm", "normal score": "Normal scores"}
    drifts = {"none": "None (ordinary kriging)", "linear": "Linear (universal kriging)"}
    return [
        explained(
            choice("TRANSFORM", "Transform", transforms),
            "Tames skewed assays. The variogram is of the transformed values, and maps are means "
            "in the original unit.",
        ),
        explained(
            choice("DRIFT", "Drift", drifts),
            "Linear suits values that rise steadily across the area. The variogram is then of "
            "what that plane leaves.",
        ),
    ]


def protocol() -> Definition:
    return advanced(
        choice("PROTOCOL", "Protocol", {"recommended": "Recommended", "published": "As published"}),
        "As published follows the paper: its full grids, libraries and K-means folds. It is many "
        "times slower.",
    )


def patch_cell_size() -> Definition:
    return advanced(
        optional_number("PATCH_CELL_SIZE", "Cell size of patches", least=0),
        "U-Net and STN see 9 by 9 cells round each place. By default, the finest raster's cells.",
    )


def folds() -> Definition:
    return whole_number("FOLDS", "Number of folds", 10, 2, limits.MAX_FOLDS)


def seed() -> Definition:
    number = whole_number("SEED", "Random seed", 0, 0, 2**31 - 1)
    return advanced(number, "The same inputs and seed give the same result.")


def raster(name: str, title: str, tip: str, by_default: bool = False) -> Definition:
    """Only OUTPUT is required."""
    definition = QgsProcessingParameterRasterDestination(
        name, title, optional=name != "OUTPUT", createByDefault=by_default or name == "OUTPUT"
    )
    return explained(definition, tip)


def table(name: str, title: str, tip: str, required: bool = False) -> Definition:
    kind = Qgis.ProcessingSourceType.Vector
    return explained(
        QgsProcessingParameterFeatureSink(name, title, kind, None, not required, required), tip
    )


def report(required: bool = False) -> Definition:
    definition = QgsProcessingParameterFileDestination(
        "REPORT", "Report", "HTML files (*.html)", optional=not required
    )
    return explained(definition, "One HTML file, with its figures inside.")
