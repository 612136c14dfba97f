"""Tonnes, grade and metal above cut-offs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..geostats.bounds import ensemble_bounds
from ..runtime.arrays import Floats, Integers
from .class_rules import CLASSES
from .parcels import Parcels

ALL, MEASURED_AND_INDICATED = "All", "Measured + Indicated"
_DEFAULT_CUTOFFS = 20


@dataclass(frozen=True)
class Curve:
    """What is at or above each cut-off. `metals` are tonnes times grade, with a row per variable.

    With realisations, the figures are their means, and each range has a low and a high row.
    Parts of blocks add up to `blocks`.
    """

    domain: str
    category: str
    blocks: Floats
    tonnes: Floats
    metals: Floats
    tonnes_range: Floats
    metal_ranges: Floats

    @property
    def metal(self) -> Floats:
        return self.metals[0]

    @property
    def grades(self) -> Floats:
        return self.metals / np.where(self.tonnes > 0, self.tonnes, np.nan)


def round_step(rough: float) -> float:
    decade = 10.0 ** math.floor(math.log10(rough))
    return next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= rough)


def default_cutoffs(grades: Floats, at_least: float = -np.inf) -> Floats:
    """Round steps through all but the top of some grades, from zero unless they lie far from it."""
    low, high = float(grades.min()), max(float(np.quantile(grades, 0.995)), at_least)
    step = round_step((high - low) / _DEFAULT_CUTOFFS or abs(high) or 1.0)
    first = 0 if 0 <= low < high / 2 else math.floor(low / step)
    return np.array([float(f"{n * step:.10g}") for n in range(first, math.floor(high / step) + 1)])


@dataclass(frozen=True)
class Weighing:
    """A block's `volume`, and its density: its domain's if `typed`, a variable's, or the usual."""

    volume: float
    typed: Floats
    variable: int | None
    usual: float

    def densities(self, domains: Integers, grades: Floats) -> Floats:
        """`grades` are by variable first."""
        own = self.usual if self.variable is None else grades[self.variable]
        return np.where(np.isnan(self.typed[domains]), own, self.typed[domains])

    def tonnes(self, parcels: Parcels) -> Floats:
        """Of each parcel's whole block."""
        return self.volume * self.densities(parcels.domains, parcels.grades)


class Tally:
    """Sums by class, realisation, domain and cut-off. The cut-offs rise, and apply to `cut`.

    If `diluted`, whole blocks are taken or left.
    """

    def __init__(
        self, cutoffs: Floats, weighing: Weighing, cut: int = 0, diluted: bool = False
    ) -> None:
        # Grades are stored in 32 bits, where 0.3 is not quite 0.3.
        self._levels, self._weighing = cutoffs.astype(np.float32), weighing
        self._cut, self._is_diluted = cut, diluted
        self._sums: dict[int, Floats] = {}

    def add(self, parcels: Parcels) -> Self:
        for number in np.unique(parcels.classes).tolist() or [0]:
            self._add(number, parcels.subset(parcels.classes == number) if number else parcels)
        return self

    def curves(self, labels: Sequence[str] = ()) -> list[Curve]:
        """The whole model's, and then one for each of the domains' `labels` that has blocks."""
        return self._curves(list(self._sums), labels, ALL)

    def curves_by_class(self, labels: Sequence[str] = ()) -> list[Curve]:
        """Those of each class in turn, with Measured and Indicated together if there are both."""
        sets = {name: [number] for number, name in enumerate(CLASSES, 1) if number in self._sums}
        if {1, 2} <= set(self._sums):
            sets = dict(list(sets.items())[:2]) | {MEASURED_AND_INDICATED: [1, 2]} | sets
        return [curve for name, own in sets.items() for curve in self._curves(own, labels, name)]

    def _add(self, number: int, parcels: Parcels) -> None:
        domains, steps = len(self._weighing.typed), len(self._levels) + 1
        shape = len(parcels.shares), 2 + len(parcels.grades), domains, steps
        sums = self._sums.setdefault(number, np.zeros(shape))
        masses, cut = parcels.shares * self._weighing.tonnes(parcels), parcels.grades[self._cut]
        cut = parcels.whole_blocks(cut, masses) if self._is_diluted else cut
        for own, totals in enumerate(sums):
            cells = np.searchsorted(self._levels, cut[own].astype(np.float32), side="right")
            cells += parcels.domains * steps
            tonnes = masses[own] * parcels.weights
            amounts = (
                parcels.shares[own] * parcels.weights,
                tonnes,
                *tonnes * parcels.grades[:, own],
            )
            for total, amount in zip(totals, amounts, strict=True):
                total += np.bincount(cells, amount, total.size).reshape(total.shape)

    def _curves(self, numbers: list[int], labels: Sequence[str], category: str) -> list[Curve]:
        if not numbers:
            return []
        sums = np.sum([self._sums[number] for number in numbers], axis=0)
        above, has_blocks = sums[..., :0:-1].cumsum(axis=-1)[..., ::-1], sums[:, 0].any(axis=(0, 2))
        members = [(name, np.array(labels) == name) for name in sorted(set(labels))]
        return [
            _curve(name, category, above[:, :, some].sum(axis=2))
            for name, some in [(ALL, np.ones(len(has_blocks), dtype=bool)), *members]
            if has_blocks[some].any()
        ]


def _curve(name: str, category: str, sums: Floats) -> Curve:
    means, ranges = sums.mean(axis=0), ensemble_bounds(sums).swapaxes(0, 1)
    ranges = ranges if len(sums) > 1 else np.full(ranges.shape, np.nan)
    return Curve(name, category, means[0], means[1], means[2:], ranges[1], ranges[2:])
