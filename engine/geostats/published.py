"""Kriging as the paper does it: scikit-gstat's variogram, and PyKrige's solver."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import skgstat
from pykrige import OrdinaryKriging, UniversalKriging

from ..errors import InputError
from ..runtime.arrays import Floats
from .fitting.experimental import experimental_variogram
from .kriging import ALL_SAMPLES, Kriging
from .solvers.system import Kriged
from .variogram import SHAPES, Structure, Variogram
from .variogram_fit import VariogramFit

_LAGS = 10
_TARGETS_PER_CALL = 8192
# Each library's Gaussian range, in practical ranges.
_SKGSTAT_GAUSSIAN, _PYKRIGE_GAUSSIAN = 2 / math.sqrt(3), 1.75 / math.sqrt(3)
_LEAST_NUGGET_SHARE = 1e-6  # or a Gaussian model's matrix is singular


def published_variogram(places: Floats, values: Floats) -> VariogramFit:
    """Ten lags, and the shape whose fit, with a nugget, has the least squared error."""
    # scikit-gstat's optimiser stops at once on very small numbers.
    length, scale = float(np.ptp(places, axis=0).max()), float(values.std())
    peer = skgstat.Variogram(
        (places - places[0]) / length,
        values / scale,
        n_lags=_LAGS,
        use_nugget=True,
        fit_method=None,
    )
    fits: list[tuple[Any, ...]] = []
    for shape in SHAPES:
        with suppress(RuntimeError):  # the fit didn't converge
            peer.model = shape
            peer.fit(force=True, method="trf")
            fits.append((peer.rmse, shape, *peer.parameters))
    if not fits:
        raise InputError("scikit-gstat could fit no variogram. Use the Recommended protocol.")
    _, shape, reach, sill, nugget = min(fits)
    reach *= length / (_SKGSTAT_GAUSSIAN if shape == "gaussian" else 1)
    structure = Structure(shape, float(sill), (max(float(reach), 1e-9 * length),))
    variogram = Variogram(max(float(nugget), _LEAST_NUGGET_SHARE * sill), (structure,))
    binned = experimental_variogram(places, values, _LAGS, float(peer.bins[-1]) * length)
    return VariogramFit(binned, float(values.var(ddof=1)), variogram.scaled(scale**2))


class PublishedKriging:
    """The paper's universal kriging tries no drift and a linear one. The better is kept."""

    def __init__(
        self, variogram: Variogram, places: Floats, values: Floats, universal: bool
    ) -> None:
        # PyKrige has no leave-one-out, and our solver gives its values.
        left_out = {
            drift: Kriging(variogram, ALL_SAMPLES, drift)
            .fit_distinct(places, values)
            .leave_one_out()
            for drift in {False, universal}
        }
        linear = min(left_out, key=lambda drift: np.sum((left_out[drift].estimate - values) ** 2))
        self._left_out = left_out[linear]
        (structure,) = variogram.structures
        parameters = {
            "psill": structure.sill / variogram.sill,
            "range": structure.ranges[0]
            * (_PYKRIGE_GAUSSIAN if structure.shape == "gaussian" else 1),
            "nugget": variogram.nugget / variogram.sill,
        }
        self._sill, self._origin = variogram.sill, places.mean(axis=0)
        arguments = (*(places - self._origin).T, values, structure.shape, parameters)
        drifts = ["regional_linear"] if linear else []
        self._peer = (
            UniversalKriging(*arguments, drift_terms=drifts)
            if universal
            else OrdinaryKriging(*arguments)
        )

    def predict(self, coordinates: Floats, *, with_variance: bool = True) -> Kriged:
        batches = np.array_split(
            coordinates - self._origin, len(coordinates) // _TARGETS_PER_CALL + 1
        )
        estimate, variance = np.hstack(
            [np.array(self._peer.execute("points", *b.T)) for b in batches]
        )
        return Kriged(estimate, variance * self._sill)

    def leave_one_out(self) -> Kriged:
        return self._left_out
