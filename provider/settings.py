"""OreField's entries in Processing's options. Variables of the same names serve too."""

from __future__ import annotations

import os

from processing.core.ProcessingConfig import ProcessingConfig, Setting

PYTHON, SCHEDULER = "OREFIELD_PYTHON", "OREFIELD_SCHEDULER"
_SETTINGS = {
    PYTHON: ("Python for the engine (empty: the one that Set up OreField made)", Setting.FILE),
    SCHEDULER: ("Address of a trusted Dask scheduler (empty: use this computer)", Setting.STRING),
}


def register(group: str) -> None:
    for name, (description, kind) in _SETTINGS.items():
        ProcessingConfig.addSetting(Setting(group, name, description, "", valuetype=kind))
    ProcessingConfig.readSettings()


def unregister() -> None:
    for name in _SETTINGS:
        ProcessingConfig.removeSetting(name)


def read(name: str) -> str:
    return str(ProcessingConfig.getSetting(name) or os.environ.get(name, "")).strip()
