"""The values that a map's colours span, in QGIS and in reports alike."""

import numpy as np

from ..runtime.arrays import Floats

# A few extreme cells must not wash out the rest, yet the anomalies at the top are the point.
_PERCENTILES = (2, 99.5)
# A map is skewed if half of it would take less than this share of evenly spaced colours.
_SKEWED_SHARE = 0.25
_WIDEST_RATIO = 300
# A dot map's classes end at the `PERCENTILES`, and at the highest value. Sizes are in millimetres.
DOT_COLOURS = ("#4575b4", "#91bfdb", "#a6d96a", "#fee08b", "#fc8d59", "#d73027", "#8e0152")
DOT_SIZES = (0.9, 1.1, 1.4, 1.9, 2.5, 3.1, 3.8)


def robust_range(values: Floats) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    low, high = np.percentile(known, _PERCENTILES).tolist() if len(known) else (0.0, 1.0)
    return low, high


def colour_levels(values: Floats, count: int) -> Floats:
    """Rising values for evenly spaced colours: in equal ratios if the map is skewed."""
    low, high = robust_range(values)
    if high <= low:
        return np.linspace(low, low + (abs(low) or 1.0), count)
    if (
        low < 0
        or np.isnan(values).all()
        or np.nanmedian(values) - low >= _SKEWED_SHARE * (high - low)
    ):
        return np.linspace(low, high, count)
    shift = max(high / _WIDEST_RATIO - low, 0)
    return np.geomspace(low + shift, high + shift, count) - shift
