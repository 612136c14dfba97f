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
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)
from qgis.core import QgsProcessingParameterDefinition as Definition

from ...engine.runtime import limits
from ...engine.tables.assays import NEGATIVE_RULES
from .choices import choice


def explained(definition: Definition, tip: str) -> Definition:
    definition.setHelp(tip)
    return definition


HOLDS_BLOCKS, HOLDS_SOLIDS = "orefield_holds_blocks", "orefield_holds_solids"
# The endings of an output that the engine writes itself.
OWN_ENDINGS = "orefield_endings"
SOLID_ENDINGS, BLOCK_ENDINGS = (".dxf", ".obj"), (".csv", ".parquet", ".omf")
LENGTH_UNITS = {"auto": "The CRS's unit", "metres": "Metres", "feet": "Feet"}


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


def text(name: str, title: str, lines: bool = False) -> Definition:
    return QgsProcessingParameterString(name, title, multiLine=lines, optional=True)


def field(
    name: str, title: str, of: str = "INPUT", optional: bool = True, several: bool = False
) -> Definition:
    """Of any type, as QGIS reads every column of a CSV file as text."""
    return QgsProcessingParameterField(
        name, title, parentLayerParameterName=of, allowMultiple=several, optional=optional
    )


def polygons(name: str, title: str) -> Definition:
    kinds = [Qgis.ProcessingSourceType.VectorPolygon]
    return QgsProcessingParameterFeatureSource(name, title, kinds, optional=True)


def coordinates(of: str = "INPUT") -> list[Definition]:
    return [
        advanced(field("X_FIELD", "X field", of), "Easting or longitude. Found by name if empty."),
        advanced(field("Y_FIELD", "Y field", of), "Northing or latitude. Found by name if empty."),
        advanced(
            QgsProcessingParameterCrs("CRS", "CRS of the coordinates", optional=True),
            "For coordinate columns, or for points that have no CRS of their own.",
        ),
    ]


def elevation_field(of: str = "INPUT") -> Definition:
    tip = "The elevation. If empty, the points' own Z, or else found by name."
    return advanced(field("Z_FIELD", "Z field", of), tip)


def locations(title: str = "Samples", optional: bool = False) -> list[Definition]:
    kinds = [Qgis.ProcessingSourceType.Vector]
    layer = QgsProcessingParameterFeatureSource("INPUT", title, kinds, optional=optional)
    tip = "Points, or a table (CSV, Excel) with coordinate columns."
    return [explained(layer, tip), *coordinates()]


def negatives() -> Definition:
    return advanced(
        choice("NEGATIVES", "Negative values are", NEGATIVE_RULES),
        "By default a few repeated negative values are detection limits, and a spread of them is "
        "data.",
    )


def samples(title: str = "Samples", optional: bool = False) -> list[Definition]:
    layer, *places = locations(title, optional)
    return [
        layer,
        explained(
            field("FIELD", "Field", optional=optional),
            "The assays. Detection limits, decimal commas and codes such as n.d. are understood.",
        ),
        *places,
        negatives(),
    ]


def elements(places: bool = True, with_field: bool = False) -> list[Definition]:
    layer, one, *rest = samples(optional=False)
    tip = "By default, every field that is named like an element."
    many = explained(field("FIELDS", "Elements", several=True), tip)
    one = explained(field("FIELD", "Field"), "The one to look at closely.")
    return [layer, *[one] * with_field, many, *(rest if places else rest[-1:])]


def code_groups() -> Definition:
    groups = QgsProcessingParameterFeatureSource(
        "GROUPS", "Groups of logged codes", [Qgis.ProcessingSourceType.Vector], optional=True
    )
    return explained(groups, "A table with a column of codes, and one of the domain of each.")


def composites(*after_the_grade: Definition, needs_grade: bool = True) -> list[Definition]:
    layer, grade, *places = samples("Composites")
    if not needs_grade:
        tip = "A grade, if a cut-off on it is to part ore from waste."
        grade = explained(field("FIELD", "Field"), tip)
    return [
        explained(
            layer,
            "3D points, or a table with X, Y and Z columns, from six or more holes. A length "
            "field, or a from and a to, weights them.",
        ),
        grade,
        *after_the_grade,
        explained(
            field("DOMAIN_FIELDS", "Domain fields", several=True),
            "Logged classes that may control the grade, such as alteration or weathering. "
            "With none, a grade shell parts any plain ore from its waste.",
        ),
        code_groups(),
        advanced(field("HOLE_FIELD", "Hole field"), "The hole ids. Found by name if empty."),
        *places[:2],
        elevation_field(),
        *places[2:],
    ]


def grade_fitting() -> list[Definition]:
    objectives = ("Balanced accuracy", "Macro F1", "Weighted F1", "Kappa")
    return [
        explained(
            optional_number("CAP", "Cap grades at"),
            "Higher composites are cut to this. The log says how much metal that removes. Errors "
            "are still of uncapped grades.",
        ),
        advanced(
            choice(
                "OBJECTIVE", "Tune the domains for", {name.lower(): name for name in objectives}
            ),
            "As published only. The first two count rare classes as much as common ones.",
        ),
        protocol("forests on x, y, z and the likeliest domains, tested on a fifth of the holes."),
        seed(),
    ]


