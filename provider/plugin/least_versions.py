"""Says what a QGIS lacks, in place of a traceback. An older Python must be able to read this."""

import re
import sys
from typing import Any

from osgeo import gdal
from qgis.core import Qgis, QgsMessageLog

# QGIS checks its own version against metadata.txt. GDAL 3.8 can close a dataset.
LEAST = {"Python": (3, 12), "GDAL": (3, 8)}


def shortfall() -> str:
    """Empty where OreField can run."""
    found = {"Python": sys.version.split()[0], "GDAL": gdal.VersionInfo("RELEASE_NAME")}
    old = [
        "{} {}.{} or later, and this QGIS has {}".format(name, *least, found[name])
        for name, least in LEAST.items()
        if tuple(map(int, re.findall(r"\d+", found[name]))) < least
    ]
    return f"OreField needs {'; and '.join(old)}. Install a newer build of QGIS." if old else ""


class Refusal:
    """Stands in for the plugin."""

    def __init__(self, iface: Any, message: str) -> None:
        self._iface, self._message = iface, message

    def initProcessing(self) -> None:
        QgsMessageLog.logMessage(self._message, "OreField", Qgis.MessageLevel.Critical)
        if self._iface is None and sys.__stderr__:  # qgis_process shows no log at this point
            sys.__stderr__.write(f"{self._message}\n")

    def initGui(self) -> None:
        self._iface.messageBar().pushMessage(self._message, Qgis.MessageLevel.Critical, 0)

    def unload(self) -> None:
        pass
