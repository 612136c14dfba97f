"""3D block kriging, beside gstat's. Neither time includes reading or writing."""

import tempfile
from pathlib import Path

import numpy as np

from ...engine.geostats.search import Search
from ...engine.geostats.search_estimate import SearchEstimator
from ...engine.geostats.variogram import Structure
from ...engine.geostats.variogram_text import parse_variogram
from ...engine.parallel import limited_threads, parallel_map
from ...engine.runtime.arrays import Floats
from ..support.gstat import gstat_seconds
from ..support.timing import header, row, timed

# The R script has the same. gstat searches a sphere, and has no limit for a hole.
_VARIOGRAM = parse_variogram(
    "0.2 nugget + 0.3 spherical(60, 36, 18, azimuth=30) + 0.5 spherical(200, 120, 60, azimuth=30)"
)
_SPHERE = Structure("spherical", 1, (1e4,))
_HOLES, _PER_HOLE, _SHAPE = 300, 60, (100, 80, 25)


def main() -> None:
    rng, holes = np.random.default_rng(7), np.arange(_HOLES).repeat(_PER_HOLE)
    collars = rng.uniform([0, 0, 0], [1000, 800, 5], (_HOLES, 3))
    headings = rng.normal([0.2, 0, 1], [0.1, 0.1, 0], (_HOLES, 3))
    places = collars[holes] + 4 * np.tile(np.arange(_PER_HOLE), _HOLES)[:, None] * headings[holes]
    grades = np.exp(np.sin(places / 90).sum(axis=1) / 2 + rng.normal(0, 0.4, len(holes)))
    centres = 10.0 * np.argwhere(np.ones(_SHAPE)) + 5

    def ours(per_hole: int = 24) -> Floats:
        search = Search(_SPHERE, most_per_hole=per_hole, fewest_holes=1)
        kriging = SearchEstimator(places, holes, grades[:, None], search, _VARIOGRAM)
        found = parallel_map(lambda some: kriging.at(some, 10 * np.eye(3)), np.split(centres, 10))
        return np.hstack([[part.estimates[:, 0], part.variance] for part in found])

    with tempfile.TemporaryDirectory() as scratch:
        tables = {"x,y,z,grade": np.column_stack([places, grades]), "x,y,z": centres}
        output = Path(scratch, "kriged.bin")
        theirs = gstat_seconds("gstat_blocks.R", tables, output)
        reference = np.fromfile(output).reshape(2, -1)
    seconds, found = timed(ours)
    with limited_threads(1):
        alone = timed(ours)[0]
    gaps = np.abs(found / reference - 1).max(axis=1)
    print(f"{len(centres):,} blocks of 4 × 4 × 4 points, from 24 of {len(places):,} composites.\n")
    header("Kriging", "Time", "gstat's over it", "Greatest difference: estimate, variance")
    row("gstat", f"{theirs:.1f} s", "1×", "")
    row("OreField", f"{seconds:.2f} s", f"{theirs / seconds:.0f}×", f"{gaps[0]:.0e}, {gaps[1]:.0e}")
    row("OreField, on one core", f"{alone:.2f} s", f"{theirs / alone:.0f}×", "")
    limited = timed(lambda: ours(6))[0]
    row("OreField, with 6 from each hole", f"{limited:.2f} s", f"{theirs / limited:.0f}×", "")
