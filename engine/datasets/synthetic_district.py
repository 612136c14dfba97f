"""A made-up copper district whose true field is known, for tutorials and tests."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from ..grid import Grid
from ..runtime.arrays import Floats
from .district import District

_GRID = Grid(left=500_000.0, top=7_015_000.0, cell_size=50.0, columns=400, rows=300)
_REGIONAL_SAMPLES, _FOLLOW_UP_SAMPLES = 420, 180
_FAULTS, _DEPOSITS = 9, 5
_ASSAY_ERROR = 0.12
# Copper (ppm), magnetic response (nT) and gravity response (mGal) of each rock, bottom to top.
_ROCKS = {
    "Sandstone": (14.0, -60.0, -4.0),
    "Shale": (32.0, -20.0, -1.0),
    "Granite": (11.0, 10.0, -7.0),
    "Andesite": (48.0, 90.0, 2.0),
    "Basalt": (75.0, 220.0, 7.0),
}


def make_district(seed: int = 0) -> District:
    """Copper follows the rock, the faults and five deposits. Follow-up samples chase the highs."""
    rng = np.random.default_rng(seed)
    centres = _GRID.centres()

    def field(*cells: float) -> Floats:
        smooth = gaussian_filter(rng.normal(size=_GRID.shape), cells, mode="wrap")
        return (smooth - smooth.mean()) / smooth.std()

    def closeness(points: Floats, metres: float) -> Floats:
        return np.exp(-KDTree(points).query(centres)[0] / metres)

    layering = field(22, 45) + 0.12 * field(5, 5)
    lithology = np.digitize(layering, np.quantile(layering, [0.22, 0.45, 0.62, 0.83]))
    background, magnetism, density = np.array(list(_ROCKS.values()))[lithology].transpose(2, 0, 1)
    faults = tuple(_fault(rng) for _ in range(_FAULTS))
    on_faults = np.concatenate(faults)
    deposits = np.array([fault[len(fault) // 2] for fault in faults[:_DEPOSITS]])
    alteration = closeness(deposits, 650)
    truth = gaussian_filter(background, 2) * np.exp(
        0.7 * closeness(on_faults, 350) + 2.3 * alteration + 0.3 * field(14, 14) + 0.1 * field(2, 2)
    )

    regional = rng.choice(truth.size, _REGIONAL_SAMPLES, replace=False)
    appeal = truth.ravel() ** 2
    appeal[regional] = 0
    follow_up = rng.choice(truth.size, _FOLLOW_UP_SAMPLES, replace=False, p=appeal / appeal.sum())
    cells = np.concatenate([regional, follow_up])
    within_cell = rng.uniform(-0.45, 0.45, (len(cells), 2)) * _GRID.cell_size
    assay_error = rng.lognormal(-(_ASSAY_ERROR**2) / 2, _ASSAY_ERROR, len(cells))
    return District(
        _GRID,
        truth,
        magnetics=gaussian_filter(magnetism, 3) + 420 * alteration + 22 * field(4, 4),
        gravity=gaussian_filter(density, 10) + 3 * alteration + 1.2 * field(30, 30),
        lithology=lithology,
        rock_names=tuple(_ROCKS),
        faults=faults,
        deposits=deposits,
        sample_coordinates=(centres.reshape(-1, 2)[cells] + within_cell).round(1),
        sample_values=(truth.ravel()[cells] * assay_error).round(1),
        is_follow_up=np.arange(len(cells)) >= _REGIONAL_SAMPLES,
    )


def _fault(rng: np.random.Generator) -> Floats:
    """A gently bending line, of one of two conjugate sets, with a vertex every 50 m."""
    left, bottom, right, top = _GRID.extent
    vertices = int(rng.integers(120, 240))
    strike = np.radians(rng.choice([40, 125]) + rng.normal(0, 8))
    headings = strike + rng.normal(0, 0.015, vertices).cumsum()
    line = 50 * np.column_stack([np.sin(headings), np.cos(headings)]).cumsum(axis=0)
    line += rng.uniform([left + 2000, bottom + 2000], [right - 2000, top - 2000]) - line.mean(
        axis=0
    )
    return line[((line > [left, bottom]) & (line < [right, top])).all(axis=1)]
