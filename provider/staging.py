"""Writes files beside their destinations, and renames them all into place or none."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..engine.errors import InputError

# What would describe the earlier file, and be read as if it described the new one.
_STALE_ENDINGS = (".aux.xml", ".ovr", "-wal", "-shm")
_STALE_SHAPEFILE_SUFFIXES = (".prj", ".qix", ".sbn", ".sbx")


_LEAST_FREE_BYTES = 100_000


class Staging:
    def __init__(self, on_new_folder: Callable[[Path], None] = lambda folder: None) -> None:
        self._on_new_folder = on_new_folder
        self._folders: dict[Path, Path] = {}

    def path_for(self, destination: Path) -> Path:
        """Where to write. Files that a driver puts beside that path are published with it."""
        if destination.is_dir():
            raise InputError(f"The output {destination} is a folder. Give a file's name.")
        parent = destination.parent
        if parent not in self._folders:
            try:
                parent.mkdir(parents=True, exist_ok=True)
                self._folders[parent] = Path(tempfile.mkdtemp(prefix=".orefield-", dir=parent))
            except OSError as error:
                raise InputError(
                    f"The output {destination} can't be written: {error.strerror}. Choose "
                    "another folder."
                ) from None
            self._on_new_folder(self._folders[parent])
        return self._folders[parent] / destination.name

    def publish(self) -> None:
        moves = []
        for parent, folder in self._folders.items():
            # Some drivers say nothing when the last of a file doesn't fit.
            require_space([(folder, _LEAST_FREE_BYTES)])
            written = sorted(folder.iterdir())
            earlier = Path(tempfile.mkdtemp(dir=folder))
            names = {name for path in written for name in _names_replaced_by(path)}
            moves += [(parent / n, earlier / n) for n in sorted(names) if (parent / n).is_file()]
            moves += [(path, parent / path.name) for path in written]
        for done, (source, target) in enumerate(moves):
            try:
                source.replace(target)
            except OSError as error:
                for moved_from, moved_to in reversed(moves[:done]):
                    moved_to.replace(moved_from)
                raise InputError(
                    f"'{source.name}' can't be replaced: {error.strerror}. If it is open, in QGIS "
                    "or elsewhere, close it or choose another name. Nothing was changed."
                ) from None

    def discard(self) -> None:
        for folder in self._folders.values():
            shutil.rmtree(folder, ignore_errors=True)


def _names_replaced_by(path: Path) -> list[str]:
    names = [path.name, *(path.name + ending for ending in _STALE_ENDINGS)]
    if path.suffix.lower() == ".shp":
        names += [path.stem + suffix for suffix in _STALE_SHAPEFILE_SUFFIXES]
    return names


def require_space(needs: list[tuple[Path, int]]) -> None:
    """Each folder is to get so many bytes."""
    for folder, _ in needs:
        needed = sum(size for other, size in needs if other.stat().st_dev == folder.stat().st_dev)
        if needed > (free := shutil.disk_usage(folder).free):
            raise InputError(
                f"The disk of {folder.parent} is too full: this needs {needed / 1e6:,.1f} MB, and "
                f"{free / 1e6:,.1f} MB are free. Free some space, or ask for a smaller output."
            )
