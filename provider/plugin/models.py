"""Puts the modeler files that come with the plugin where the toolbox finds them."""

import shutil
from pathlib import Path

from qgis.core import QgsApplication

from . import about


def add_to_profile() -> None:
    """One that is there already may hold the user's changes."""
    folder = Path(QgsApplication.qgisSettingsDirPath(), "processing", "models")
    folder.mkdir(parents=True, exist_ok=True)
    for model in (about.PLUGIN_FOLDER / "models").glob("*.model3"):
        if not (folder / model.name).exists():
            shutil.copyfile(model, folder / model.name)


def refresh_toolbox() -> None:
    if provider := QgsApplication.processingRegistry().providerById("model"):
        provider.refreshAlgorithms()
