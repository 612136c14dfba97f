"""Hands the collar, survey, assay and geology layers to the engine's reader."""

from ....engine.drillholes.drill_tables import DrillTables
from ....engine.drillholes.reading import OVERRIDDEN, DrillOptions, read_drill_tables
from ...framework.layers import layer_list
from ...framework.request import Request
from ..locations import CrsProjection, Frame
from ..table import Table


def read_drill_layers(request: Request) -> tuple[DrillTables, Frame]:
    projection = CrsProjection(request, collars := Table(request, "COLLARS"))
    surveys = Table(request, "SURVEYS") if request.is_given("SURVEYS") else None
    assays = Table(request, "ASSAYS") if request.is_given("ASSAYS") else None
    logs = [Table(request, "GEOLOGY", layer) for layer in layer_list(request, "GEOLOGY")]
    options = DrillOptions(
        request.items("GRADE_FIELDS"),
        request.items("DOMAIN_FIELDS"),
        request.items("SOUGHT_FIELDS"),
        {role.parameter: request.items(role.parameter) for role in OVERRIDDEN},
        request.choice("DIPS"),
        request.length_unit("DEPTH_UNIT"),
        request.optional("Double", "AZIMUTH_CORRECTION"),
    )
    tables = read_drill_tables(collars, assays, surveys, logs, options, projection.reading())
    return tables, projection.frame
