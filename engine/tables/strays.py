"""Places that a slip of the keys has put far from the survey."""

from __future__ import annotations

import numpy as np

from ..errors import InputError
from ..runtime import limits
from ..runtime.arrays import Flags, Floats, Integers

_STRAY_RADII = 30
_FEWEST_PLACES, _SHARE_IN_THE_CORE = 4, 0.75
# Fewer far places than this, lying together, are no second prospect.
_FEWEST_IN_A_PROSPECT, _MOST_COMPARED = 3, 300


def refuse_strays(table: str, points: Floats, rows: Integers) -> None:
    """One mistyped coordinate would stretch the lags and the grid until the survey is a dot."""
    centre = np.median(points, axis=0)
    distances = np.linalg.norm(points - centre, axis=1)
    is_stray = np.zeros(len(points), dtype=bool)
    if len(points) >= limits.MIN_VARIOGRAM_SAMPLES:
        radius = np.sort(distances)[: -max(len(points) // 100, 1)].max()
        is_stray |= distances > _STRAY_RADII * (radius or np.inf)
    if len(points) >= _FEWEST_PLACES:
        core = float(np.quantile(distances, _SHARE_IN_THE_CORE, method="lower")) or np.inf
        is_far = distances > _STRAY_RADII * core
        is_stray[is_far] |= _are_slips(points[is_far, :2], centre[:2], core)
    if is_stray.any():
        more = f" So do {is_stray.sum() - 1:,} more." * bool(is_stray.sum() > 1)
        raise InputError(
            f"In '{table}', data row {rows[is_stray][0]} lies {distances[is_stray][0]:.3g} from "
            f"the "
            f"other samples, which are within {distances[~is_stray].max():.3g} of their centre."
            f"{more} Is it a total, a typing slip, or are X and Y swapped? Correct or filter it."
        )


def _are_slips(far: Floats, centre: Floats, radius: float) -> Flags:
    """Outposts and second prospects are far too, but no one slip would explain where they are."""
    near = _STRAY_RADII * radius
    is_swapped = np.linalg.norm(far[:, ::-1] - centre, axis=1) < near / 10
    is_right = np.abs(far - centre) < near / 10
    # A lost sign, digit or decimal point changes the size of one coordinate, and not the other.
    is_resized = (np.abs(far - centre) > 0.8 * np.abs(centre)) & (np.abs(centre) > near)
    some = far[:_MOST_COMPARED]
    company = np.linalg.norm(far[: 10 * _MOST_COMPARED, None] - some, axis=-1) < near
    is_alone = np.zeros(len(far), dtype=bool)
    is_alone[: len(some)] = company.sum(axis=0) < _FEWEST_IN_A_PROSPECT
    is_mistyped = is_alone & (np.abs(far - centre).max(axis=1) > 10 * near)
    return np.asarray(is_swapped | (is_right.any(axis=1) & (is_resized.any(axis=1) | is_mistyped)))
