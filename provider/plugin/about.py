"""The plugin's own folder, version and icons."""

import configparser
from functools import cache
from pathlib import Path

from qgis.PyQt.QtGui import QIcon

PLUGIN_FOLDER = Path(__file__).resolve().parents[2]


@cache
def version() -> str:
    metadata = configparser.ConfigParser(interpolation=None)
    metadata.read(PLUGIN_FOLDER / "metadata.txt", encoding="utf-8")
    return metadata["general"]["version"]


def icon(name: str) -> QIcon:
    return QIcon(str(next(PLUGIN_FOLDER.glob(f"icons/**/{name}.svg"), "")))
