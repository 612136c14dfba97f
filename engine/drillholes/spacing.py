"""How far apart holes are, and so how far each one's samples reach."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..runtime.arrays import Floats
from ..samples import Samples
from .runs import headings, in_hole_order

_PROBES, _SAMPLES = 400, 20_000
_SECTORS = 8
# On a square pattern, that reaches nine tenths of the way to the next hole.
_REACH_OVER_GAP = 0.75
_PAST_ENDS = 0.5
_USUAL_SHARE = 0.1  # of the drilled ground, which is drilled more closely than "usual"


@dataclass(frozen=True)
class Reach:
    """How far from a hole the ground is estimated, near each of some places.

    Only the share `past_ends` of that holds beyond a hole's end.
    """

    places: Floats
    distances: Floats
    past_ends: float = 1.0

    @classmethod
    def everywhere(cls, distance: float) -> Reach:
        return cls(np.zeros((1, 3)), np.array([float(distance)]))

    def __str__(self) -> str:
        return " to ".join(
            dict.fromkeys(
                f"{float(f'{d:.3g}'):g}" for d in (self.distances.min(), self.distances.max())
            )
        )


def hole_spacing(samples: Samples, rank: int, metric: Floats | None = None) -> Floats:
    """From samples all over the deposit, the distance to the `rank`th nearest other hole."""
    some = samples.subset(np.lexsort((*samples.coordinates.T, samples.holes))).thinned(_SAMPLES)
    some = some.subset(np.argsort(some.hole_groups, kind="stable"))
    starts = np.unique(some.hole_groups, return_index=True)[1]
    places = some.coordinates - some.coordinates.mean(axis=0)
    axes = np.ascontiguousarray(places.T if metric is None else metric @ places.T)
    probes = axes.T[:: math.ceil(len(some) / _PROBES), :, None]
    squares = [np.minimum.reduceat(((axes - at) ** 2).sum(axis=0), starts) for at in probes]
    return np.sqrt(np.sort(squares, axis=1)[:, min(rank, len(starts) - 1)])


def local_reach(samples: Samples) -> Reach:
    """Each hole reaches most of the way to its neighbours, so wide holes reach farther.

    None reaches less far than is usual over the drilled ground. Infill covers little of that,
    however many holes it has, so it takes no ground away.
    """
    some = in_hole_order(samples).thinned(_SAMPLES)
    probes = np.arange(0, len(some), math.ceil(len(some) / (2 * _PROBES)))
    gaps = np.fromiter(_gaps(some, probes), float)
    if not (is_known := gaps > 0).any():
        return Reach.everywhere(0)
    gaps, places = gaps[is_known], some.coordinates[probes[is_known]]
    # Scout holes far from the rest must not fill the country between them. Any one of these three
    # scales may be small for a sound pattern, such as shallow holes or one that is mostly infill.
    lengths = np.bincount(samples.holes, samples.lengths)
    widest = max(
        1.5 * float(np.quantile(gaps, 0.7)),
        0.6 * float(np.median(lengths[lengths > 0])),
        0.1 * float(np.linalg.norm(np.diff(np.quantile(places, [0.05, 0.95], axis=0), axis=0))),
    )
    gaps = np.minimum(gaps, widest)
    ranked = np.sort(gaps)
    usual = ranked[np.searchsorted((ranked**2).cumsum(), _USUAL_SHARE * ranked @ ranked)]
    return Reach(places, _REACH_OVER_GAP * np.maximum(gaps, usual), _PAST_ENDS)


def _gaps(samples: Samples, probes: np.ndarray) -> Iterator[float]:
    """The middle one of the distances to the next hole on each side, or 0 if there is none.

    The nearest holes alone would measure along a fence, and miss the gap between fences.
    """
    starts = np.unique(samples.holes, return_index=True)[1]
    axes = np.ascontiguousarray((samples.coordinates - samples.coordinates[0]).T)
    counts = np.diff(starts, append=len(samples))
    for probe, heading in zip(probes, headings(samples)[probes], strict=True):
        offsets = axes - axes[:, probe, None]
        squares = np.einsum("ij,ij->j", offsets, offsets)
        least = np.repeat(np.minimum.reduceat(squares, starts), counts)
        nearest = np.flatnonzero((squares == least) & (samples.holes != samples.holes[probe]))
        across = np.cross(heading, np.eye(3)[np.abs(heading).argmin()])
        x, y = np.array([across, np.cross(heading, across)]) @ offsets[:, nearest]
        sectors = np.round(np.arctan2(y, x) * _SECTORS / (2 * np.pi)).astype(int) % _SECTORS
        by_sector = np.full(_SECTORS, np.inf)
        np.minimum.at(by_sector, sectors, squares[nearest])
        found = by_sector[np.isfinite(by_sector)]
        yield float(np.median(np.sqrt(found))) if len(found) else 0.0
