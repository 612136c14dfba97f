"""OreField's entries in Processing's options. Variables of the same names serve too."""

import os

from qgis.core import QgsSettings

PYTHON, SCHEDULER = "OREFIELD_PYTHON", "OREFIELD_SCHEDULER"


def read(name: str) -> str:
    """Not through Processing's own module, so that the engine can start before that has loaded."""
    saved = QgsSettings().value(f"Processing/Configuration/{name}", "", type=str)
    return str(saved or os.environ.get(name, "")).strip()
