"""Made-up geochemical surveys of known truth, sampled as people do, to check maps and targets."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from ..grid import Grid
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import BELOW_LIMIT, Samples

SIDE = 10_000.0
KINDS = (
    *("skewed", "extreme sample", "infill", "sited by eye", "censored"),
    *("anisotropic", "contact", "outline", "hot spots", "symmetric"),
)
_LEFT, _TOP = 500_000.0, 7_010_000.0
_SAMPLES, _FOLLOWED_UP, _INFILL_EACH = 500, 30, 5
_ASSAY_ERROR, _CENSORED_SHARE, _FREAK = 0.05, 0.6, 200


@dataclass(frozen=True)
class Survey:
    """`truth` is what a sample would hold in each cell, and NaN beyond the surveyed ground."""

    grid: Grid
    truth: Floats
    samples: Samples


def make_survey(kind: str, seed: int, cells_a_side: int = 100) -> Survey:
    """The seed also draws the skew, the range and the nugget, so no two surveys are alike."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    grid = Grid(_LEFT, _TOP, SIDE / cells_a_side, cells_a_side, cells_a_side)
    truth = _ground(kind, grid, rng)
    rows, columns = np.unravel_index(_sampled_cells(kind, truth, grid, rng), grid.shape)
    places = grid.centres()[rows, columns]
    places += rng.uniform(-0.4, 0.4, places.shape) * grid.cell_size
    assays = truth[rows, columns] * rng.lognormal(-(_ASSAY_ERROR**2) / 2, _ASSAY_ERROR, len(rows))
    censored = np.zeros(len(assays), dtype=np.int8)
    if kind == "extreme sample":
        assays[rng.integers(len(assays))] = _FREAK * assays.mean()
    if kind == "censored":
        limit = float(f"{np.quantile(assays, _CENSORED_SHARE):.2g}")
        censored[assays < limit], assays[assays < limit] = BELOW_LIMIT, limit / 2
    return Survey(grid, truth, Samples("Cu_ppm", places, assays, "m", censored=censored))


def _ground(kind: str, grid: Grid, rng: np.random.Generator) -> Floats:
    centres = grid.centres()
    length, nugget = rng.uniform(250, 700), rng.uniform(0.05, 0.3)
    stretch = rng.uniform(3, 6) if kind == "anisotropic" else 1.0
    scores = (1 - nugget) ** 0.5 * _field(grid, length, float(rng.choice([0.5, 1.0])), stretch, rng)
    scores += nugget**0.5 * rng.standard_normal(grid.shape)
    if kind == "symmetric":
        return np.maximum(50 + 10 * scores, 1)
    is_mild = kind in ("extreme sample", "contact", "hot spots")
    truth = 30 * np.exp(scores * (rng.uniform(0.4, 0.7) if is_mild else rng.uniform(0.7, 1.2)))
    if kind == "contact":
        rock = _field(grid, 1500, 2.0, 1.0, rng)
        truth *= np.where(rock > np.quantile(rock, rng.uniform(0.5, 0.8)), rng.uniform(3, 8), 1)
    if kind == "hot spots":
        for spot in rng.permutation(centres.reshape(-1, 2))[:8]:
            squared = ((centres - spot) ** 2).sum(axis=-1) / rng.uniform(200, 450) ** 2
            truth *= 1 + rng.uniform(4, 25) * np.exp(-squared)
    if kind == "outline":
        land = _field(grid, 1500, 2.0, 1.0, rng)
        truth[land < np.median(land)] = np.nan
    return truth


def _field(
    grid: Grid, length: float, smoothness: float, stretch: float, rng: np.random.Generator
) -> Floats:
    """A Matérn field of variance 1, made apart from the code that it is to check."""
    size, turn = 2 * grid.rows, rng.uniform(-0.5, 0.5)
    south, east = np.meshgrid(
        fft.fftfreq(size, grid.cell_size), fft.fftfreq(size, grid.cell_size), indexing="ij"
    )
    along = (east * np.cos(turn) + south * np.sin(turn)) * stretch**0.5
    across = (south * np.cos(turn) - east * np.sin(turn)) / stretch**0.5
    power = (1 + (2 * np.pi * length) ** 2 * (along**2 + across**2)) ** -(smoothness + 1)
    waves = fft.fft2(rng.standard_normal((size, size))) * np.sqrt(power / power.mean())
    return fft.ifft2(waves).real[: grid.rows, : grid.columns]


def _sampled_cells(kind: str, truth: Floats, grid: Grid, rng: np.random.Generator) -> Integers:
    if kind == "anisotropic":  # lines across the strike, 800 m apart, with a sample every 200 m
        rows, columns = (np.arange(step / 2, SIDE, step) // grid.cell_size for step in (200, 800))
        return np.add.outer(rows * grid.columns, columns).astype(int).ravel()
    values = truth.ravel()
    is_land: Flags = np.isfinite(values)
    cells = rng.choice(np.flatnonzero(is_land), _SAMPLES, replace=False)
    regional, more = cells[: -_FOLLOWED_UP * _INFILL_EACH], _FOLLOWED_UP * _INFILL_EACH
    if kind == "sited by eye":
        appeal = values ** rng.uniform(1, 2)
        cells = np.append(regional, rng.choice(len(values), more, False, appeal / appeal.sum()))
    if kind == "infill":
        highs = regional[np.argsort(values[regional])[-_FOLLOWED_UP:]].repeat(_INFILL_EACH)
        steps = rng.normal(0, 200 / grid.cell_size, (2, more)).round().astype(int)
        near = np.ravel_multi_index(np.unravel_index(highs, grid.shape) + steps, grid.shape, "clip")
        cells = np.append(regional, near)
    return np.unique(cells)
