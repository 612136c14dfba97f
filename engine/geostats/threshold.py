"""What counts as anomalous, unless the user says."""

import numpy as np

from ..runtime.arrays import Floats, Integers
from ..samples import BELOW_LIMIT

_SHARE_BELOW = 0.9


def default_threshold(values: Floats, censored: Integers | None = None) -> float:
    """The 90th percentile, to a round number. A censored value counts as its limit."""
    if censored is not None and len(censored):
        values = np.where(censored == BELOW_LIMIT, 2 * values, values)
    low, level = np.quantile(values, [1 - _SHARE_BELOW, _SHARE_BELOW]).tolist()
    size = min(filter(None, [abs(level), level - low]), default=1.0)
    return round(level, 2 - int(np.floor(np.log10(size))))
