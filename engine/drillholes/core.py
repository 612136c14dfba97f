"""Every hole from its collar to its end, in segments that are assayed or not, and ore or not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..errors import InputError
from ..runtime.arrays import Flags, Floats, Integers
from ..tables.analytes import is_calculated, is_measurement
from ..tables.names import listed
from .segments import Segments

# Ore starts at a quarter of the grade above which a third of the anomalous metal lies.
_OF_GRADE, _OF_METAL = 1 / 4, 1 / 3
_SMOOTHED, _NUGGETS_ONE_IN = 5, 500


@dataclass(frozen=True)
class Stretches:
    """Unassayed holes, pre-collars and tails."""

    holes: Integers
    starts: Floats
    ends: Floats
    cut_ore_short: Flags


@dataclass(frozen=True)
class Core:
    """Segments in order, with no gaps. `depths` are the ends of all holes, by their numbers.

    `richness` is the main metal's grade over the least that counts as ore, and 0 without an assay.
    """

    holes: Integers
    starts: Floats
    ends: Floats
    is_assayed: Flags
    richness: Floats
    depths: Floats

    @cached_property
    def is_ore(self) -> Flags:
        return self.richness >= 1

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


def assayed_core(
    segments: Segments, inside: Flags, grades: dict[str, Floats], sought: list[str], depths: Floats
) -> Core:
    """Of the segments that are `inside` a hole, which `grades` follow."""
    starts, ends = segments.starts[inside], segments.ends[inside]
    if not grades:  # there are only logs, so no core is missing or barren
        return Core(segments.holes[inside], starts, ends, ends > starts, 0 * starts, depths)
    assays = [name for name in grades if name in sought or not is_measurement(name)] or list(grades)
    is_assayed = ~np.isnan([grades[name] for name in assays]).all(axis=0)
    if direct := [grades[name] for name in assays if not is_calculated(name)]:
        is_assayed &= ~np.isnan(direct).all(axis=0) | np.any(
            [abs(grades[n]) > 0 for n in assays], axis=0
        )
    if not is_assayed.any():
        raise InputError(f"No interval of a collared hole has a value of {listed(assays)}.")
    # By-products are assayed less often, so the first of the best covered metals marks the ore.
    metals = [grades[name] for name in sought or assays]
    covered = np.array([(ends - starts) @ ~np.isnan(values) for values in metals])
    main = metals[np.argmax(covered >= 0.9 * covered.max())]
    richness = np.nan_to_num(main) / ore_grade(main, ends - starts)
    return Core(segments.holes[inside], starts, ends, is_assayed, richness, depths)


def bounds(run: Integers) -> tuple[Integers, Integers]:
    """The first and the last member of each run."""
    return np.flatnonzero(np.diff(run, prepend=-1)), np.flatnonzero(np.diff(run, append=-1))


def ore_grade(grades: Floats, lengths: Floats) -> float:
    """A grade that parts ore from waste, and hardly depends on how much waste was assayed."""
    rows = np.flatnonzero(grades > 0)
    if not len(rows):
        return np.inf
    # Ore comes in runs, so a running mean damps both nuggets and the noise of the background.
    smooth = uniform_filter1d(grades[rows], _SMOOTHED)
    order = np.argsort(smooth)
    nuggets = min(len(rows) // 10, max(_SMOOTHED, len(rows) // _NUGGETS_ONE_IN))
    capped = np.minimum(smooth[order], smooth[order[-1 - nuggets]])
    metal = ((capped - np.median(capped)).clip(min=0) * lengths[rows[order]]).cumsum()
    return _OF_GRADE * float(capped[np.searchsorted(metal, (1 - _OF_METAL) * metal[-1])])
