"""Runs the benchmarks named on the command line, or all, and prints Markdown tables."""

import importlib
import os
import platform
import sys
from importlib.metadata import version

NAMES = (
    *("peers", "kernels", "interfaces", "memory", "accuracy", "tuning", "comparison", "protocols"),
    *("grades", "blocks", "models", "realisations", "sampling", "limits"),
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
libraries = ("numpy", "numba", "scikit-learn", "pykrige", "scikit-gstat", "xgboost", "torch")
print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores")
print(", ".join(f"{name} {version(name)}" for name in libraries))
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name.capitalize()}\n", flush=True)
    importlib.import_module(f"orefield.benchmarks.{name}").main()
