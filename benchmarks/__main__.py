"""Prints the named benchmarks as Markdown tables: by default "peers", and with "all" every one."""

import importlib
import platform
import sys
from importlib.metadata import version

import psutil
from llvmlite.binding import get_host_cpu_name

NAMES = (
    *("peers", "interfaces", "kernels", "memory", "accuracy", "tuning", "comparison", "protocols"),
    *("grades", "blocks", "models", "realisations", "siting", "sampling", "limits"),
)

names = NAMES if sys.argv[1:] == ["all"] else sys.argv[1:] or NAMES[:1]
if unknown := set(names) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
libraries = ("numpy", "numba", "scikit-learn", "pykrige", "scikit-gstat", "xgboost", "torch")
print(
    f"{platform.system()} {platform.machine()} ({get_host_cpu_name()}), "
    f"{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB"
)
print(", ".join(f"{name} {version(name)}" for name in libraries))
for name in names:
    print(f"\n## {name.capitalize()}\n", flush=True)
    importlib.import_module(f"orefield.benchmarks.{name}").main()
