"""Picks the blocks whose realisations are kept, so that a file stays small for any model."""

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Floats, Integers
from .footprint import BlockFootprint
from .shapes.geology import Geology

_MOST_CANDIDATES, _MOST_KEPT_BLOCKS = 600_000, 40_000


def kept_blocks(
    geology: Geology, footprint: BlockFootprint, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """Also the number that each stands for. Rich ground, small domains and sheets are favoured."""
    blocks, stride = footprint.sample(_MOST_CANDIDATES, rng)
    if len(blocks) <= _MOST_KEPT_BLOCKS:
        return blocks, np.full(len(blocks), float(stride))
    grid, runs = footprint.grid, geology.geometry.logs
    centres = grid.numbered_centres(blocks)
    nearest = KDTree(runs.all.coordinates).query(centres)[1]
    grades, labels = np.abs(runs.all.values[nearest]), runs.labels[nearest] + 1
    in_sheets = np.zeros(len(blocks))
    for near, shares in geology.geometry.sheets.near(centres, grid.steps):
        in_sheets[near.members] += np.sqrt(shares)
    reasons = np.ones(len(blocks)), grades, np.bincount(labels)[labels] ** -0.75, in_sheets
    worth = np.sum([reason / (reason.sum() or 1) for reason in reasons], axis=0)
    chances = np.zeros(len(blocks))
    for _ in range(5):
        is_open = chances < 1
        chances[is_open] = (
            worth[is_open] / worth[is_open].sum() * (_MOST_KEPT_BLOCKS - np.sum(~is_open))
        )
        chances = np.minimum(chances, 1)
    # Even steps through the running sum spread the sample, and give each block its chance.
    is_kept = np.diff(np.floor(chances.cumsum() + rng.random()), prepend=0) > 0
    return blocks[is_kept], stride / chances[is_kept]
