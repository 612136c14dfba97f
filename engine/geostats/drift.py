"""The drift of universal kriging: a mean that is linear in coordinates or other variables."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Floats

_LEAST_SPREAD = 1e-4


@dataclass(frozen=True)
class Drift:
    centre: Floats
    scale: Floats
    coefficients: Floats

    def standardised(self, terms: Floats) -> Floats:
        return (terms - self.centre) / self.scale

    def at(self, terms: Floats) -> Floats:
        return self.standardised(terms) @ self.coefficients


def drift_terms(coordinates: Floats, linear: bool, external: Floats | None = None) -> Floats:
    """A row per point: the constant, the coordinates if `linear`, and the external variables."""
    columns: list[Floats] = [np.ones(len(coordinates))]
    if linear:
        columns.append(coordinates)
    if external is not None:
        if not np.isfinite(external).all():
            raise InputError("The external drift has missing values. Leave those points out.")
        columns.append(external)
    return np.column_stack(columns)


def least_squares_drift(terms: Floats, values: Floats) -> Drift:
    centre, scale = terms.mean(axis=0), terms.std(axis=0)
    centre[0] = 0.0
    scale[np.ptp(terms, axis=0) == 0] = 1.0
    coefficients, _, rank, _ = np.linalg.lstsq((terms - centre) / scale, values, _LEAST_SPREAD)
    if rank < terms.shape[1] or len(values) <= terms.shape[1]:
        raise InputError(
            "A drift can't be fitted: the samples are too few or lie on one line, or a drift "
            "variable is constant or repeats another. Use ordinary kriging."
        )
    return Drift(centre, scale, coefficients)


def spans_a_plane(places: Floats) -> bool:
    """Whether `least_squares_drift` can fit a linear drift to these places."""
    try:
        least_squares_drift(drift_terms(places, linear=True), np.zeros(len(places)))
    except InputError:
        return False
    return True
