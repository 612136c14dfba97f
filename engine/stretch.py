"""The range of values that a map's colours span, in QGIS and in reports alike."""

import numpy as np

from .arrays import Floats

# A few extreme cells must not wash out the rest, yet the anomalies at the top are the point.
_PERCENTILES = (2, 99.5)


def robust_range(values: Floats) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    low, high = np.percentile(known, _PERCENTILES).tolist() if len(known) else (0.0, 1.0)
    return low, high
