from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterBoolean, QgsProcessingParameterFolderDestination

from ..provider import parameters
from ..provider.algorithm import OreFieldAlgorithm
from ..provider.district_files import write_district
from ..provider.job import Job
from ..provider.outputs import Outputs
from ..provider.parameters import explained
from ..provider.request import Request


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "sampledata", "Sample data (synthetic)", "Start", "sample_data"
    SUMMARY = "Makes up a copper district to try OreField on."
    HELP = """Makes up a copper district to try OreField on: soil samples, magnetics, gravity,
    lithology, faults and deposits. <b>It is synthetic, and describes no real place.</b>

    As in real surveys, follow-up samples crowd round the highs. The true copper field comes with
    it, so that you can see how near a map gets.

    Next, run <i>Regression kriging</i> on the samples' field Cu_ppm, with the magnetics, the
    gravity and the lithology."""

    def declare(self) -> list[Any]:
        return [
            explained(
                QgsProcessingParameterBoolean("LOAD", "Add the layers to the project", True),
                "In a group called Synthetic district.",
            ),
            parameters.seed(),
            explained(
                QgsProcessingParameterFolderDestination("OUTPUT", "Folder"),
                "The files' names start with synthetic_.",
            ),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        write_district(request, outputs, job.run(seed=request.read("Int", "SEED")))
        return {}
