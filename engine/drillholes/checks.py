"""Picks the collars and intervals that can be used, and lists the rest."""

import numpy as np

from ..arrays import Flags, Integers
from ..errors import InputError
from ..inputs.names import listed
from .drill_tables import Collars, DrillTables, Intervals, Rows
from .problems import Problems


def first_collars(collars: Collars, problems: Problems) -> dict[int, int]:
    holes = collars.rows.holes
    is_placed = np.isfinite(collars.positions).all(axis=1)
    problems.add(collars.rows, is_placed & (holes < 0), "no hole id", "Left out")
    problems.add(collars.rows, ~is_placed & (holes >= 0), "no coordinates", "Left out")
    rows = np.flatnonzero(is_placed & (holes >= 0))
    named, firsts = np.unique(holes[rows], return_index=True)
    problems.add(collars.rows, np.delete(rows, firsts), "second collar", "The first counts")
    return dict(zip(named.tolist(), rows[firsts].tolist(), strict=True))


def have_collars(rows: Rows, tables: DrillTables, collar_rows: dict[int, int]) -> Flags:
    has_collar = np.isin(rows.holes, list(collar_rows))
    if not has_collar.any():
        own, collared = (
            listed([tables.hole_names[hole] for hole in some if hole >= 0], 4) or "no ids"
            for some in (np.unique(rows.holes), collar_rows)
        )
        raise InputError(
            f"No hole of '{rows.table}' ({own}) has a collar in '{tables.collars.rows.table}' "
            f"({collared}). Check the tables, and HOLE_FIELD."
        )
    return has_collar


def usable_rows(
    table: Intervals, tables: DrillTables, collar_rows: dict[int, int], problems: Problems
) -> Integers:
    holes, starts, ends = table.rows.holes, table.starts, table.ends
    has_collar = have_collars(table.rows, tables, collar_rows)
    usable = (holes >= 0) | ~np.isnan(starts) | ~np.isnan(ends)
    for faulty, problem in [
        (holes < 0, "no hole id"),
        (~has_collar, "no collar"),
        (~(starts >= 0) | np.isnan(ends), "missing or negative depth"),
        (starts >= ends, "from is not less than to"),
    ]:
        problems.add(table.rows, usable & faulty, problem, "Left out", starts, ends)
        usable &= ~faulty
    if not usable.any():
        raise InputError(
            f"In '{table.rows.table}', no interval has a from that is less than its to. Check "
            "FROM_FIELD and TO_FIELD."
        )
    return np.flatnonzero(usable)
