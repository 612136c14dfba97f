"""A new QGIS profile that holds the plugin as its ZIP installs it, and no other copy."""

import os
import zipfile
from pathlib import Path

from .dev import enabled_profile


def install(archive: Path, configuration: Path, more_settings: str = "") -> dict[str, str]:
    """The variables under which qgis_process uses that profile."""
    plugins = enabled_profile(configuration, more_settings) / "python" / "plugins"
    with zipfile.ZipFile(archive) as files:
        files.extractall(plugins)
    # QGIS's own Python files are on the path too, and stay.
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    others = [entry for entry in entries if entry and not Path(entry, "orefield").exists()]
    return {
        "QGIS_CUSTOM_CONFIG_PATH": str(configuration),
        "QGIS_PLUGINPATH": str(plugins),
        "PYTHONPATH": os.pathsep.join(others),
    }
