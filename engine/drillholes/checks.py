"""Picks the collars and intervals that can be used, and lists the rest."""

import re

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Flags, Integers
from ..tables.names import bare, listed
from .core import Core, bounds
from .drill_tables import Collars, DrillTables, Intervals, Rows
from .problems import Problems

# In lengths of the longest sample.
_LONGEST_GAP = 3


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


def left_out_core(tables: DrillTables, usable: Integers, core: Core) -> Flags:
    """The segments whose assays seem to be in rows that a slip of the keys made unusable."""
    assays = tables.assays
    has_grade = ~np.isnan(list(assays.columns.values())).all(axis=0) & (assays.rows.holes >= 0)
    sampled = usable[has_grade[usable]]
    has_grade[usable] = False
    rows = np.flatnonzero(has_grade)
    holes = assays.rows.holes[rows]
    if not len(rows):
        return np.zeros(len(core.holes), dtype=bool)
    run = core.runs(core.is_assayed)
    firsts, lasts = bounds(run)
    depths, owners = np.append(assays.starts[rows], assays.ends[rows]), np.tile(holes, 2)
    # Complex numbers sort by hole and then by depth.
    marks = np.sort((owners + 1j * depths)[~np.isnan(depths)])
    tops, bottoms = core.starts[firsts], core.ends[lasts]
    above = np.searchsorted(marks, core.holes[firsts] + 1j * tops)
    is_marked = np.searchsorted(marks, core.holes[firsts] + 1j * bottoms, side="right") > above
    is_marked &= bottoms - tops <= _LONGEST_GAP * (assays.ends - assays.starts)[sampled].max()

    ids = [re.sub(r"(?<!\d)0+", "", bare(name)) for name in tables.hole_names]
    orphans = {ids[hole] for hole in np.setdiff1d(holes, core.holes)}
    is_misspelt = np.array([id_ in orphans for id_ in ids]) & (core.per_hole(core.is_assayed) == 0)
    return is_marked[run] | is_misspelt[core.holes]
