"""Writes files beside their destinations, and renames them all into place or none.

It imports nothing of QGIS, so that it can be tested wherever Python runs.
"""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from ...engine.errors import InputError

CLOSE_REMEDY = "If it is open, in QGIS, Excel or elsewhere, close it or choose another name."

# What would describe the earlier file, and be read as if it described the new one.
_COMPANION_ENDINGS = (".aux.xml", ".ovr", "-wal", "-shm", "-journal")
_PART_SUFFIXES = {
    ".shp": (".shp", ".shx", ".dbf", ".prj", ".cpg", ".qpj", ".qix", ".sbn", ".sbx"),
    ".tab": (".tab", ".dat", ".map", ".id", ".ind"),
    ".mif": (".mif", ".mid"),
    ".gml": (".xsd", ".gfs"),
    ".csv": (".csvt",),
}
_LEAST_FREE_BYTES = 100_000
_HIDDEN, _KEPT = ".orefield-", "orefield-results-"


class Staging:
    def __init__(self, on_new_folder: Callable[[Path], None] = lambda folder: None) -> None:
        self._on_new_folder = on_new_folder
        self._folders: dict[Path, Path] = {}
        self._made_parents: list[Path] = []

    def folder_for(self, parent: Path) -> Path:
        """Whatever is written there is published into `parent`."""
        with _writing_to(parent):
            parent = parent.resolve()
            if parent not in self._folders:
                self._made_parents += [p for p in (parent, *parent.parents) if not p.exists()]
                parent.mkdir(parents=True, exist_ok=True)
                self._folders[parent] = new_folder(parent, _HIDDEN)
                self._on_new_folder(self._folders[parent])
        return self._folders[parent]

    def path_for(self, destination: Path) -> Path:
        """Where to write. Files that a driver puts beside that path are published with it."""
        with _writing_to(destination):
            if destination.is_dir():
                raise InputError(f"The output {destination} is a folder. Give a file's name.")
        return self.folder_for(destination.parent) / destination.name

    def require_replaceable(self, destination: Path) -> None:
        """Try now, without changing anything, what publishing will have to do."""
        trial = self.path_for(destination)
        with _writing_to(destination):
            trial.touch()
            trial.unlink()
        for part in filter(Path.is_file, parts_of(destination)):
            with _replacing(part):
                part.rename(part)  # Windows refuses this for a file that is open

    def publish(
        self, alongside: AbstractContextManager[None] | None = None, held: Collection[Path] = ()
    ) -> None:
        """Rename within `alongside`, which sees to the `held` staged files in its own way.

        If either fails, the earlier files are put back, and the new ones are kept beside them.
        """
        written = {parent: sorted(folder.iterdir()) for parent, folder in self._folders.items()}
        used = {parent: self._folders[parent] for parent, paths in written.items() if paths}
        for parent, folder in used.items():
            require_space([(folder, _LEAST_FREE_BYTES)])
            _require_room_to_grow(written[parent], parent)
        earlier = {parent: new_folder(folder, "earlier-") for parent, folder in used.items()}
        moves = [
            (path, parent / path.name)
            for parent, paths in written.items()
            for path in paths
            if path not in held
        ]
        done: list[tuple[Path, Path]] = []

        def move(source: Path, target: Path, named: Path) -> None:
            with _replacing(named):
                source.replace(target)
            done.append((source, target))

        try:
            with alongside or nullcontext():
                for _, target in moves:
                    for part in filter(Path.is_file, parts_of(target)):
                        move(part, earlier[part.parent] / part.name, part)
                for source, target in moves:
                    move(source, target, target)
        except BaseException as error:
            # From here on they may hold the only copy of something, so `discard` must spare them.
            for parent in used:
                del self._folders[parent]
            for source, target in reversed(done):
                target.replace(source)
            kept = [str(_keep(used[parent], earlier[parent])) for parent in used]
            if kept and isinstance(error, InputError):
                where = " and ".join(kept)
                raise InputError(f"{error} The finished results are kept in {where}.") from None
            raise

    def discard(self) -> None:
        for folder in self._folders.values():
            shutil.rmtree(folder, ignore_errors=True)
        for parent in sorted(self._made_parents, reverse=True):
            with suppress(OSError):  # it holds results
                parent.rmdir()


def new_folder(parent: Path, prefix: str) -> Path:
    """Not by `mkdtemp`. On Windows, files made in its folders stay closed to colleagues wherever
    they are moved, and it all but hangs where it may not write."""
    folder = parent / f"{prefix}{secrets.token_hex(4)}"
    folder.mkdir()
    return folder


def parts_of(path: Path) -> list[Path]:
    """The file, and every name that is read as part of it."""
    suffixes = _PART_SUFFIXES.get(path.suffix.lower(), ())
    return [
        path,
        *(path.with_name(path.name + ending) for ending in _COMPANION_ENDINGS),
        *(path.with_suffix(case) for suffix in suffixes for case in (suffix, suffix.upper())),
    ]


def require_space(needs: list[tuple[Path, int]]) -> None:
    """Each folder is to get so many bytes."""
    for folder, _ in needs:
        needed = sum(size for other, size in needs if other.stat().st_dev == folder.stat().st_dev)
        if needed > (free := shutil.disk_usage(folder).free):
            raise InputError(
                f"The disk of {folder.parent} is too full: this needs {needed / 1e6:,.1f} MB, and "
                f"{free / 1e6:,.1f} MB are free. Free some space, or ask for a smaller output."
            )


def _require_room_to_grow(written: list[Path], parent: Path) -> None:
    """Some drivers say nothing when the last of a file doesn't fit.

    Free space shows neither a quota nor a limit on a file's size, so the largest is made to grow.
    """
    files = filter(Path.is_file, written)
    if largest := max(files, key=lambda file: file.stat().st_size, default=None):
        size = largest.stat().st_size
        with _writing_to(parent / largest.name):
            with largest.open("ab") as file:
                file.write(secrets.token_bytes(_LEAST_FREE_BYTES))  # zeros might be compressed
            os.truncate(largest, size)


def _keep(folder: Path, earlier: Path) -> Path:
    with suppress(OSError):  # it is then kept under its hidden name
        earlier.rmdir()
        return folder.rename(folder.with_name(folder.name.replace(_HIDDEN, _KEPT)))
    return folder


@contextmanager
def _writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The output {path} can't be written: {error.strerror}. Choose another name or folder."
        ) from None


@contextmanager
def _replacing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"'{path.name}' can't be replaced: {error.strerror}. {CLOSE_REMEDY} Nothing was "
            "changed."
        ) from None
