"""The parameters that the algorithms of block models share."""

from qgis.core import (
    Qgis,
    QgsProcessingParameterExtent,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
)
from qgis.core import QgsProcessingParameterDefinition as Definition

from ...engine.grades.estimation import METHODS, Estimation
from ...engine.runtime import limits
from ...engine.tables.units import HEAVIEST, LIGHTEST, USUAL_DENSITY
from .choices import choice
from .parameters import (
    HOLDS_SOLIDS,
    advanced,
    explained,
    length_unit,
    optional_number,
    raster_layer,
    text,
    whole_number,
)


def block_area() -> list[Definition]:
    return [
        explained(
            optional_number("BLOCK_SIZE", "Block size (10 m if not set)", least=0),
            "In plan, in the CRS's unit. The default grows past 100 million blocks.",
        ),
        explained(
            optional_number("BENCH_HEIGHT", "Bench height", least=0),
            "The block size, if not set.",
        ),
        explained(
            raster_layer("TOPOGRAPHY", "Topography"),
            "Blocks with their centre above it are left out. Without it, a surface through "
            "the tops of the holes serves.",
        ),
        explained(
            QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
            "Blocks start at its top-left corner. By default, it goes round the holes.",
        ),
        advanced(
            optional_number("ROTATION", "Rotation"),
            "Clockwise, in degrees: the azimuth of the model's north.",
        ),
        advanced(optional_number("TOP", "Top of the model"), "By default, the highest ground."),
        advanced(
            optional_number("BOTTOM", "Bottom of the model"),
            "By default, the deepest composite.",
        ),
        advanced(
            optional_number("MAX_DISTANCE", "Greatest distance from a hole", least=0),
            "Farther blocks aren't estimated. By default, a little under the spacing of the "
            "holes, and more where they are wider apart.",
        ),
        length_unit("Tonnes need it if the composites have no CRS."),
    ]


def solids(title: str, tip: str) -> Definition:
    kind = Qgis.ProcessingSourceType.VectorAnyGeometry
    definition = QgsProcessingParameterMultipleLayers("SOLIDS", title, kind, optional=True)
    definition.setMetadata({HOLDS_SOLIDS: True})
    return explained(definition, f"Closed solids, as 3D layers or as DXF or OBJ files. {tip}")


def estimation() -> list[Definition]:
    def count(name: str, title: str, default: int, tip: str) -> Definition:
        return advanced(whole_number(name, title, default, 1, limits.MAX_NEIGHBOURS), tip)

    usual = Estimation()
    return [
        explained(
            choice("METHOD", "Method", METHODS),
            "Automatic takes its tonnes from realisations. The others are check estimates, whose "
            "tonnes are sums of their own blocks.",
        ),
        advanced(
            text("DOMAIN_CAPS", "Caps of domains"),
            "Such as Vein = 30; Wall = 2. Explore suggests them.",
        ),
        advanced(
            text("VARIOGRAM", "Variograms", lines=True),
            "A line for each domain, as Variogram writes them. Any that is left out is fitted.",
        ),
        advanced(
            text("SEARCH", "Search ellipsoids", lines=True),
            "Radii and angles, such as 120, 80, 20, azimuth=40, dip=10. A line may start with a "
            "domain and a colon. By default, the variogram's shape, reaching past the next holes.",
        ),
        advanced(
            text("PASSES", "Search passes"),
            "Multiples of the ellipsoid: by default 1, 2. A last pass reaches any distance.",
        ),
        count("MAX_SAMPLES", "Most composites", usual.most_samples, "For one block."),
        count("MAX_PER_HOLE", "Most from one hole", usual.most_per_hole, "For one block."),
        count(
            "MIN_SAMPLES", "Fewest composites", usual.fewest_samples, "Or the next pass is used."
        ),
        count("MIN_HOLES", "Fewest holes", usual.fewest_holes, "Or the next pass is used."),
    ]


def class_rules() -> list[Definition]:
    def spacing(name: str, tip: str = "By default, the realisations show it.") -> Definition:
        title = f"Widest spacing of holes for {name}"
        return advanced(optional_number(f"{name.upper()}_SPACING", title, least=0), tip)

    return [
        advanced(
            optional_number("CUTOFF", "Cut-off for the classes and the report"),
            "Of the first grade. By default, a round figure that suits the grades.",
        ),
        advanced(
            optional_number("PRODUCTION", "Tonnes of ore a year", least=1),
            "So much must be known to 15% to be Indicated. By default, by Taylor's rule.",
        ),
        spacing("Measured"),
        spacing("Indicated"),
        spacing("Inferred", "Wider ground is Unclassified. By default, there is none."),
    ]


def weighing() -> list[Definition]:
    kind = Qgis.ProcessingNumberParameterType.Double
    return [
        explained(
            QgsProcessingParameterNumber(
                "DENSITY", "Density (t/m³)", kind, USUAL_DENSITY, False, LIGHTEST, HEAVIEST
            ),
            "Dry bulk density, unless the model has a density or a domain is given its own.",
        ),
        advanced(
            text("DOMAIN_DENSITIES", "Densities of domains"),
            "Such as Oxide = 2.3; Hypogene = 2.8. Of two that fit a block, the later counts.",
        ),
        length_unit("Needed if the model has no CRS, and Grade model was not told the unit."),
    ]
