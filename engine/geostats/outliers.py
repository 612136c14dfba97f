"""Lone assays far above all the rest, such as a grain of gold or a mistyped number."""

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Floats

_FEWEST_SAMPLES, _MOST_OUTLIERS, _NEIGHBOURS = 20, 5, 2
# In the usual steps between the highest logarithms. Chance gives such a gap in 1 survey of 200.
_LEAST_GAP, _GAP_KEPT = 6.0, 1.5
_LEAST_RATIO = 3.0


def cap_outliers(places: Floats, values: Floats) -> Floats:
    """Such an assay says where to look, but not what the ground between samples holds.

    It stays the highest value. One that has another beside it is left as it is.
    """
    order = np.argsort(-values, kind="stable")[: int(2 * np.sqrt(len(values))) + _MOST_OUTLIERS]
    if len(values) < _FEWEST_SAMPLES or values[order[-1]] <= 0:
        return values
    gaps = -np.diff(np.log(values[order]))
    steps = gaps * np.arange(1, len(order))
    for count in range(min(_MOST_OUTLIERS, len(values) // 100 + 1), 0, -1):
        usual = steps[count:].mean()
        if usual and gaps[count - 1] > max(_LEAST_GAP * usual, np.log(_LEAST_RATIO)):
            highest, capped = order[:count], values.copy()
            near = KDTree(places).query(places[highest], range(2, _NEIGHBOURS + 2))[1]
            lone = highest[~np.isin(near, highest).any(axis=1)]
            capped[lone] = values[order[count]] * np.exp(_GAP_KEPT * usual)
            return capped
    return values
