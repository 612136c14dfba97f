"""A 3D variogram that is fitted to pairs of drill-hole samples, by their composite likelihood.

Holes are too few and too parallel to fill directional bins.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import KDTree

from ...runtime.arrays import Floats, Integers
from ..variogram import Structure, Variogram

FEWEST_TO_FIT, FEWEST_HOLES = 30, 4
_ANCHORS, _PARTNERS = 1500, 6
_THINNINGS = (1, 3, 9, 27, 81)
# Per pair. It holds a direction that the holes say nothing about to the other two.
_PULL_TO_ISOTROPY = 2e-3
_LOWER = np.tril_indices(3, -1)


@dataclass(frozen=True)
class PairFit:
    """A nugget and structures that share one ellipsoid. `ladder` has their shapes and sizes.

    Pairs in one hole far outnumber the rest, so only a share of them is used. Holes differ in
    campaign, laboratory and survey, which would pass for continuity along them: with
    `hole_effect`, that goes into the nugget.
    """

    ladder: Sequence[tuple[str, float]] = (("exponential", 1), ("exponential", 6))
    share_in_one_hole: float = 0.15
    hole_effect: bool = True
    greatest_anisotropy: float = 12.0

    def fit(self, places: Floats, holes: Integers, scores: Floats) -> Variogram:
        """`scores` have a variance of about 1. Of several columns, the variograms are summed."""
        # Rounded, so that a shift of the origin or a change of unit gives the very same model.
        extent = float(np.ptp(places, axis=0).max())
        places, scores = ((places - places[0]) / extent).round(6), scores.round(6)
        first, second = _pairs(places)
        is_kept = np.random.default_rng(0).random(len(first)) < self.share_in_one_hole
        is_kept |= (holes[first] != holes[second]) | (np.ptp(holes) == 0)
        first, second = first[is_kept], second[is_kept]
        lags = places[first] - places[second]
        unit = float(np.median(np.linalg.norm(lags, axis=1)))
        halves = ((scores[first] - scores[second]).reshape(len(lags), -1) ** 2).sum(axis=1) / 2
        apart = (holes[first] != holes[second]) * float(self.hole_effect)
        shares = [0.2, 0.05, *[0.8 / len(self.ladder)] * len(self.ladder)]
        start = np.concatenate([np.zeros(6), np.log(shares)])
        bounds = (
            [(-1.5, 3)] * 3 + [(-6, 6)] * 3 + [(-4 if self.hole_effect else -6, 0)] * len(shares)
        )
        pairs = np.ascontiguousarray(lags.T / unit), halves, apart
        found = minimize(self._misfit, start, pairs, "L-BFGS-B", True, bounds=bounds).x.round(2)
        nugget, between_holes, *sills = np.exp(found[6:]).tolist()
        first_rung = Structure.stretched("exponential", 1, _matrix(found) / (3 * unit * extent))
        ranges = np.minimum(first_rung.ranges, self.greatest_anisotropy * first_rung.ranges[-1])
        structures = (
            replace(first_rung, shape=shape, sill=sill, ranges=tuple((ranges * size).tolist()))
            for (shape, size), sill in zip(self.ladder, sills, strict=True)
        )
        return Variogram(nugget + between_holes * self.hole_effect, tuple(structures))

    def _misfit(
        self, parameters: Floats, lags: Floats, halves: Floats, apart: Floats
    ) -> tuple[float, Floats]:
        sills, stretch = np.exp(parameters[6:]), _matrix(parameters)
        stretched = stretch @ lags
        distance = np.sqrt(np.einsum("ij,ij->j", stretched, stretched))
        parts, rise = [np.ones(len(apart)), apart], np.zeros(len(apart))
        for (shape, size), sill in zip(self.ladder, sills[2:], strict=True):
            lag = distance / size
            left = np.exp(-lag) if shape == "exponential" else np.exp(-np.minimum(lag**2 / 3, 50))
            rise += sill / size * left * (1 if shape == "exponential" else 2 / 3 * lag)
            parts.append(1 - left)
        expected = sills @ parts
        slope = (1 - halves / expected) / expected / len(halves)
        by_entry = (stretched * (slope * rise / distance)) @ lags.T
        by_scale = (by_entry * stretch).sum(axis=1)
        by_shear = (by_entry * stretch.diagonal()[:, None])[_LOWER]
        bends = np.concatenate([parameters[:3] - parameters[:3].mean(), parameters[3:6], 0 * sills])
        value = (
            np.mean(np.log(expected) + halves / expected) + _PULL_TO_ISOTROPY * bends @ bends / 2
        )
        gradient = np.concatenate([by_scale, by_shear, sills * (parts @ slope)])
        return value, gradient + _PULL_TO_ISOTROPY * bends


def _matrix(parameters: Floats) -> Floats:
    shear = np.eye(3)
    shear[_LOWER] = parameters[3:6]
    return np.exp(parameters[:3, None]) * shear


def _pairs(places: Floats) -> tuple[Integers, Integers]:
    """Each anchor's nearest samples in ever thinner subsets, so that every scale has pairs."""
    rng = np.random.default_rng(0)
    anchors, order = rng.permutation(len(places))[:_ANCHORS], rng.permutation(len(places))
    subsets = [order[::step] for step in _THINNINGS if step == 1 or len(order) > step * _PARTNERS]
    ranks = list(range(1, min(_PARTNERS, len(places)) + 1))
    partners = np.hstack(
        [some[KDTree(places[some]).query(places[anchors], ranks)[1]] for some in subsets]
    )
    first, second = np.repeat(anchors, partners.shape[1]), partners.ravel()
    differ = (places[first] != places[second]).any(axis=1)
    return first[differ], second[differ]
