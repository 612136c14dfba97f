"""Lets a benchmark or a test that runs in QGIS's Python call what runs only in the engine's."""

import os
import pickle
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def in_engine(function: str, *arguments: object) -> Any:
    """`function` is like "engine.datasets.synthetic_district:make_district"."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "call.pickle")
        file.write_bytes(pickle.dumps((f"orefield.{function}", arguments)))
        subprocess.run([os.environ["OREFIELD_PYTHON"], "-m", __name__, file], check=True)
        return pickle.loads(file.read_bytes())


if __name__ == "__main__":
    file = Path(sys.argv[1])
    name, arguments = pickle.loads(file.read_bytes())
    file.write_bytes(pickle.dumps(pkgutil.resolve_name(name)(*arguments)))
