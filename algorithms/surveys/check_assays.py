from typing import Any

import numpy as np
from qgis.core import Qgis, QgsProcessingOutputNumber, QgsProcessingParameterFeatureSource

from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs
from ...provider.write.vectors import VectorOutput

_FIELDS: dict[str, type] = {"row": int, "sample": str, "element": str, "check": str}
_FIELDS |= {"value": float, "expected": float, "note": str}


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "checkassays", "Check assays", "Explore", "surveys.check_assays"
    SUMMARY = "Checks a laboratory's batch by its standards, blanks and duplicates."
    HELP = """Checks the standards, blanks and duplicates in a laboratory's file, whose rows must be
    in the order of the run. It lists each failure, and draws control charts. Without certified
    values, each standard is judged against its own usual value, which can't show a bias.

    <b>If a control fails in many elements at once,</b> it was probably mixed up with another
    sample. <b>If it fails in an element that you are looking for,</b> have the samples on either
    side of it assayed again."""

    def declare(self) -> list[Any]:
        layer, *rest = parameters.elements(places=False)
        certified = QgsProcessingParameterFeatureSource(
            "CERTIFIED", "Certified values", [Qgis.ProcessingSourceType.Vector], optional=True
        )
        return [
            explained(layer, "The laboratory's table. It needs no coordinates."),
            explained(
                parameters.field("ID_FIELD", "Sample id field"),
                "Found by name if empty. An id that comes three times or more is a standard.",
            ),
            explained(
                parameters.field("TYPE_FIELD", "Sample type field"),
                "It marks the standards, blanks and duplicates. Found by name if empty.",
            ),
            explained(certified, "A row for each standard, and a column for each element."),
            *rest,
            parameters.report(required=True),
            parameters.table("OUTPUT", "Failures", "One row for each.", by_default=True),
            QgsProcessingOutputNumber("FAILURES", "Number of failures"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.surveys import QualitySpec
        from ...engine.tables.controls import read_certified
        from ...provider.read.batch import read_batch
        from ...provider.read.table import Table

        batch, controls = read_batch(request)
        is_certified = request.is_given("CERTIFIED")
        certified = read_certified(Table(request, "CERTIFIED")) if is_certified else []
        rows = job.run(
            QualitySpec(batch.samples, batch.rows, controls, certified, outputs.report())
        )
        columns: dict[str, np.ndarray] = {
            name: np.array([row[name] for row in rows], kind) for name, kind in _FIELDS.items()
        }
        VectorOutput(request, outputs).layer("OUTPUT", columns)
        return {"FAILURES": len(rows)}
