"""Checks each domain as a reviewer would, against nearest neighbours and a change of support."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Floats, Integers
from .realisations import Realisations
from .shapes.geology import Geology
from .statement import DomainCheck

_MOST_ESTIMATED, _CHECKED_SLICES, _DRAWN_SLICES = 4000, 5, 15


class Swaths(NamedTuple):
    """By east, north and up, the slices' middles, mean grades, and nearest composites' grades."""

    name: str
    slices: list[Floats]


def check_domains(
    geology: Geology,
    realisations: Realisations,
    estimate: Callable[[Floats, Integers], Floats],
    names: Sequence[str],
) -> tuple[list[DomainCheck], list[Swaths]]:
    """Most metal first. `estimate` gives the block model's grade at places, in given domains."""
    samples, parcels, parts = geology.samples, realisations.parcels, realisations.parts
    grades, masses = parcels.grades[0], parcels.shares * parcels.weights.astype(np.float32)
    cutoff = parcels.usual_cutoff()
    volumes, means = masses.mean(axis=0, dtype=float), grades.mean(axis=0, dtype=float)
    ore = (masses * (grades >= cutoff)).mean(axis=0, dtype=float)
    metal = (masses * grades * (grades >= cutoff)).mean(axis=0, dtype=float)
    by_support = realisations.ore_by_support(cutoff)
    ground = realisations.ground.nearest_to(samples, np.ones(len(samples), dtype=bool))
    unassayed = samples.unassayed if len(samples.unassayed) else np.zeros(len(samples))
    found = []
    for domain in np.unique(parcels.domains[volumes > 0]):
        own, members = np.flatnonzero(parcels.domains == domain), geology.labels == domain
        centres, weights = (
            realisations.centres[parts.blocks[own]],
            volumes[own] / volumes[own].sum(),
        )
        values = samples.values[members]
        nearest = values[KDTree(samples.coordinates[members]).query(centres)[1]]
        nearest_mean = float(np.average(values, weights=ground[members] + 1e-9))
        # The swaths show the trend, as the mean has a check of its own.
        nearest = nearest + nearest_mean - weights @ nearest
        in_ore = means[own][KDTree(centres).query(samples.coordinates[members])[1]] >= cutoff
        # Even steps through the running volume pick parts that all stand for as much.
        picks = np.searchsorted(
            weights.cumsum(), (np.arange(_MOST_ESTIMATED) + 0.5) / _MOST_ESTIMATED
        )
        picks, counts = np.unique(picks, return_counts=True)
        estimates = estimate(centres[picks], np.full(len(picks), domain))
        mean = float(weights @ means[own])
        gaps = [
            np.abs(
                np.subtract(*_slices(axis, weights, means[own], nearest, _CHECKED_SLICES)[1:])
            ).mean()
            for axis in centres.T
        ]
        check = DomainCheck(
            names[domain],
            int(members.sum()),
            cutoff,
            float(metal[own].sum() / (metal.sum() or 1)),
            float(volumes[own].sum() / volumes.sum()),
            float(ground[members].sum() / ground.sum()),
            mean,
            float(counts @ (estimates - means[own][picks]) / counts.sum() + mean),
            nearest_mean,
            float(max(gaps) / (abs(mean) or 1)),
            float(unassayed[members] @ in_ore),
            float(unassayed[members] @ in_ore / (samples.lengths[members] @ in_ore or 1)),
            float(ore[own].sum() / volumes[own].sum()),
            float(weights @ by_support[own]),
        )
        slices = [_slices(axis, weights, means[own], nearest, _DRAWN_SLICES) for axis in centres.T]
        found.append((check, Swaths(check.name, slices)))
    found.sort(key=lambda each: (-each[0].metal_share, -each[0].volume))
    return [check for check, _ in found], [swaths for check, swaths in found if check.matters]


def _slices(axis: Floats, weights: Floats, grades: Floats, nearest: Floats, count: int) -> Floats:
    """Of about equal volume."""
    levels, of_part = np.unique(axis, return_inverse=True)
    by_level = np.bincount(of_part, weights, len(levels))
    numbers = ((by_level.cumsum() - by_level / 2) * count).astype(int)[of_part]
    totals = np.bincount(numbers, weights)
    sums = np.array([np.bincount(numbers, weights * each) for each in (axis, grades, nearest)])
    return sums[:, totals > 0] / totals[totals > 0]
