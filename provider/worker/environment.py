"""The private environment that `setup` made, and the choice of the engine's Python."""

import json
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, Self

from qgis.core import QgsApplication

from ...engine import PYTHON_VERSION
from ...engine.errors import SET_UP_REMEDY, InputError
from ..install.requirements import PYTHON, requirements
from ..plugin import settings
from .pythons import Python, in_environment, is_in_qgis_bundle, qgis_python

FOLDER_PREFIX = "env-"


def own_folder() -> Path:
    """In the QGIS profile, so that it outlasts an update of the plugin."""
    return Path(QgsApplication.qgisSettingsDirPath(), "orefield")


class Environment(NamedTuple):
    """Only a finished one is recorded, so a half-made one is never used."""

    name: str
    groups: list[str]
    requirements: list[str]
    python_version: str = ""
    is_whole: bool = False  # or else an extra was left out

    @classmethod
    def recorded(cls) -> Self | None:
        """Another release's record may have other keys, and still says which extras to keep."""
        try:
            saved = json.loads(_record().read_text(encoding="utf-8"))
            return cls(**{key: saved[key] for key in cls._fields if key in saved})
        except (OSError, ValueError, TypeError):
            return None

    @property
    def python(self) -> Python:
        return Python(in_environment(own_folder() / self.name), own_folder())

    @property
    def is_current(self) -> bool:
        """A later release may need other libraries."""
        return (self.python_version, self.requirements) == (PYTHON, requirements(self.groups))

    @property
    def is_alive(self) -> bool:
        """It dies with the Python that it was built on, which the user may uninstall."""
        try:
            text = (own_folder() / self.name / "pyvenv.cfg").read_text(encoding="utf-8")
        except (OSError, ValueError):
            return False
        homes = map(Path, re.findall(r"^home *= *(.+)$", text, re.MULTILINE))
        return self.python.path.exists() and any(any(home.glob("python*")) for home in homes)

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
    """The one named in the settings, or else the private one, or else QGIS's own if that can."""
    if named := settings.read(settings.PYTHON):
        if is_in_qgis_bundle(Path(named)):
            raise InputError(
                f"OreField's Processing settings name {named}, which macOS lets load none of the "
                f"engine's libraries. Clear that setting. {SET_UP_REMEDY}"
            )
        return Python(Path(named), own_folder())
    private = Environment.recorded()
    if private and private.is_current and private.is_alive:
        return private.python
    if _qgis_python_serves():
        return Python(qgis_python(), own_folder())
    if not private:
        raise InputError(f"OreField's libraries aren't installed yet. {SET_UP_REMEDY}")
    trouble = "have lost their Python" if private.is_current else "are those of another release"
    raise InputError(f"OreField's libraries {trouble}. {SET_UP_REMEDY}")


def needs_setting_up() -> bool:
    try:
        engine_python()
    except InputError:
        return True
    return False


def _qgis_python_serves() -> bool:
    return (
        sys.version_info >= PYTHON_VERSION
        and not is_in_qgis_bundle(qgis_python())
        and all(map(find_spec, ("numba", "sklearn")))
    )
