"""Prints the named benchmarks as Markdown tables: by default "peers", and with "all" every one."""

import platform
import re
import subprocess
import sys
from importlib.metadata import packages_distributions, version
from pathlib import Path

import psutil
from llvmlite.binding import get_host_cpu_name

NAMES = (
    *("peers", "interfaces", "kernels", "memory", "accuracy", "tuning", "comparison", "protocols"),
    *("tonnes", "tonnes_in_engine", "real_tonnes", "block_simulation", "block_kriging", "classes"),
    *("large_model", "grades", "blocks", "models", "realisations", "maps_and_targets", "sampling"),
    *(
        "laboratory",
        "levelling",
        "halos",
        "helpers",
        "prospects",
        "plans",
        "whole_survey",
        "limits",
    ),
)

names = NAMES if sys.argv[1:] == ["all"] else sys.argv[1:] or NAMES[:1]
if unknown := set(names) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
libraries = ("numpy", "numba", "scikit-learn", "pykrige", "scikit-gstat", "torch")
print(
    f"{platform.system()} {platform.machine()} ({get_host_cpu_name()}), "
    f"{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB"
)
xgboost = packages_distributions()["xgboost"][0]  # its CPU build has another name
releases = (f"{name} {version(name)}" for name in (*libraries, xgboost))
print(f"Python {platform.python_version()}", *releases, sep=", ")
for name in names:
    print(f"\n## {name.capitalize()}\n", flush=True)
    file = next(Path(__file__).parent.rglob(f"{name}.py"))
    source = file.read_text(encoding="utf-8")
    needs_qgis = re.search(r"^from (qgis|osgeo|\.+scripts\.headless)\b", source, re.MULTILINE)
    module = ".".join(file.relative_to(Path(__file__).parent).with_suffix("").parts)
    program = f"import orefield.benchmarks.{module} as benchmark; benchmark.main()"
    if status := subprocess.call(["python" if needs_qgis else sys.executable, "-c", program]):
        sys.exit(status)
