"""From the raw tables to composites of even length, each with its place in space."""

from dataclasses import dataclass

import numpy as np

from .. import limits
from ..arrays import Flags, Floats, Integers
from ..errors import InputError
from ..inputs.names import listed
from ..progress import SILENT, Progress
from .drill_tables import Collars, Composites, DrillTables, Intervals, Rows, Trace
from .problems import Problems
from .segments import Segments
from .stations import hole_paths

# In composite lengths. A remainder shorter than this is rounding, and joins its neighbour.
_SLIVER = 1e-6


@dataclass(frozen=True)
class Desurveyed:
    composites: Composites
    midpoints: Floats
    traces: list[Trace]
    problems: Problems


def composite_holes(
    tables: DrillTables, length: float, dips: str = "auto", progress: Progress = SILENT
) -> Desurveyed:
    """`dips` says how down is written: "negative", "positive", "from vertical" or "auto"."""
    if not 0 < length < np.inf:
        raise InputError("The composite length must be above zero.")
    problems = Problems(tables.hole_names)
    collar_rows = _first_collars(tables.collars, problems)
    logs = [tables.assays, *tables.geology]
    usable = [_usable_rows(table, tables, collar_rows, problems) for table in logs]
    segments = Segments(logs, usable)
    grades = segments.values(0, True, problems)
    domains: dict[str, Floats] = {}
    for number in range(1, len(logs)):
        domains |= segments.values(number, False, problems)
    composites = _composited(segments, grades, domains, length)

    if tables.surveys:  # or every hole would be taken as vertical
        _have_collars(tables.surveys.rows, tables, collar_rows)
    paths = hole_paths(tables.collars, collar_rows, tables.surveys, dips, problems, progress)
    depths = np.zeros(len(tables.hole_names))
    for table, rows in zip(logs, usable, strict=True):
        np.maximum.at(depths, table.rows.holes[rows], table.ends[rows])
    if surveys := tables.surveys:
        is_real = (surveys.rows.holes >= 0) & (surveys.depths < limits.DEEPEST_STATION)
        np.maximum.at(depths, surveys.rows.holes[is_real], surveys.depths[is_real])
    middles = (composites.starts + composites.ends) / 2
    midpoints, traces = np.empty((len(middles), 3)), []
    for hole, path in paths.items():
        members = slice(*np.searchsorted(composites.holes, [hole, hole + 1]))
        midpoints[members] = path.at(middles[members])
        if depth := float(np.fmax(depths[hole], tables.collars.depths[collar_rows[hole]])):
            traces.append(Trace(hole, depth, path.vertices(depth)))
    rows = np.array(list(collar_rows.values()))
    unassayed = rows[~np.isin(list(collar_rows), composites.holes)]
    problems.add(tables.collars.rows, unassayed, "no assays", "No composites")
    return Desurveyed(composites, midpoints, traces, problems)


def _first_collars(collars: Collars, problems: Problems) -> dict[int, int]:
    holes = collars.rows.holes
    is_placed = np.isfinite(collars.positions).all(axis=1)
    problems.add(collars.rows, is_placed & (holes < 0), "no hole id", "Left out")
    problems.add(collars.rows, ~is_placed & (holes >= 0), "no coordinates", "Left out")
    rows = np.flatnonzero(is_placed & (holes >= 0))
    named, firsts = np.unique(holes[rows], return_index=True)
    problems.add(collars.rows, np.delete(rows, firsts), "second collar", "The first counts")
    return dict(zip(named.tolist(), rows[firsts].tolist(), strict=True))


def _have_collars(rows: Rows, tables: DrillTables, collar_rows: dict[int, int]) -> Flags:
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


def _usable_rows(
    table: Intervals, tables: DrillTables, collar_rows: dict[int, int], problems: Problems
) -> Integers:
    holes, starts, ends = table.rows.holes, table.starts, table.ends
    has_collar = _have_collars(table.rows, tables, collar_rows)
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


def _composited(
    segments: Segments, grades: dict[str, Floats], domains: dict[str, Floats], length: float
) -> Composites:
    is_assayed = ~np.isnan(list(grades.values()))
    sampled = np.flatnonzero(is_assayed.any(axis=0))
    if not len(sampled):
        raise InputError(f"No interval of a collared hole has a value of {listed(list(grades))}.")
    # Contacts in an unsampled gap count too. So does a change in which elements were assayed, as
    # one length could not otherwise hold for every grade.
    contacts = np.diff(segments.holes, prepend=-1) != 0
    for codes in domains.values():
        contacts |= np.diff(np.nan_to_num(codes, nan=-1), prepend=-1) != 0
    starts_run = np.diff(contacts.cumsum()[sampled], prepend=0) != 0
    starts_run[1:] |= np.diff(is_assayed[:, sampled]).any(axis=0)
    starts, ends, run = segments.starts[sampled], segments.ends[sampled], starts_run.cumsum() - 1
    origin = starts[starts_run][run]
    first = np.floor((starts - origin) / length + _SLIVER)
    counts = np.maximum(np.ceil((ends - origin) / length - _SLIVER) - first, 1)
    remedy = "Is the length in the right unit?"
    limits.refuse_above(
        limits.MAX_COMPOSITES,
        int((ends - starts).sum() / length),
        f"composites of length {length:g}",
        remedy,
    )

    # A piece is the part of one segment in one composite.
    counts = counts.astype(np.int64)
    segment = np.repeat(np.arange(len(sampled)), counts)
    within = np.arange(len(segment)) - np.repeat(counts.cumsum() - counts, counts)
    step = first[segment] + within
    tops = np.where(within == 0, starts[segment], origin[segment] + step * length)
    bottoms = np.where(within == counts[segment] - 1, ends[segment], np.roll(tops, -1))
    firsts = np.flatnonzero(np.diff(run[segment], prepend=-1) | (np.diff(step, prepend=-1) != 0))
    source, lengths = sampled[segment], np.add.reduceat(bottoms - tops, firsts)
    return Composites(
        segments.holes[source[firsts]],
        tops[firsts],
        np.maximum.reduceat(bottoms, firsts),
        lengths,
        {
            name: np.add.reduceat(values[source] * (bottoms - tops), firsts) / lengths
            for name, values in grades.items()
        },
        {name: codes[source[firsts]] for name, codes in domains.items()},
    )
