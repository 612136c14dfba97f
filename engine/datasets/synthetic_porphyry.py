"""A made-up porphyry copper deposit whose true grades are known, for tutorials and tests.

Alteration wraps a leaning stock in shells. Weathering lays leached, oxide and enriched blankets
over it. Copper follows both, and varies within each zone.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from ..drillholes.desurvey import HolePath, directions
from ..drillholes.drill_tables import Collars, DrillTables, Intervals, Surveys
from ..resources.block_grid import BlockGrid
from ..runtime.arrays import Floats, Integers
from .drilling import numbered_rows
from .porphyry import Porphyry

GRADE = "Cu_pct"
_CORNER = (512_000.0, 7_009_600.0, 1250.0)
_BLOCKS = BlockGrid(_CORNER, (10.0, 10.0, 10.0), (30, 60, 60))
_CELLS = BlockGrid(_CORNER, (5.0, 5.0, 5.0), (60, 120, 120))
_ALTERATION = {"Potassic": 0.55, "Phyllic": 0.2, "Propylitic": 0.05}  # Cu %
_MINERALIZATION = {"Leached": 0.25, "Oxide": 1.1, "Supergene": 2.6, "Hypogene": 1.0}  # times that
_SAMPLE_LENGTH, _ASSAY_SCATTER = 2.0, 0.25


def make_porphyry(
    seed: int = 0, holes_per_side: int = 7, scatter: float = _ASSAY_SCATTER
) -> Porphyry:
    """`scatter` is the nugget: the standard deviation of an assay's logarithm about its cell's."""
    rng = np.random.default_rng(seed)

    def field(*cells: float) -> Floats:
        shape = _CELLS.shape[-len(cells) :]
        smooth = gaussian_filter(rng.normal(size=shape).astype(np.float32), cells, mode="wrap")
        return (smooth - smooth.mean()) / smooth.std()

    centres = _CELLS.centres(np.moveaxis(np.indices(_CELLS.shape), 0, -1))
    east, north, up = np.moveaxis(centres - np.add(_CORNER, [300, -300, -150]), -1, 0)
    ground = 1205 + 12 * field(20, 20).clip(-3, 3)
    depth = ground - centres[..., 2]
    radius = np.hypot((east - 0.35 * up) / 1.15, north + 0.2 * up) + 0.15 * up + 16 * field(7, 7, 7)
    alteration = np.digitize(radius, [95, 190])
    weathering = depth / np.exp(0.22 * field(10, 10))
    mineralization = np.digitize(weathering, [22, 36, 70])
    grades = np.array([*_ALTERATION.values()])[alteration]
    grades = grades * np.array([*_MINERALIZATION.values()])[mineralization]
    grades *= np.exp(0.22 * field(8, 6, 6) + 0.15 * field(1.5, 1.5, 1.5))

    def block_means(cells: Floats) -> Floats:
        pairs = [size for count in cells.shape for size in (count // 2, 2)]
        return cells.reshape(pairs).mean(axis=tuple(range(1, len(pairs), 2)))

    truth = np.where(block_means(depth) > 0, block_means(grades), np.nan)
    zones = {"alteration": alteration, "mineralization": mineralization}
    names = {"alteration": tuple(_ALTERATION), "mineralization": tuple(_MINERALIZATION)}
    tables = _drilled(rng, holes_per_side, scatter, ground, grades, zones)
    return Porphyry(tables, names, _BLOCKS, truth, block_means(ground))


def _drilled(
    rng: np.random.Generator,
    side: int,
    scatter: float,
    ground: Floats,
    grades: Floats,
    zones: dict[str, Integers],
) -> DrillTables:
    """Most holes are inclined, and all wander a little."""
    count = side**2
    spots = (np.indices((side, side)).reshape(2, -1).T + rng.uniform(0.2, 0.8, (count, 2))) / side
    rows, columns = (14 + spots.T * 92).astype(int)
    collars = _CELLS.centres(np.column_stack([0 * rows, rows, columns]))
    collars[:, 2] = ground[rows, columns].round(1)
    stations, assays = [], []
    logs: dict[str, list[Floats]] = {name: [] for name in zones}
    for hole, collar in enumerate(collars):
        depths = np.arange(0, 300, 40.0)
        azimuths = (rng.choice([90, 270]) + rng.normal(0, 2, len(depths)).cumsum()).round(1)
        dips = np.minimum(
            rng.choice([70, 80, 88]) + rng.normal(0, 0.6, len(depths)).cumsum(), 90
        ).round(1)
        starts = np.arange(0, rng.uniform(170, 260), _SAMPLE_LENGTH)
        path = HolePath(collar, depths, directions(azimuths, dips))
        indices, inside = _CELLS.indices(path.at(starts + _SAMPLE_LENGTH / 2))
        cells, starts = tuple(indices[inside].T), starts[inside]
        ends = starts + _SAMPLE_LENGTH
        stations.append(_with_hole(hole, depths, azimuths, -dips)[depths <= ends[-1]])
        noise = rng.lognormal(-(scatter**2) / 2, scatter, len(starts))
        assays.append(_with_hole(hole, starts, ends, (grades[cells] * noise).round(3)))
        for name, codes in zones.items():
            firsts = np.flatnonzero(np.diff(codes[cells], prepend=-1))
            bottoms = np.append(starts[firsts[1:]], ends[-1])
            logs[name].append(_with_hole(hole, starts[firsts], bottoms, codes[cells][firsts]))
    unknown = np.full(count, np.nan)
    holes, *survey = np.concatenate(stations).T
    return DrillTables(
        tuple(f"SYN-{number:02}" for number in range(1, count + 1)),
        Collars(numbered_rows("collars", np.arange(count)), collars, unknown, unknown, unknown),
        Surveys(numbered_rows("surveys", holes), *survey),
        _intervals("assays", GRADE, assays),
        tuple(_intervals(name, name, parts) for name, parts in logs.items()),
    )


def _with_hole(hole: int, *columns: np.ndarray) -> Floats:
    return np.column_stack([np.full(len(columns[0]), hole), *columns])


def _intervals(table: str, column: str, parts: list[Floats]) -> Intervals:
    holes, starts, ends, values = np.concatenate(parts).T
    return Intervals(numbered_rows(table, holes), starts, ends, {column: values})
