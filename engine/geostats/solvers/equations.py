"""The kriging equations, once for every kind of kriging and every neighbourhood.

Let the samples' covariance matrix be L Lᵀ, and call L⁻¹ v the whitened form of v. A system's
`columns` are the drift terms at the samples and, last, the samples' values. Ordinary kriging has
one drift term, the constant. With a target's whitened covariances c, and W the whitened columns:

    estimate = (Wᵀc)[value] + what the drift adds
    variance = the target's variance - cᵀc + what the drift adds

The solvers differ only in how they come by W and c.
"""

import math

import numpy as np

from ...runtime.arrays import Floats
from ...runtime.compiled import compiled, inlined

_DEPENDENT = 1e-11


@compiled
def factor_drift(whitened: Floats, factor: Floats) -> None:
    """Fill `factor` with the Cholesky rows of WᵀW for the drift terms, the diagonal inverted.

    `whitened` has a row per column of the system. A drift term that these samples can't tell from
    the earlier ones, as when they lie on a line, gets a row of zeros and so drops out.
    """
    for term in range(factor.shape[0]):
        for other in range(term, factor.shape[1]):
            product = 0.0
            for i in range(whitened.shape[1]):
                product += whitened[term, i] * whitened[other, i]
            left = product
            for earlier in range(term):
                left -= factor[earlier, term] * factor[earlier, other]
            if other > term:
                factor[term, other] = left * factor[term, term]
            else:
                factor[term, term] = 1.0 / math.sqrt(left) if left > _DEPENDENT * product else 0.0


@inlined
def solve_target(
    factor: Floats, projected: Floats, drift: Floats, target: int
) -> tuple[float, float]:
    """A target's estimate and the variance that the drift adds. It overwrites `projected`, Wᵀc."""
    terms = factor.shape[0]
    estimate, added_variance = float(projected[terms]), 0.0
    for term in range(terms):
        gap = drift[target, term] - projected[term]
        for earlier in range(term):
            gap -= factor[earlier, term] * projected[earlier]
        gap *= factor[term, term]
        projected[term] = gap
        estimate += gap * factor[term, terms]
        added_variance += gap * gap
    return estimate, added_variance


@compiled
def solve_targets(factor: Floats, projected: Floats, drift: Floats) -> tuple[Floats, Floats]:
    """`solve_target` for each row of `projected` and `drift`."""
    estimates, added_variances = np.empty(len(drift)), np.empty(len(drift))
    for target in range(len(drift)):
        estimates[target], added_variances[target] = solve_target(
            factor, projected[target], drift, target
        )
    return estimates, added_variances
