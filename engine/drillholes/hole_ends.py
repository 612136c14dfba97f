"""How long each hole is."""

import numpy as np

from ..runtime import limits
from ..runtime.arrays import Floats, Integers
from .drill_tables import DrillTables, Intervals
from .nearby import carried_on, nearest

_NEIGHBOURS = 8
# Neighbours' tables often stop at the foot of the ore, which a barren hole was drilled to pass.
_OVERRUN, _MOST_DEEPENING = 1.2, 2.0


def known_depths(
    tables: DrillTables, collar_rows: dict[int, int], logs: list[Intervals], usable: list[Integers]
) -> Floats:
    """The deepest that any table goes in each hole, or 0."""
    depths = np.zeros(len(tables.hole_names))
    stated = tables.collars.depths[list(collar_rows.values())]
    depths[list(collar_rows)] = np.where(
        (stated > 0) & (stated < limits.DEEPEST_STATION), stated, 0
    )
    for table, rows in zip(logs, usable, strict=True):
        np.maximum.at(depths, table.rows.holes[rows], table.ends[rows])
    if surveys := tables.surveys:
        at = surveys.depths
        rows = np.flatnonzero(np.isin(surveys.rows.holes, list(collar_rows)) & (at > 0))
        rows = rows[at[rows] < limits.DEEPEST_STATION]
        # A station at 999 or 5000, far below all else, only means "to the end".
        is_round = (at[rows] >= 999) & ((at[rows] + 1) % 1000 <= 1)
        deepest = max(depths.max(), at[rows[~is_round]].max(initial=0))
        rows = rows[~is_round | (at[rows] <= _OVERRUN * deepest)]
        np.maximum.at(depths, surveys.rows.holes[rows], at[rows])
    return depths


def likely_depths(collars: Floats, depths: Floats) -> Floats:
    """`depths`, with each 0 replaced by a length that passes the ends of the holes around."""
    known, unknown = np.flatnonzero(depths > 0), np.flatnonzero(depths == 0)
    if not len(unknown):
        return depths
    near = known[nearest(collars[known], collars[unknown], _NEIGHBOURS)]
    # Down the dip of a sheet each hole is longer than the last, so the trend is carried on.
    trend = carried_on(collars[near], depths[near], collars[unknown])
    longest = depths[near].max(axis=1)
    likely = depths.copy()
    likely[unknown] = _OVERRUN * trend.clip(longest, _MOST_DEEPENING * longest)
    return likely
