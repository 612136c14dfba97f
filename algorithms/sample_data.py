from typing import Any

from qgis.core import QgsProcessingParameterBoolean, QgsProcessingParameterFolderDestination

from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.job import Job
from ..provider.framework.parameters import explained
from ..provider.framework.request import Request
from ..provider.write import district_files, porphyry_files
from ..provider.write.outputs import Outputs
from ..provider.write.sample_files import SampleFolder


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "sampledata", "Sample data (synthetic)", "Start", "sample_data"
    SUMMARY = "Makes up a copper district and a drilled porphyry to try OreField on."
    HELP = """Makes up a copper district, with soil samples, magnetics, gravity, lithology, faults
    and deposits, and the drill-hole tables of a porphyry. <b>It is synthetic, and describes no real
    place.</b>

    As in real surveys, follow-up samples crowd round the highs. The true copper field and the true
    block grades come with it, so that you can see how near a model gets.

    Next, run <i>Regression kriging</i> on the samples' field Cu_ppm, with the magnetics, the
    gravity and the lithology. Or run <i>Composite drill holes</i>, and then <i>Grade model</i>."""

    def declare(self) -> list[Any]:
        return [
            explained(
                QgsProcessingParameterBoolean("LOAD", "Add the layers to the project", True),
                "In two groups: the district and the porphyry.",
            ),
            parameters.seed(),
            explained(
                QgsProcessingParameterFolderDestination("OUTPUT", "Folder"),
                "The files' names start with synthetic_.",
            ),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.setting_up import SampleDataSpec

        district, campaigns, porphyry = job.run(SampleDataSpec(seed=request.read("Int", "SEED")))
        folder = SampleFolder(request, job, outputs, "Synthetic district")
        district_files.write_district(folder, district, campaigns)
        porphyry_files.write_porphyry(
            SampleFolder(request, job, outputs, "Synthetic porphyry"), porphyry
        )
        folder.readme(f"{district_files.CONTENTS}\n{porphyry_files.CONTENTS}")
        return {}
