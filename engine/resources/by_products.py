"""Fills the gaps in further grades and in density, from the main grade."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Floats, Integers
from ..samples import Samples

_FEWEST_TO_FIT = 8
_BACKGROUND = 0.01


def with_gaps_filled(samples: Samples, labels: Integers) -> Samples:
    """By-products are often assayed only in rich core, so their own mean would be too high.

    Within each domain, a gap takes the nearest assay, moved along the trend with the main grade.
    """
    others = [
        replace(each, values=_filled(samples, each.values, labels)) for each in samples.others
    ]
    return replace(samples, others=tuple(others))


def _filled(samples: Samples, values: Floats, labels: Integers) -> Floats:
    is_known, filled = ~np.isnan(values), values.copy()
    main, (own, shift) = _logarithms(samples.values)[0], _logarithms(values)
    for label in np.unique(labels[~is_known]):
        gaps, known = ~is_known & (labels == label), is_known & (labels == label)
        known = np.flatnonzero(known if known.sum() >= _FEWEST_TO_FIT else is_known)
        centred = main[known] - main[known].mean()
        slope = centred @ own[known] / (centred @ centred + 1e-3 * len(known))
        tree = KDTree(samples.coordinates[known])
        nearest = known[tree.query(samples.coordinates[gaps])[1]]
        filled[gaps] = np.exp(own[nearest] + slope * (main[gaps] - main[nearest])) - shift
    return filled.clip(min(float(np.nanmin(values)), 0), np.nanmax(values))


def _logarithms(values: Floats) -> tuple[Floats, float]:
    """Also the shift that makes room for zeros."""
    floor = min(float(np.nanmin(values)), 0)
    shift = _BACKGROUND * (float(np.nanmean(values)) - floor or 1) - floor
    return np.log(values + shift), shift
