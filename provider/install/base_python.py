"""The Python that an environment is built on: an installed one, a saved one, or uv's own."""

import platform
import sys
import tarfile
from pathlib import Path

from ...engine.errors import InputError
from ..worker.pythons import inherited_variables, is_in_qgis_bundle
from .commands import Failure, run
from .requirements import PYTHON
from .uv import Uv

ARCHIVE = f"python-{PYTHON}.tar.gz"
_INNER = "python.exe" if sys.platform == "win32" else f"bin/python{PYTHON}"


def is_apple_silicon() -> bool:
    """The kernel's name tells, even where QGIS is an Intel build that Rosetta runs."""
    return sys.platform == "darwin" and "ARM64" in platform.version()


def chosen(uv: Uv, named: Path | None, folder: Path) -> str | Path:
    """What to ask uv for. A saved Python is unpacked into `folder`."""
    if named and _suits(uv, named):
        return named
    if not uv.sources.saved or not (archive := uv.sources.saved / ARCHIVE).exists():
        return _description()
    try:
        with tarfile.open(archive) as opened:
            opened.extractall(folder, filter="data")
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{archive} is damaged ({error}). Copy it again.") from None
    if not (home := _home_in(folder)):
        raise InputError(f"{archive} is for another system. Save it on one like this computer's.")
    return home / _INNER


def save(uv: Uv, folder: Path, destination: Path) -> None:
    """The one in `folder`, or else uv's own: an installed Python may not work once it is moved."""
    if not _home_in(folder):
        folder = uv.folder / "python"
        private = ("--no-bin", "--no-registry", "--install-dir", folder)
        uv.run("python", "install", *private, _description())
    if not (home := _home_in(folder)):
        raise Failure("uv installed none.")
    with tarfile.open(destination / ARCHIVE, "w:gz", compresslevel=3) as archive:
        archive.add(home, "python", filter=_unless_cached)


def _unless_cached(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if member.name.endswith("__pycache__") else member


def _description() -> str:
    """It names the processor where a Python for another one, with no wheels, may be installed."""
    if sys.platform == "win32":
        return f"cpython-{PYTHON}-windows-x86_64-none"
    return f"cpython-{PYTHON}-macos-aarch64-none" if is_apple_silicon() else f"cpython-{PYTHON}"


def _home_in(folder: Path) -> Path | None:
    return next((home.resolve() for home in folder.glob("*") if (home / _INNER).exists()), None)


def _suits(uv: Uv, named: Path) -> bool:
    if is_in_qgis_bundle(named):
        uv.log.warn(f"{named} isn't used, as macOS lets it load none of the libraries.")
        return False
    command = [str(named), "-c", "import sys; print(*sys.version_info[:2], sep='.')"]
    try:
        printed = run(command, inherited_variables(), uv.folder, uv.log)
    except Failure as failure:
        raise InputError(f"The Python to build on, {named}, doesn't run: {failure}") from None
    if PYTHON not in printed:
        uv.log.warn(f"{named} isn't used, as the engine needs Python {PYTHON}.")
    return PYTHON in printed
