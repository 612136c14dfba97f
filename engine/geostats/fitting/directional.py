"""Experimental variograms of drill holes: down the holes, and along an ellipsoid's three axes."""

import numpy as np

from ...runtime.arrays import Floats, Integers
from ..variogram import Structure
from .experimental import Lags

_ANCHORS, _PARTNERS = 800, 3000
_CONE = np.cos(np.radians(30))
_FEWEST_PAIRS = 20


def down_holes(
    places: Floats, holes: Integers, values: Floats, lags: int
) -> tuple[Lags, list[Floats]]:
    """Of samples in hole order. Also the offsets of some pairs of each lag."""
    found, offsets = [], []
    for step in range(1, min(lags + 1, len(places))):
        steps = (places[step:] - places[:-step])[is_pair := holes[step:] == holes[:-step]]
        distances = np.linalg.norm(steps, axis=1)
        # A hole may leave the domain and come back.
        if (
            is_near := distances <= 1.5 * np.median(distances) if len(steps) else is_pair[:0]
        ).any():
            halves = (values[step:] - values[:-step])[is_pair][is_near] ** 2 / 2
            found.append((len(halves), distances[is_near].mean(), halves.mean()))
            offsets.append(steps[is_near][:: len(halves) // 50 + 1])
    return Lags(*np.reshape(found, (-1, 3)).T), offsets


def along_axes(
    places: Floats, values: Floats, ellipsoid: Structure, lags: int, farthest: float | None
) -> list[Lags]:
    """Pairs within 30° of each axis, once the ellipsoid is made a sphere."""
    rng, to_sphere = np.random.default_rng(0), ellipsoid.to_unit_range()
    round_places = ((places - places[0]) @ to_sphere.T).astype(np.float32)
    first, second = (rng.permutation(len(places))[:most] for most in (_ANCHORS, _PARTNERS))
    offsets = (round_places[first, None] - round_places[second]).reshape(-1, 3)
    halves = ((values[first, None] - values[second]) ** 2 / 2).ravel()
    lengths, found = np.linalg.norm(offsets, axis=1), []
    for axis, radius in enumerate(1 / np.linalg.norm(to_sphere, axis=1)):
        own = np.abs(offsets[:, axis]) > _CONE * lengths
        distances = lengths[own] * radius
        limit = farthest or min(1.5 * radius, np.quantile(distances, 0.7) if own.any() else 1)
        # Short lags say most, so they are narrower.
        bins = (lags * np.sqrt(distances / limit)).astype(int).clip(max=lags)
        sums = np.array(
            [np.bincount(bins, w, lags + 1)[:lags] for w in (None, distances, halves[own])]
        )
        pairs, total, squares = sums[:, sums[0] >= _FEWEST_PAIRS]
        found.append(Lags(pairs, total / pairs, squares / pairs))
    return found
