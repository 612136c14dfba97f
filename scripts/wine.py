"""The installer, the worker, staging and the engine on Windows's Python. See `dev.py wine`."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from ..provider.install.base_python import ARCHIVE
from ..provider.install.requirements import GROUPS, PYTHON, read_list, requirements
from . import dev
from .engine_environment import TOOLS

_WINDOWS = "x86_64-pc-windows-msvc"
# Intel Macs are absent, as numba has no wheel for them.
_SYSTEMS = (_WINDOWS, "aarch64-apple-darwin")
# Rust programs, such as uv, import this function, which Wine 8.0 lacks.
_RANDOM = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
# From NumPy 2.5.2 its OpenBLAS, 0.3.34, crashes on Windows if Haswell's kernels are forced on a
# Zen 4 or 5 (OpenMathLib/OpenBLAS#6021). Some hosts force them for every program.
_WITH_FORCED_KERNELS = "numpy<2.5.2"


def resolved(system: str) -> str:
    """Every library's release, where all have wheels for that system."""
    wanted = ["pip", *requirements(GROUPS), *read_list(TOOLS)]
    if system == _WINDOWS and (kernels := os.environ.get("OPENBLAS_CORETYPE")):
        print(f"As OPENBLAS_CORETYPE is {kernels}, Windows gets {_WITH_FORCED_KERNELS}.")
        wanted.append(_WITH_FORCED_KERNELS)
    options = [f"--python-version={PYTHON}", f"--python-platform={system}", "--only-binary=:all:"]
    return subprocess.check_output(
        ["uv", "pip", "compile", "--quiet", "--no-annotate", "--no-header", *options, "-"],
        input="\n".join(wanted),
        text=True,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"},
    )


def windows_python() -> Path:
    prefix = dev.built_environment("scripts/engine-python.yml", platform="win-64")
    (prefix / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)  # it hangs under Wine
    return prefix


def save_for_windows(folder: Path, pins: str) -> int:
    """As `setup` would on a Windows that is online."""
    folder.mkdir()
    with tarfile.open(folder / ARCHIVE, "w:gz", compresslevel=1) as archive:
        archive.add(windows_python(), "python")
    options = [f"--python-version={PYTHON}", "--platform=win_amd64", "--only-binary=:all:"]
    download = [sys.executable, "-m", "pip", "download", "-qq", "--no-deps", f"--dest={folder}"]
    return subprocess.call([*download, *options, *pins.split()])


def make_prefix(prefix: Path, variables: dict[str, str]) -> int:
    status = subprocess.call(["wine", "winecfg", "-v", "win10"], env=variables)
    library = prefix / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
    if status or library.exists():
        return status
    (exports := prefix / "random.def").write_text(_RANDOM)
    return subprocess.call(["ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports])


def on_drive(path: Path | str) -> str:
    return "Z:" + str(path).replace("/", "\\")


def main(pytest_arguments: list[str]) -> int:
    if not shutil.which("wine"):
        sys.exit("This needs Wine. On Debian, install the packages wine, wine64 and binutils.")
    pins = {system: resolved(system) for system in _SYSTEMS}
    print(f"Every library has wheels for {' and '.join(pins)}.", flush=True)
    home = dev.cache_folder() / f"wine-{dev.fingerprint(pins[_WINDOWS].encode())}" / "Géologie 1"
    prefix, saved, environment = home / "prefix", home / "saved wheels", home / "engine"
    python = environment / "Scripts" / "python.exe"
    variables = {
        **{name: os.environ[name] for name in ("HOME", "PATH")},
        **{name: text for name, text in os.environ.items() if name.startswith("OPENBLAS")},
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # Wine's own vcomp140 would stand in for scikit-learn's, and misreports its threads.
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;ucrtbase,vcomp140=n,b",
        "KMP_AFFINITY": "disabled",  # PyTorch's OpenMP asks for what Wine lacks
        "OREFIELD_PYTHON": on_drive(python),
        "WINEPATH": on_drive(python.parent),
        "NUMBA_CACHE_DIR": on_drive(home / "numba" / dev.kernel_fingerprint()),
    }
    dev.built_once(prefix, lambda: make_prefix(prefix, variables))
    dev.built_once(saved, lambda: save_for_windows(saved, pins[_WINDOWS]))
    # Always in one place, as numba's cache goes by the source's path and time.
    shutil.rmtree(copy := home / "plugins" / "orefield", ignore_errors=True)
    shutil.copytree(dev.CHECKOUT, copy, ignore=shutil.ignore_patterns(".git", "__pycache__"))
    variables["PYTHONPATH"] = on_drive(copy.parent)

    def wine(program: Path, *arguments: str) -> int:
        """Through pipes, as Windows's Python can't take a file of Linux's as a standard stream."""
        command = ["wine", str(program), *arguments]
        pipes: dict[str, Any] = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        with subprocess.Popen(command, cwd=copy, env=variables, **pipes) as process:
            while process.stdout and (chunk := os.read(process.stdout.fileno(), 4096)):
                sys.stdout.buffer.write(chunk)
                sys.stdout.flush()
        return process.returncode

    install = ["-m", "orefield.scripts.engine_environment", on_drive(environment)]
    base = windows_python() / "python.exe"
    dev.built_once(environment, lambda: wine(base, *install, "--saved", on_drive(saved)))
    with tempfile.TemporaryDirectory(" São João") as scratch:
        options = ["--ignore=tests/plugin", f"--basetemp={on_drive(scratch)}\\tests"]
        return wine(python, "-m", "pytest", *options, *dev.IN_PARALLEL, *pytest_arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
