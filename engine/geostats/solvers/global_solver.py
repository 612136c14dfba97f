"""Kriging from all of a system's samples: one factorisation, then matrix products."""

import numpy as np
from scipy.linalg import lapack

from ...errors import InputError
from ...runtime.arrays import Floats, Integers
from ..covariance import covariance_matrix
from . import far_field
from .equations import factor_drift, solve_targets
from .system import Kriged, System, Targets

_COVARIANCES_PER_BATCH = 2**16  # a batch stays in the processor's cache
_FEWEST_TARGETS_PER_BATCH = 256
_BAND_ROWS = 48
_FEWEST_SAMPLES_TO_EXPAND = 200


class GlobalSolver:
    def __init__(self, system: System) -> None:
        self._system = system
        matrix = covariance_matrix(system.covariance, system.axes, system.axes)
        # LAPACK works in place on the transposed view, whose upper triangle is our lower one.
        upper, failed = lapack.dpotrf(matrix.T, overwrite_a=True)
        if failed:
            raise InputError("The variogram is too smooth for these samples. Give it a nugget.")
        self._whitener = lapack.dtrtri(upper, overwrite_c=True)[0].T
        whitened = system.columns.T @ self._whitener.T
        self._projector = self._whitener.T @ whitened.T
        self._factor = np.zeros((len(whitened) - 1, len(whitened)))
        factor_drift(whitened, self._factor)

    def solve(self, targets: Targets) -> Kriged:
        count = len(targets.drift)
        projected, explained = np.empty((count, self._projector.shape[1])), np.full(count, np.nan)
        if len(self._projector) < _FEWEST_SAMPLES_TO_EXPAND:
            self._fill_directly(targets, np.arange(count), projected, explained)
        else:
            for tile in far_field.tiles(targets.axes):
                if expansion := far_field.expand(self._system.axes, targets.subset(tile)):
                    projected[tile], explained[tile] = self._expanded(expansion, targets)
                else:
                    self._fill_directly(targets, tile, projected, explained)
        estimate, added = solve_targets(self._factor, projected, targets.drift)
        return Kriged(estimate, targets.covariance.variance - explained + added)

    def leave_one_out(self) -> Kriged:
        # Dubrule (1983): the inverse of the whole system holds every leave-one-out error.
        no_drift = np.zeros((len(self._projector), len(self._factor)))
        scaled_error, added = solve_targets(self._factor, self._projector.copy(), no_drift)
        variance = 1 / (np.einsum("ij,ij->j", self._whitener, self._whitener) - added)
        return Kriged(self._system.columns[:, -1] - scaled_error * variance, variance)

    def _fill_directly(
        self, targets: Targets, members: Integers, projected: Floats, explained: Floats
    ) -> None:
        step = max(_COVARIANCES_PER_BATCH // len(self._projector), _FEWEST_TARGETS_PER_BATCH)
        for start in range(0, len(members), step):
            batch = members[start : start + step]
            covariances = covariance_matrix(
                targets.covariance, targets.axes.take(batch, axis=1), self._system.axes
            )
            projected[batch] = covariances @ self._projector
            if targets.with_variance:
                whitened = _lower_product(self._whitener, covariances.T)
                explained[batch] = np.einsum("ij,ij->j", whitened, whitened)

    def _expanded(
        self, expansion: far_field.Expansion, targets: Targets
    ) -> tuple[Floats, Floats | float]:
        far, near, features = expansion
        projected = features.T @ np.vstack([far @ self._projector, self._projector[near]])
        if not targets.with_variance:
            return projected, np.nan
        whitened = np.hstack(
            [_lower_product(self._whitener, far.T), self._whitener.take(near, axis=1)]
        )
        products = whitened.T @ whitened
        folded = np.tril(products) + np.tril(products, -1)
        return projected, np.einsum("ij,ij->j", _lower_product(folded, features), features)


def _lower_product(lower: Floats, matrix: Floats) -> Floats:
    # Bands skip the triangle's zeros, and NumPy's product releases the GIL as SciPy's doesn't.
    product = np.empty(matrix.shape)
    for start in range(0, len(lower), _BAND_ROWS):
        end = start + _BAND_ROWS
        np.matmul(lower[start:end, :end], matrix[:end], out=product[start:end])
    return product
