"""Starts QGIS without a window and loads the plugin as QGIS does, for tests and benchmarks."""

import os
from functools import cache
from typing import Any

from qgis.core import QgsApplication


@cache
def start_qgis() -> tuple[QgsApplication, Any]:
    """The application and the plugin."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QgsApplication([], True)
    application.initQgis()

    from processing.core.Processing import Processing

    import orefield

    Processing.initialize()
    plugin: Any = orefield.classFactory(None)
    plugin.initProcessing()
    return application, plugin
