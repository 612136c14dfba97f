"""Settles which sign of dip is down, so that no hole goes into the sky."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats
from ..errors import InputError
from ..progress import Progress
from .ground import LEVEL, are_underground, heights_in_air

IN_WORDS = {
    "negative": "negative downwards",
    "positive": "positive downwards",
    "from vertical": "measured from straight down",
}
MIRROR = np.array([1.0, 1.0, -1.0])
_CLEAR_MAJORITY = 0.6


@dataclass(frozen=True)
class Aims:
    """Every collared hole as a straight line. `headings` are NaN where a table has none."""

    collars: Floats
    headings: Floats
    lengths: Floats

    @cached_property
    def is_underground(self) -> Flags:
        return are_underground(self.collars, self.headings[:, 2])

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
    """ "negative" or "positive" is down. `aims` are drawn as if it were negative."""
    rises = np.nan_to_num(aims.headings[:, 2])
    upside_down, upright = aims.heights_in_air(), aims.heights_in_air(mirrored=True)
    in_air = upside_down.sum() + upright.sum()
    # Where every hole is turned into the ground anyway, the convention changes nothing.
    matters = ((rises != 0) & (upside_down + upright == 0)).any()
    larger = max(upside_down.sum(), upright.sum())
    if in_air and (larger >= _CLEAR_MAJORITY * in_air or not matters):
        convention = "positive" if upside_down.sum() > upright.sum() else "negative"
        kept = np.count_nonzero(upside_down if convention == "positive" else upright)
        progress.note(
            f"Dips in '{table}' are taken as {IN_WORDS[convention]}, which keeps {kept:,} surface "
            f"holes in the ground. {aims.is_underground.sum():,} holes start underground."
        )
        return convention
    positive, negative = aims.lengths @ (rises > 0), aims.lengths @ (rises < 0)
    if not positive + negative:
        return "negative"
    if not in_air and (not negative or positive <= _CLEAR_MAJORITY * (positive + negative)):
        convention = "negative" if negative else "positive"
        progress.warn(
            f"No surface hole shows which way is down in '{table}'. Dips are taken as "
            f"{IN_WORDS[convention]}, as {'is usual' if negative else 'none is negative'}. Check "
            "the traces, and set DIPS if they are upside down."
        )
        return convention
    why = "its surface holes have both signs" if in_air else "it has no surface holes"
    raise InputError(
        f"In '{table}', {(rises > 0).sum():,} holes have positive dips and {(rises < 0).sum():,} "
        f"have negative ones. Nothing shows which point down, as {why}. Say which, with DIPS."
    )
