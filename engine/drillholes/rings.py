"""Whether neighbours stand on every side of a place, and how far away."""

import numpy as np

from ..runtime.arrays import Flags, Floats

# Short of a half turn, so that a place on the ragged edge of a pattern isn't inside it.
_WIDEST_OPENING = np.radians(150)


def ring_radii(bearings: Floats, distances: Floats, members: Flags) -> Floats:
    """For each row of neighbours, nearest first, the distance at which `members` close round.

    It is infinite where they never do.
    """
    radii = np.full(len(bearings), np.inf)
    for count in range(3, bearings.shape[1] + 1):
        rows = np.flatnonzero(np.isinf(radii) & members[:, count - 1])
        around = np.sort(np.where(members[rows, :count], bearings[rows, :count], np.nan))
        last = np.fmax.reduce(around, axis=1)
        openings = np.column_stack([np.diff(around), around[:, 0] + 2 * np.pi - last])
        closed = rows[np.fmax.reduce(openings, axis=1) <= _WIDEST_OPENING]
        radii[closed] = distances[closed, count - 1]
    return radii
