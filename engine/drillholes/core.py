"""Every hole from its collar to its end, in segments that are assayed or not, and ore or not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats, Integers

# Of the grade above which half the metal lies. Mines' own cut-offs come out near this.
_ORE_SHARE = 1 / 3
_NUGGETS_ONE_IN = 500


@dataclass(frozen=True)
class Stretches:
    """Unassayed holes, pre-collars and tails."""

    holes: Integers
    starts: Floats
    ends: Floats
    cut_ore_short: Flags


@dataclass(frozen=True)
class Core:
    """Segments in order, with no gaps. `depths` are the ends of all holes, by their numbers."""

    holes: Integers
    starts: Floats
    ends: Floats
    is_assayed: Flags
    is_ore: Flags
    depths: Floats

    @cached_property
    def lengths(self) -> Floats:
        return self.ends - self.starts

    def runs(self, *keys: np.ndarray) -> Integers:
        """Numbers the runs of segments in one hole over which no key changes."""
        is_first = np.diff(self.holes, prepend=-1) != 0
        for key in keys:
            is_first[1:] |= key[1:] != key[:-1]
        return is_first.cumsum() - 1

    def run_lengths(self, key: np.ndarray) -> Floats:
        """For each segment, the length of its run."""
        run = self.runs(key)
        return np.bincount(run, self.lengths)[run]

    def per_hole(self, members: Flags) -> Floats:
        return np.bincount(self.holes, self.lengths * members, len(self.depths))

    def between(self, members: Flags, holes: Integers, tops: Floats, bottoms: Floats) -> Floats:
        """The length of `members` between two depths of each of `holes`."""
        drilled = np.append(0, self.lengths.cumsum())
        found = np.append(0, (self.lengths * members).cumsum())
        collars = drilled[np.searchsorted(self.holes, np.arange(len(self.depths)))][holes]
        above, below = (
            np.interp(collars + depths.clip(0, self.depths[holes]), drilled, found)
            for depths in (tops, bottoms)
        )
        return below - above

    def intercept_counts(self) -> tuple[Integers, Integers]:
        """How many separate runs of assays each hole has: with ore in them, and in all."""
        firsts = bounds(self.runs(self.is_assayed))[0]
        with_ore, assayed = (
            np.bincount(
                self.holes[firsts[np.logical_or.reduceat(members, firsts)]],
                minlength=len(self.depths),
            )
            for members in (self.is_ore, self.is_assayed)
        )
        return with_ore, assayed


def bounds(run: Integers) -> tuple[Integers, Integers]:
    """The first and the last member of each run."""
    return np.flatnonzero(np.diff(run, prepend=-1)), np.flatnonzero(np.diff(run, append=-1))


def ore_grade(grades: Floats, lengths: Floats) -> float:
    """A grade that parts ore from waste, and hardly depends on how much waste was assayed."""
    rows = np.flatnonzero(grades > 0)
    if not len(rows):
        return np.inf
    rows = rows[np.argsort(grades[rows])]
    nuggets = min(len(rows) // 10, max(2, len(rows) // _NUGGETS_ONE_IN))
    capped = np.minimum(grades[rows], grades[rows[-1 - nuggets]])
    metal = (capped * lengths[rows]).cumsum()
    return _ORE_SHARE * float(capped[np.searchsorted(metal, metal[-1] / 2)])
