"""Picks the collars and intervals that can be used, and lists the rest."""

import re

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Flags, Floats, Integers
from ..tables.names import bare, listed
from .core import Core, bounds
from .drill_tables import Collars, DrillTables, Intervals, Rows
from .nearby import nearest
from .problems import Problems

# In lengths of the longest sample.
_LONGEST_GAP = 3
_NEIGHBOURS, _LEAST_STEP, _STEEPEST = 3, 20, 0.3
# An interval that ends further than this past its hole is listed.
_END_TOLERANCE = 1.0


def first_collars(collars: Collars, problems: Problems) -> dict[int, int]:
    holes = collars.rows.holes
    is_placed = np.isfinite(collars.positions).all(axis=1)
    problems.add(collars.rows, is_placed & (holes < 0), "no hole id", "Left out")
    problems.add(collars.rows, ~is_placed & (holes >= 0), "no coordinates", "Left out")
    is_unlevelled = _have_no_elevation(collars.positions, is_placed)
    problems.add(
        collars.rows, is_unlevelled, "elevation of 0, far from its neighbours'", "Left out"
    )
    rows = np.flatnonzero(is_placed & (holes >= 0) & ~is_unlevelled)
    named, firsts = np.unique(holes[rows], return_index=True)
    problems.add(collars.rows, np.delete(rows, firsts), "second collar", "The first counts")
    return dict(zip(named.tolist(), rows[firsts].tolist(), strict=True))


def _have_no_elevation(positions: Floats, is_placed: Flags) -> Flags:
    """A 0 that only a cliff could join to the nearest collars above it is a blank."""
    is_zero = is_placed & (positions[:, 2] == 0)
    others = positions[is_placed & ~is_zero]
    if not is_zero.any() or len(others) < is_zero.sum():
        return np.zeros(len(positions), dtype=bool)
    near = others[nearest(others, positions[is_zero], _NEIGHBOURS)]
    across = np.linalg.norm(near[..., :2] - positions[is_zero, None, :2], axis=-1)
    is_zero[is_zero] = (near[..., 2] > _LEAST_STEP + _STEEPEST * across).all(axis=1)
    return is_zero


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
    usable &= ~_past_the_end(table, usable, tables, collar_rows, problems)
    if not usable.any():
        raise InputError(
            f"In '{table.rows.table}', no interval has a from that is less than its to. Check "
            "FROM_FIELD and TO_FIELD."
        )
    return np.flatnonzero(usable)


def _past_the_end(
    table: Intervals,
    usable: Flags,
    tables: DrillTables,
    collar_rows: dict[int, int],
    problems: Problems,
) -> Flags:
    """Intervals that run on from the rest show a stale depth in the collars. Others are slips."""
    stated = np.full(len(tables.hole_names) + 1, np.nan)
    stated[list(collar_rows)] = tables.collars.depths[list(collar_rows.values())]
    holes, starts, ends = table.rows.holes, table.starts, table.ends
    is_past = usable & (stated[holes] > 0) & (ends > stated[holes] + _END_TOLERANCE)
    is_slip = np.zeros(len(holes), dtype=bool)
    if not is_past.any():
        return is_slip
    longest = _LONGEST_GAP * (ends - starts)[usable & ~is_past].max(initial=0) or np.inf
    reached = stated.copy()
    for row in np.flatnonzero(is_past)[np.argsort(starts[is_past])].tolist():
        is_slip[row] = ends[row] - reached[holes[row]] > longest
        if not is_slip[row]:
            reached[holes[row]] = max(reached[holes[row]], ends[row])
    for members, action in [(is_slip, "Left out"), (is_past & ~is_slip, "Kept")]:
        problems.add(table.rows, members, "past the end of the hole", action, starts, ends)
    return is_slip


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
