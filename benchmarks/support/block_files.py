"""Reads a block model's file where GDAL's Python bindings aren't installed."""

import json
import subprocess
from pathlib import Path

import numpy as np

from ...engine.runtime.arrays import Floats


def read_blocks(path: Path) -> tuple[Floats, Floats]:
    """The centres and values of the estimated blocks, which must be cubes and not rotated."""
    about = json.loads(subprocess.check_output(["gdalinfo", "-json", str(path)]))
    raw = path.with_suffix(".raw")
    options = ["-q", "-of", "ENVI", "-co", "INTERLEAVE=BSQ"]
    subprocess.run(["gdal_translate", *options, str(path), str(raw)], check=True)
    values = np.fromfile(raw, np.float32).reshape(-1, *about["size"][::-1])
    x, size, _, y, _, _ = about["geoTransform"]
    top = float(about["bands"][0]["metadata"][""]["Z_TOP"])
    is_known = values > -1e30
    bench, row, column = (np.argwhere(is_known) + 0.5).T * size
    return np.column_stack([x + column, y - row, top - bench]), values[is_known]
