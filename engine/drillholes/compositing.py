"""From the raw tables to composites of even length, each with its place in space."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..errors import InputError
from ..inputs.analytes import is_measurement, sought_metals
from ..inputs.names import listed
from ..progress import SILENT, Progress
from .averaging import averaged
from .core import Core, bounds, ore_grade
from .drill_tables import Collars, Composites, DrillTables, Intervals, Rows, Trace
from .hole_ends import known_depths, likely_depths
from .problems import Problems
from .segments import Segments
from .stations import hole_paths
from .unassayed import missing_core


@dataclass(frozen=True)
class Desurveyed:
    """`missing` is the length of unassayed core that gave no composite, by the reason."""

    composites: Composites
    midpoints: Floats
    traces: list[Trace]
    problems: Problems
    sought: list[str]
    missing: dict[str, float]


def composite_holes(
    tables: DrillTables,
    length: float,
    dips: str = "auto",
    progress: Progress = SILENT,
    unsampled: str = "auto",
) -> Desurveyed:
    """`dips` says how down is written: "negative", "positive", "from vertical" or "auto".

    `unsampled` core is all "barren", all "missing", or with "auto" barren unless there is a reason.
    """
    if not 0 < length < np.inf:
        raise InputError("The composite length must be above zero.")
    if unsampled not in ("auto", "barren", "missing"):
        raise InputError(f"Unsampled core is 'auto', 'barren' or 'missing', not '{unsampled}'.")
    problems, collars = Problems(tables.hole_names), tables.collars
    collar_rows = _first_collars(collars, problems)
    logs = [tables.assays, *tables.geology]
    usable = [_usable_rows(table, tables, collar_rows, problems) for table in logs]
    if tables.surveys:  # or every hole would be taken as vertical
        _have_collars(tables.surveys.rows, tables, collar_rows)
    holes, rows = np.array(list(collar_rows.items())).T
    known = known_depths(tables, collar_rows, logs, usable)
    depths = known.copy()
    depths[holes] = likely_depths(collars.positions[rows], known[holes])
    paths = hole_paths(
        collars, collar_rows, tables.surveys, depths[holes], dips, problems, progress
    )

    whole = Intervals(collars.rows, np.zeros(len(collars.depths)), depths[collars.rows.holes], {})
    segments = Segments([*logs, whole], [*usable, rows])
    inside = segments.covered(len(logs), np.ones(len(whole.ends), dtype=bool))
    grades = {name: v[inside] for name, v in segments.values(0, True, problems).items()}
    domains: dict[str, Floats] = {}
    stated: dict[str, Flags] = {}
    for number, table in enumerate(logs):
        if number:
            domains |= {
                name: v[inside] for name, v in segments.values(number, False, problems).items()
            }
        for reason, members in table.not_barren.items():
            stated[reason] = segments.covered(number, members)[inside] | stated.get(reason, False)
    sought = list(tables.sought) or sought_metals(list(grades))
    core = _core(segments, inside, grades, sought, depths)
    if unsampled == "missing" or not sought:
        missing = {"unassayed": ~core.is_assayed}
    else:
        missing = (
            missing_core(core, stated, domains.values(), paths, length)
            if unsampled == "auto"
            else {}
        )
    is_barren = ~np.any([core.is_assayed, *missing.values()], axis=0)
    composites = averaged(core, is_barren, grades, sought, domains, length)

    is_used = np.isin(holes, composites.holes)
    _list_missing(core, missing, collars, collar_rows, known, problems)
    problems.add(
        collars.rows,
        rows[is_used & (known[holes] == 0)],
        "no assays, and no length in any table",
        "Counted as barren to a little past the ends of the holes around",
        whole.starts,
        whole.ends,
    )
    middles = (composites.starts + composites.ends) / 2
    midpoints, traces = np.empty((len(middles), 3)), []
    for (hole, path), has_composites in zip(paths.items(), is_used, strict=True):
        members = slice(*np.searchsorted(composites.holes, [hole, hole + 1]))
        midpoints[members] = path.at(middles[members])
        if known[hole] or has_composites:
            traces.append(Trace(hole, float(depths[hole]), path.vertices(depths[hole])))
    drilled = core.lengths * (known[core.holes] > 0)
    totals = {reason: float(drilled @ members) for reason, members in missing.items()}
    return Desurveyed(composites, midpoints, traces, problems, sought, totals)


def _core(
    segments: Segments, inside: Flags, grades: dict[str, Floats], sought: list[str], depths: Floats
) -> Core:
    assays = [name for name in grades if name in sought or not is_measurement(name)] or list(grades)
    is_assayed = ~np.isnan([grades[name] for name in assays]).all(axis=0)
    if not is_assayed.any():
        raise InputError(f"No interval of a collared hole has a value of {listed(assays)}.")
    starts, ends = segments.starts[inside], segments.ends[inside]
    # By-products are assayed less often, so the first of the best covered metals marks the ore.
    metals = [grades[name] for name in sought or assays]
    covered = np.array([(ends - starts) @ ~np.isnan(values) for values in metals])
    main = metals[np.argmax(covered >= 0.9 * covered.max())]
    is_ore = main >= ore_grade(main, ends - starts)
    return Core(segments.holes[inside], starts, ends, is_assayed, is_ore, depths)


def _list_missing(
    core: Core,
    missing: dict[str, Flags],
    collars: Collars,
    collar_rows: dict[int, int],
    known: Floats,
    problems: Problems,
) -> None:
    """A gap has no row of its own, so each stretch is listed under its collar."""
    for reason, members in missing.items():
        firsts, lasts = bounds(core.runs(members))
        firsts, lasts = firsts[members[firsts]], lasts[members[firsts]]
        holes = core.holes[firsts]
        numbers = collars.rows.numbers[[collar_rows[hole] for hole in holes.tolist()]]
        ends = np.where(known[holes] > 0, core.ends[lasts], np.nan)
        problems.add(
            Rows(collars.rows.table, numbers, holes),
            np.arange(len(holes)),
            reason,
            "Missing, so no composite",
            core.starts[firsts],
            ends,
        )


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
