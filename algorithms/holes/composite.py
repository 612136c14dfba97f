from __future__ import annotations

from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsGeometry,
    QgsLineString,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterMultipleLayers,
)

from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.choices import choice
from ...provider.framework.crs import length_unit, metres_per_unit
from ...provider.framework.job import Job
from ...provider.framework.parameters import advanced, explained, text
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs
from ...provider.write.styles import Categories, Graded, Plain
from ...provider.write.vectors import VectorOutput

_DEFAULT_METRES = 2.0
_COLUMNS = {
    "HOLE_FIELD": "Hole id",
    "FROM_FIELD": "From",
    "TO_FIELD": "To",
    "DEPTH_FIELD": "Station depth",
    "AZIMUTH_FIELD": "Azimuth",
    "DIP_FIELD": "Dip",
}
_DIPS = {
    "auto": "Whichever keeps surface holes in the ground",
    "negative": "Negative (-90)",
    "positive": "Positive (90)",
    "from vertical": "Zero, with 90 level",
}
_UNSAMPLED = {
    "auto": "Barren, unless there is a reason to doubt it",
    "barren": "Always barren",
    "missing": "Always missing",
}


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "composite", "Composite drill holes", "Drill holes", "holes.composite"
    SUMMARY = "Turns collar, survey, assay and geology tables into 3D composites."
    HELP = """Desurveys the holes by minimum curvature, and averages the assays by length into
    composites that stop at geological contacts. Columns are found by name, and the log says which
    were taken. <b>Unassayed core counts as barren,</b> unless it was lost, awaits its result or
    lies in the ore of the holes around it.

    <b>Read the table of problems.</b> It lists each overlap, duplicate, reversed survey, missing
    stretch and hole without a collar, and what was done about it. <b>If holes point upwards,</b>
    set how dips are written, under Advanced. Next, run <i>Grade model</i> on the composites."""

    def declare(self) -> list[Any]:
        kind = Qgis.ProcessingSourceType.Vector

        def source(name: str, title: str, tip: str, optional: bool = False) -> Any:
            table = QgsProcessingParameterFeatureSource(name, title, [kind], optional=optional)
            return explained(table, tip)

        return [
            source("COLLARS", "Collars", "Points or a table, with hole ids and elevations."),
            source(
                "SURVEYS",
                "Surveys",
                "Without one, a hole follows its collar's dip, or is vertical.",
                True,
            ),
            source(
                "ASSAYS",
                "Assays",
                "A row per sample: hole, from, to and grades. Logs need none.",
                True,
            ),
            explained(
                QgsProcessingParameterMultipleLayers("GEOLOGY", "Geology", kind, optional=True),
                "Any number of logs, such as lithology and alteration: hole, from, to and classes.",
            ),
            explained(
                parameters.field("GRADE_FIELDS", "Grade fields", of="ASSAYS", several=True),
                "By default, every field of numbers but sample ids, lengths and the like.",
            ),
            explained(
                text("DOMAIN_FIELDS", "Domain fields"),
                "Names from the geology or assay tables, with commas between. By default, every "
                "field of classes in the geology tables, and any in the assays named like a rock.",
            ),
            explained(
                parameters.optional_number("LENGTH", "Composite length (2 m if not set)", least=0),
                "In the CRS's unit.",
            ),
            explained(
                choice("UNSAMPLED", "Unassayed core is", _UNSAMPLED),
                "Barren core has a grade of zero. Missing core gives no composite, so the model "
                "fills it from the assays around it.",
            ),
            advanced(
                text("SOUGHT_FIELDS", "Grades that are zero in barren core"),
                "Names, with commas between. By default, the metals, but not density, recovery, "
                "major oxides or penalty elements.",
            ),
            advanced(choice("DIPS", "Straight down is", _DIPS), "How the tables write dips."),
            advanced(
                choice("DEPTH_UNIT", "Depths are in", parameters.LENGTH_UNITS),
                "A column that names its unit, as From_ft does, is converted anyway.",
            ),
            advanced(
                parameters.optional_number("AZIMUTH_CORRECTION", "Degrees to add to azimuths"),
                "From magnetic north to the grid's, with east positive. Magnetic azimuths need it.",
            ),
            *parameters.coordinates(of="COLLARS"),
            parameters.elevation_field(of="COLLARS"),
            *(
                advanced(
                    text(name, f"{title} field"),
                    "Found by name if empty. If the tables differ, list each name.",
                )
                for name, title in _COLUMNS.items()
            ),
            parameters.negatives(),
            parameters.table(
                "OUTPUT", "Composites", "3D points.", required=True, kind="VectorPoint"
            ),
            parameters.table(
                "TRACES", "Traces", "A 3D line per hole.", by_default=True, kind="VectorLine"
            ),
            parameters.table("PROBLEMS", "Problems", "A row per fault found.", by_default=True),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.grades import CompositeSpec
        from ...provider.read.holes.drill_tables import read_drill_layers

        tables, frame = read_drill_layers(request)
        crs, ids = frame.working, np.array(tables.hole_names, dtype=object)
        length = request.optional("Double", "LENGTH")
        spec = CompositeSpec(
            tables=tables,
            length=_DEFAULT_METRES / (metres_per_unit(crs) or 1) if length is None else length,
            dips=request.choice("DIPS"),
            unsampled=request.choice("UNSAMPLED"),
            unit=length_unit(crs),
        )
        made = job.run(spec)
        columns, traces = made.composites.columns(tables, made.midpoints), made.traces
        vectors, first = VectorOutput(request, outputs), list(columns)[7]
        written = vectors.points("OUTPUT", made.midpoints, crs, columns)
        classes = Categories(first, next(iter(tables.class_names.values()), ()))
        style = Graded.of(first, columns[first]) if tables.assays.columns else classes
        outputs.present(written, "Composites", style)
        lines = (QgsGeometry(QgsLineString(*trace.vertices.T.tolist())) for trace in traces)
        about_traces = {
            "hole_id": ids[[trace.hole for trace in traces]],
            "depth": np.array([trace.depth for trace in traces]),
        }
        written = vectors.layer("TRACES", about_traces, lines, Qgis.WkbType.LineStringZ, crs)
        outputs.present(written, "Traces", Plain("#52606d"))
        vectors.layer("PROBLEMS", made.problems)
        return {}