def length_unit(tip: str) -> Definition:
    return explained(choice("LENGTH_UNIT", "Unit of length", LENGTH_UNITS), tip)


def raster_layer(name: str, title: str) -> Definition:
    return QgsProcessingParameterRasterLayer(name, title, optional=name != "INPUT")


def block_model() -> Definition:
    definition = raster_layer("INPUT", "Block model")
    definition.setMetadata({HOLDS_BLOCKS: True})
    return explained(definition, "An output of Grade model, or the path of a CSV file of blocks.")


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
    tip = (
        "In the CRS's unit, or in metres for longitude and latitude. By default it follows the "
        "finest covariate or gives about 250,000 cells, and is at most a quarter of the sample "
        "spacing, up to about 4 million cells."
    )
    return [extent, explained(size, tip), mask]


def covariates(classes_advanced: bool = False) -> list[Definition]:
    def rasters(name: str, title: str) -> Definition:
        kind = Qgis.ProcessingSourceType.Raster
        return QgsProcessingParameterMultipleLayers(name, title, kind, optional=True)

    of_classes = advanced if classes_advanced else explained
    return [
        explained(
            rasters("COVARIATES", "Covariate rasters"),
            "Measurements such as magnetics, gravity or elevation. Every band is used.",
        ),
        of_classes(
            rasters("CATEGORICAL_COVARIATES", "Class rasters"),
            "Rasters whose values are codes, such as soil type or land use.",
        ),
        of_classes(polygons("LITHOLOGY", "Lithology"), "A geological map, as polygons."),
        of_classes(
            field("LITHOLOGY_FIELD", "Lithology field", of="LITHOLOGY"),
            "The field that names the rock. Found by name if empty.",
        ),
    ]


def variogram_scale(can_choose: bool = False) -> list[Definition]:
    """What a variogram is of. `variogram` and `kriging` must agree on these."""
    first = {"auto": "Automatic"} if can_choose else {"none": "None"}
    transforms = first | {"log": "Logarithm", "normal score": "Normal scores"}
    transforms |= {"square root": "Square root", "none": "None"}
    automatic = " Automatic takes the one that predicts best, or none with a given variogram."
    drifts = {"none": "None (ordinary kriging)", "linear": "Linear (universal kriging)"}
    return [
        explained(
            choice("TRANSFORM", "Transform", transforms),
            "Tames skewed assays. The variogram is of the transformed values, and maps are means "
            f"in the original unit.{automatic * can_choose}",
        ),
        explained(
            choice("DRIFT", "Drift", drifts),
            "Linear suits values that rise steadily across the area. The variogram is then of "
            "what that plane leaves.",
        ),
    ]


def bounds(by_default: bool) -> list[Definition]:
    return [
        raster("LOWER", "Lower bound (90%)", "1 sample in 20 falls below it.", by_default),
        raster("UPPER", "Upper bound (90%)", "1 sample in 20 falls above it.", by_default),
    ]


def protocol(
    as_published: str = "its full grids, libraries and K-means folds. It is many times slower.",
) -> Definition:
    return advanced(
        choice("PROTOCOL", "Protocol", {"recommended": "Recommended", "published": "As published"}),
        f"As published follows the paper: {as_published}",
    )


def patch_cell_size() -> Definition:
    return advanced(
        optional_number("PATCH_CELL_SIZE", "Cell size of patches", least=0),
        "U-Net and STN see 9 by 9 cells round each place. By default, the finest raster's cells.",
    )


def folds() -> Definition:
    return whole_number("FOLDS", "Number of folds", 10, 2, limits.MAX_FOLDS)


def repeats(tip: str) -> Definition:
    return advanced(whole_number("REPEATS", "Repeats", 1, 1, limits.MAX_REPEATS), tip)


def seed() -> Definition:
    number = whole_number("SEED", "Random seed", 0, 0, 2**31 - 1)
    return advanced(number, "The same inputs and seed give the same result.")


def raster(name: str, title: str, tip: str, by_default: bool = False) -> Definition:
    """Only OUTPUT is required."""
    definition = QgsProcessingParameterRasterDestination(
        name, title, optional=name != "OUTPUT", createByDefault=by_default or name == "OUTPUT"
    )
    return explained(definition, tip)


def table(
    name: str,
    title: str,
    tip: str,
    required: bool = False,
    by_default: bool = False,
    kind: str = "Vector",
    own_endings: tuple[str, ...] = (),
) -> Definition:
    holds = getattr(Qgis.ProcessingSourceType, kind)
    definition = QgsProcessingParameterFeatureSink(
        name, title, holds, None, not required, required or by_default
    )
    definition.setMetadata({OWN_ENDINGS: list(own_endings)})
    return explained(definition, tip)


def report(required: bool = False) -> Definition:
    definition = QgsProcessingParameterFileDestination(
        "REPORT", "Report", "HTML files (*.html)", optional=not required
    )
    return explained(definition, "One HTML file, with its figures inside.")
