"""Registers the provider with QGIS."""

from __future__ import annotations

import importlib
import pkgutil

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from . import about, worker_pool
from .worker_process import PYTHON_SETTING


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
        description = "Python that has the engine's libraries (empty: QGIS's own)"
        ProcessingConfig.addSetting(
            Setting(self.name(), PYTHON_SETTING, description, "", valuetype=Setting.FILE)
        )
        ProcessingConfig.readSettings()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        ProcessingConfig.removeSetting(PYTHON_SETTING)
        worker_pool.shut_down()

    def loadAlgorithms(self) -> None:
        """Each file in algorithms/ holds one, called `Algorithm`."""
        for module in pkgutil.iter_modules([str(about.PLUGIN_FOLDER / "algorithms")]):
            loaded = importlib.import_module(f"..algorithms.{module.name}", __package__)
            self.addAlgorithm(loaded.Algorithm())

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[tuple[str, str]]:
        """QGIS 4 asks this one."""
        return [("GTiff", extension) for extension in self.supportedOutputRasterLayerExtensions()]


class OreFieldPlugin:
    def __init__(self) -> None:
        self._provider: OreFieldProvider | None = None

    def initProcessing(self) -> None:
        """qgis_process calls only this."""
        if self._provider is None:
            self._provider = OreFieldProvider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
