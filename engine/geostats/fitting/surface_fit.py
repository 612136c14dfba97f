"""The variogram of a surface that is known at few places, by restricted likelihood."""

import itertools

import numpy as np

from ...runtime.arrays import Floats
from ..variogram import Structure, Variogram

_MOST_PLACES = 80
_RANGES = (1.5, 2.5, 4.0, 7.0)  # in spacings
_ROUGH_SHARES = (0.02, 0.15, 0.5, 0.95)
_ROUGH_OVER_SMOOTH = 1.5
_FOLDS = ((1.0, 0.0), *((2.0, azimuth) for azimuth in range(0, 180, 30)))
# Of the logarithm of the likelihood. A few holes would otherwise always find some direction.
_COST_OF_A_DIRECTION = 2.0
_NOISE = 1e-3


def fit_surface(places: Floats, values: Floats, spacing: float, folded: bool) -> Variogram:
    """A smooth and a rough structure. Only a `folded` surface may have a direction."""
    some = np.argsort(np.linalg.norm(places - np.median(places, axis=0), axis=1), kind="stable")
    places, values = places[some[:_MOST_PLACES]], values[some[:_MOST_PLACES]]
    lags = places[:, None] - places
    columns = np.column_stack([np.ones(len(values)), values - values.mean()])
    best, found = np.inf, Variogram(1)
    for (ratio, azimuth), size in itertools.product(_FOLDS if folded else _FOLDS[:1], _RANGES):
        ranges = size * spacing * ratio**1.5, size * spacing / ratio**0.5
        smooth = Structure("gaussian", 1, ranges, azimuth)
        distances = np.linalg.norm(lags @ smooth.to_unit_range()[:2, :2].T, axis=2)
        shares = np.array(_ROUGH_SHARES)[:, None, None]
        matrices = (1 - shares) * np.exp(-3 * distances**2) + _NOISE * np.eye(len(values))
        matrices += shares * np.exp(-3 * distances / _ROUGH_OVER_SMOOTH)
        products = columns.T @ np.linalg.solve(matrices, columns)
        sills = (products[:, 1, 1] - products[:, 0, 1] ** 2 / products[:, 0, 0]) / (len(values) - 1)
        sills = np.maximum(sills, 1e-12 * (np.abs(values).max() or 1) ** 2)
        costs = (len(values) - 1) * np.log(sills) + np.linalg.slogdet(matrices)[1]
        costs = (costs + np.log(products[:, 0, 0])) / 2 + _COST_OF_A_DIRECTION * (ratio > 1)
        if costs.min() < best - 1e-6:
            best, sill, rough = costs.min(), sills[costs.argmin()], _ROUGH_SHARES[costs.argmin()]
            longer = tuple(_ROUGH_OVER_SMOOTH * length for length in ranges)
            structures = (
                Structure("gaussian", sill * (1 - rough), ranges, azimuth),
                Structure("exponential", sill * rough, longer, azimuth),
            )
            found = Variogram(_NOISE * sill, structures)
    return found
