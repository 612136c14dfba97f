"""Settles which sign of dip is down, so that no hole goes into the sky."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.progress import Progress
from .core import Core
from .ground import LEVEL, are_underground, heights_in_air
from .ore_between_levels import ore_agreement

IN_WORDS = {
    "negative": "negative downwards",
    "positive": "positive downwards",
    "from vertical": "measured from straight down",
}
MIRROR = np.array([1.0, 1.0, -1.0])
_CLEAR_MAJORITY = 0.6
# Of one correlation over another.
_CLEAR_LEAD = 0.25


@dataclass(frozen=True)
class Aims:
    """Every collared hole as a straight line. `headings` are NaN where a table has none."""

    holes: Integers
    collars: Floats
    headings: Floats
    core: Core

    @property
    def lengths(self) -> Floats:
        return self.core.depths[self.holes]

    @cached_property
    def is_underground(self) -> Flags:
        return are_underground(self.collars, self.headings[:, 2], self.lengths)

    def heights_in_air(self, mirrored: bool = False) -> Floats:
        """Of the ends of surface holes that climb. All others have 0."""
        headings, is_surface = self.headings * (MIRROR if mirrored else 1), ~self.is_underground
        heights, climbs = np.zeros(len(headings)), is_surface & (headings[:, 2] > LEVEL)
        if climbs.any():
            reaches = headings[climbs] * self.lengths[climbs, None]
            heights[climbs] = heights_in_air(
                self.collars[climbs], reaches, self.collars[is_surface]
            )
        return heights


def convention_of(table: str, aims: Aims, progress: Progress) -> str:
    """Which sign is down, "negative" or "positive". `aims` are drawn as if it were negative."""
    rises = np.nan_to_num(aims.headings[:, 2])
    if not rises.any():
        return "negative"

    def taken(is_positive: bool, why: str, say: Callable[[str], None] = progress.note) -> str:
        convention = "positive" if is_positive else "negative"
        say(f"Dips in '{table}' are taken as {IN_WORDS[convention]}, {why}.")
        return convention

    as_negative, as_positive = aims.heights_in_air(), aims.heights_in_air(mirrored=True)
    in_air = as_negative + as_positive
    larger = as_negative if as_negative.sum() > as_positive.sum() else as_positive
    # Where every hole is turned into the ground anyway, the convention changes nothing.
    matters = ((rises != 0) & (in_air == 0)).any()
    if in_air.any() and (larger.sum() >= _CLEAR_MAJORITY * in_air.sum() or not matters):
        return taken(
            larger is as_negative,
            f"which keeps {np.count_nonzero(larger):,} surface holes in the ground. "
            f"{aims.is_underground.sum():,} holes start underground",
        )
    upright, mirrored = (
        max(0, ore_agreement(aims.core, aims.holes, aims.collars, aims.headings * sign))
        for sign in (1, MIRROR)
    )
    if abs(upright - mirrored) >= _CLEAR_LEAD:
        return taken(mirrored > upright, "as only then does the ore join up between levels")
    positive = aims.lengths @ (rises > 0) / (aims.lengths @ (rises != 0))
    if not in_air.any() and (positive <= _CLEAR_MAJORITY or (rises >= 0).all()):
        return taken(
            positive > _CLEAR_MAJORITY,
            f"as {'is usual' if (rises < 0).any() else 'none is negative'}, though no surface hole "
            "shows it. Check the traces, and set DIPS if they are upside down",
            progress.warn,
        )
    why = "its surface holes have both signs" if in_air.any() else "it has no surface holes"
    raise InputError(
        f"In '{table}', {(rises > 0).sum():,} holes have positive dips and {(rises < 0).sum():,} "
        f"have negative ones. Nothing shows which point down, as {why}. Say which, with DIPS."
    )
