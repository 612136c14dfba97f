"""The private environment that `setup` made, and the choice of the engine's Python."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from . import about, settings
from .pythons import Python, in_environment, own_folder, qgis_python

ENGINE, COMPARE, NETWORKS, CLUSTER = "engine", "compare", "networks", "cluster"
FOLDER_PREFIX = "env-"


def requirements(groups: Iterable[str]) -> list[str]:
    files = (about.PLUGIN_FOLDER / "requirements" / f"{group}.txt" for group in groups)
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


class Environment(NamedTuple):
    """Only a finished one is recorded, so a half-made one is never used."""

    name: str
    home: str
    groups: list[str]
    requirements: list[str]

    @classmethod
    def recorded(cls) -> Environment | None:
        try:
            return cls(**json.loads(_record().read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError):
            return None

    @property
    def python(self) -> Python:
        return in_environment(own_folder() / self.name, self.home)

    @property
    def is_current(self) -> bool:
        """A later release may need other libraries."""
        return self.requirements == requirements(self.groups)

    def record(self) -> None:
        draft = _record().with_suffix(".new")
        draft.write_text(json.dumps(self._asdict()), encoding="utf-8")
        draft.replace(_record())


def _record() -> Path:
    return own_folder() / "environment.json"


def clear_unrecorded() -> None:
    recorded = Environment.recorded()
    for folder in own_folder().glob(f"{FOLDER_PREFIX}*"):
        if not recorded or folder.name != recorded.name:
            shutil.rmtree(folder, ignore_errors=True)


def engine_python() -> Python:
    """The one named in the settings, or else the private one, or else QGIS's own."""
    if named := settings.read(settings.PYTHON):
        return Python(Path(named))
    private = Environment.recorded()
    return private.python if private and private.is_current else qgis_python()


def needs_setting_up() -> bool:
    return engine_python() == qgis_python() and not all(map(find_spec, ("numba", "sklearn")))
