"""Realisations of a sample of the blocks, from which the tonnes above any cut-off are summed."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from ..runtime.arrays import Flags, Floats, Integers

REALISATIONS = 50


@dataclass(frozen=True)
class Parcels:
    """A parcel is one domain's part of one block, and stands for `weights` such parts.

    `blocks` count along the rows, bench by bench. `shares` of the block are by realisation and
    parcel, and `grades` by variable, realisation and parcel. `classes` may be empty.
    """

    blocks: Integers
    domains: Integers
    weights: Floats
    shares: Floats
    grades: Floats
    classes: Integers = field(default_factory=lambda: np.empty(0, dtype=int))

    @classmethod
    def of_estimates(
        cls,
        first: int,
        grades: Floats,
        domains: Floats | None = None,
        classes: Floats | None = None,
    ) -> Parcels:
        """The blocks of a bench that starts at the number `first`. `grades` are by variable."""
        known = ~np.isnan(grades[0])
        blocks, ones = first + np.flatnonzero(known), np.ones((1, known.sum()))
        codes = 0 * blocks if domains is None else np.nan_to_num(domains[known]).astype(int)
        parcels = cls(blocks, codes, ones[0], ones, grades[:, None, known])
        return parcels if classes is None else replace(parcels, classes=classes[known].astype(int))

    def subset(self, members: Flags | Integers) -> Parcels:
        places = self.blocks[members], self.domains[members], self.weights[members]
        classes = self.classes[members] if len(self.classes) else self.classes
        return Parcels(*places, self.shares[:, members], self.grades[..., members], classes)

    def usual_cutoff(self, variable: int = 0) -> float:
        return usual_cutoff(self.grades[variable].ravel(), (self.shares * self.weights).ravel())

    def whole_blocks(self, values: Floats, masses: Floats) -> Floats:
        """For each parcel, the mean of these values over its whole block, weighted by mass."""
        numbers = np.unique(self.blocks, return_inverse=True)[1]
        means = [
            np.bincount(numbers, mass * own) / np.maximum(np.bincount(numbers, mass), 1e-300)
            for mass, own in zip(masses, values, strict=True)
        ]
        return np.array(means, dtype=np.float32)[:, numbers]


def usual_cutoff(grades: Floats, weights: Floats) -> float:
    """A round figure near half the grade of the rock that the average unit of metal is in."""
    metal = weights * np.maximum(grades, 0)
    return float(f"{metal @ grades / (2 * metal.sum()):.1g}") if metal.any() else 0.0
