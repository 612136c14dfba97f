"""The best mix of several models."""

import numpy as np
from scipy.optimize import nnls

from ..runtime.arrays import Floats


def convex_weights(errors: Floats) -> Floats:
    """The weights, none negative and adding up to 1, under which the mixed errors are least."""
    # Only the length of the answer depends on the extra row, so scaling it gives the exact optimum.
    system = np.vstack([errors, np.ones(errors.shape[1])])
    weights = nnls(system, np.append(np.zeros(len(errors)), 1.0))[0]
    return weights / weights.sum()
