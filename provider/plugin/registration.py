"""Registers the provider with QGIS."""

import importlib
from typing import Any

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..framework.parameters import BLOCK_ENDINGS, SOLID_ENDINGS
from ..worker import worker_pool
from . import about, settings
from .welcome import offer_setting_up, withdraw_offer

_SETTINGS = {
    settings.PYTHON: ("Python for the engine (empty: that of Set up OreField)", Setting.FILE),
    settings.SCHEDULER: ("Address of a trusted Dask scheduler (empty: none)", Setting.STRING),
}


class OreFieldProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "orefield"

    def name(self) -> str:
        return "OreField"

    def icon(self) -> QIcon:
        return about.icon("orefield")

    def versionInfo(self) -> str:
        return about.version()

    def load(self) -> bool:
        ProcessingConfig.settingIcons[self.name()] = self.icon()
        for name, (description, kind) in _SETTINGS.items():
            ProcessingConfig.addSetting(Setting(self.name(), name, description, "", valuetype=kind))
        ProcessingConfig.readSettings()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        for name in _SETTINGS:
            ProcessingConfig.removeSetting(name)
        worker_pool.shut_down()

    def loadAlgorithms(self) -> None:
        """Each file in algorithms/ holds one, called `Algorithm`."""
        for file in about.PLUGIN_FOLDER.glob("algorithms/**/[a-z]*.py"):
            name = ".".join(file.relative_to(about.PLUGIN_FOLDER).with_suffix("").parts)
            loaded = importlib.import_module(f"...{name}", __package__)
            self.addAlgorithm(loaded.Algorithm())

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        own = [ending[1:] for ending in (*SOLID_ENDINGS, *BLOCK_ENDINGS)]
        return list(dict.fromkeys([*super().supportedOutputVectorLayerExtensions(), *own]))

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        """QGIS 4 asks this one."""
        return [("GTiff", extension) for extension in self.supportedOutputRasterLayerExtensions()]


class OreFieldPlugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._provider: OreFieldProvider | None = None

    def initProcessing(self) -> None:
        """qgis_process calls only this."""
        if self._provider is None:
            self._provider = OreFieldProvider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()
        offer_setting_up(self._iface)

    def unload(self) -> None:
        withdraw_offer()
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
