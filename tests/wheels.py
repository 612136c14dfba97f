"""Folders of wheels for the setup's tests: the real uv and pip, and stand-ins for the libraries."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

from orefield.provider.install.requirements import ENGINE, requirements


def engine_python():
    return Path(os.environ["OREFIELD_PYTHON"])


@cache
def engine_folders():
    """Those of its base Python, its standard library and its packages."""
    paths = "sys.base_prefix, sysconfig.get_path('stdlib'), sysconfig.get_path('purelib')"
    command = [engine_python(), "-Xutf8", "-c", f"import sys, sysconfig; print({paths}, sep='\\n')"]
    return list(map(Path, subprocess.check_output(command, encoding="utf-8").splitlines()))


def write_wheel(folder, name, version="99", files=None):
    stem = f"{name.replace('-', '_')}-{version}"
    contents = {
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    } | (files or {})
    record = f"{stem}.dist-info/RECORD"
    contents[record] = "".join(f"{path},,\n" for path in [*contents, record])
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        for path, content in contents.items():
            wheel.writestr(path, content)


def write_group(folder, group, files=None):
    """Each library at its least release. `files` are by library."""
    for line in requirements([group]):
        name, version = re.match(r"([\w-]+).*?>=([\d.]+)", line).groups()
        write_wheel(folder, name, version, (files or {}).get(name))


def write_needed(folder):
    """NumPy's wheel shows a worker, and nothing else, the real libraries."""
    folder.mkdir()
    _, standard_library, packages = engine_folders()
    is_worker = "'orefield.engine.runtime.worker' in sys.orig_argv"
    link = f"import sys; {is_worker} and sys.path.append({ascii(str(packages))})"
    write_group(folder, ENGINE, {"numpy": {"link.pth": link}})
    uv = engine_python().with_name("uv.exe" if sys.platform == "win32" else "uv")
    write_wheel(folder, "uv", files={f"uv-99.data/scripts/{uv.name}": uv.read_bytes()})
    shutil.copy(next(standard_library.glob("ensurepip/_bundled/pip-*.whl")), folder)
    return folder


def isolated_variables():
    """No test may reach a real index, or be steered by this computer's pip or uv."""
    kept = {k: v for k, v in os.environ.items() if not re.search("^(PIP|UV)_|_proxy$", k, re.I)}
    base = engine_folders()[0]
    return kept | {
        "PATH": os.pathsep.join([kept["PATH"], str(base), str(base / "bin")]),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_RETRIES": "0",
        "PIP_INDEX_URL": (Path(__file__).parent / "no-index").as_uri(),
        "UV_NO_CONFIG": "1",
        "UV_PYTHON_DOWNLOADS": "never",
    }
