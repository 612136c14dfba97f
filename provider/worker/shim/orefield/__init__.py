"""Alone on the worker's PYTHONPATH, this shows it the plugin's folder and no other plugin."""

import sys
from pathlib import Path

__path__ = [str(Path(__file__).resolve().parents[4])]

from .engine import PYTHON_VERSION  # type: ignore[import-untyped]

# Here, as an older Python can't even read the engine's other modules.
if sys.version_info < PYTHON_VERSION:
    needed = "It needs Python {}.{}".format(*PYTHON_VERSION)
    sys.exit(f"{needed}, and {sys.executable} is {sys.version.split()[0]}.")
