from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputFile,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFile,
    QgsProcessingParameterFolderDestination,
)

from ..engine.errors import InputError
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.job import Job
from ..provider.framework.parameters import advanced, explained
from ..provider.framework.request import Request
from ..provider.install.requirements import CLUSTER, NETWORKS, PYTHON
from ..provider.plugin import models, settings
from ..provider.plugin.welcome import withdraw_offer
from ..provider.write.outputs import Outputs

_ANY_FILE = "All files (*)"


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "setup", "Set up OreField", "Start"
    SUMMARY = "Installs the libraries that OreField needs, apart from QGIS's own."
    HELP = """Run this once after installing OreField. It downloads a Python and its libraries,
    about 350 MB, into a folder of your QGIS profile, and takes a few minutes. It needs no
    administrator, and changes nothing of QGIS's own. It also adds five workflows to the toolbox,
    under <i>Models</i>.

    Next, run <i>Sample data</i>.

    <b>If OreField stops working,</b> as it may after an update, run this again to repair it.
    <b>If the download fails,</b> check QGIS's proxy, or have a computer with the same system save
    the wheels for you, and name that folder here."""

    def declare(self) -> list[Any]:
        def switch(name: str, title: str) -> Any:
            return QgsProcessingParameterBoolean(name, title, False)

        def path(name: str, title: str, kind: Qgis.ProcessingFileParameterBehavior) -> Any:
            # QGIS's own filter would refuse a name with no dot, such as python3.
            return QgsProcessingParameterFile(
                name, title, kind, optional=True, fileFilter=_ANY_FILE
            )

        kinds = Qgis.ProcessingFileParameterBehavior
        return [
            explained(
                switch("NETWORKS", "Add the neural networks"),
                "PyTorch, for the models ResNet, U-Net and STN: 200 MB more. Its CPU build is "
                "taken. With an index of your own that lacks that build, it is 3 GB on Linux.",
            ),
            explained(
                path("WHEELS", "Install offline, from this folder of wheels", kinds.Folder),
                "Nothing is then downloaded.",
            ),
            advanced(switch("CLUSTER", "Add Dask"), "For sharing the work with a cluster."),
            advanced(
                switch("AFRESH", "Start afresh"),
                "Installs the newest libraries even if the present ones work, and drops any "
                "extras that aren't ticked.",
            ),
            advanced(
                path("BASE_PYTHON", "Python to build on", kinds.File),
                f"It must be {PYTHON}. By default an installed one, or else one is downloaded.",
            ),
            advanced(
                parameters.text("INDEX", "Extra package index"),
                "The address of your company's, or of PyTorch's CPU builds.",
            ),
            advanced(
                QgsProcessingParameterFolderDestination(
                    "SAVED_WHEELS", "Also save the wheels in", None, True, False
                ),
                "For an offline computer with the same system. Python and uv are saved too.",
            ),
            QgsProcessingOutputFile("PYTHON", "The engine's Python"),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        # Not above, as they would slow every start of QGIS.
        from ..provider.install.proxy import proxy_variables
        from ..provider.install.setting_up import Order, set_up
        from ..provider.install.sources import Sources

        wheels, base = request.read("File", "WHEELS"), request.read("File", "BASE_PYTHON")
        if wheels and not any(Path(wheels).glob("*.whl")):
            raise InputError(f"The folder {wheels} holds no wheels (.whl files).")
        index, saved = request.read("String", "INDEX"), outputs.destinations.get("SAVED_WHEELS")
        order = Order(
            Sources(Path(wheels).resolve() if wheels else None, index.strip(), proxy_variables()),
            [extra for extra in (NETWORKS, CLUSTER) if request.read("Boolean", extra.upper())],
            request.read("Boolean", "AFRESH"),
            Path(base).absolute() if base else None,
            outputs.staged(Path(saved, "_")).parent if saved else None,
        )
        python = set_up(request, order)
        models.add_to_profile()
        request.note("OreField is ready.")
        if named := settings.read(settings.PYTHON):
            request.warn(f"OreField's Processing settings name {named}, which is used instead.")
        return {"PYTHON": str(python.path)}

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        models.refresh_toolbox()
        withdraw_offer()
        return {}
