"""From the raw tables to composites of even length, each with its place in space."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Flags, Floats
from ..runtime.progress import SILENT, Progress
from ..tables.analytes import sought_metals
from .averaging import averaged
from .checks import first_collars, have_collars, left_out_core, usable_rows
from .core import assayed_core
from .drill_tables import Composites, DrillTables, Intervals, Trace
from .hole_ends import known_depths, likely_depths
from .problems import Problems
from .segments import Segments
from .stations import hole_paths
from .unassayed import list_missing, missing_core


@dataclass(frozen=True)
class Desurveyed:
    """`missing` is the length of unassayed core that gave no composite, by the reason."""

    composites: Composites
    midpoints: Floats
    traces: list[Trace]
    problems: Problems
    sought: list[str]
    missing: dict[str, float]


def composite(tables: DrillTables, length: float, **choices: Any) -> dict[str, np.ndarray]:
    """The columns that Composite drill holes writes. `choices` are those of `composite_holes`.

    >>> from orefield.engine import read_drill_tables
    >>> collars = {"BHID": ["DH1"], "X": [10], "Y": [20], "Z": [300]}
    >>> assays = {"BHID": ["DH1", "DH1"], "From": [0, 1], "To": [1, 2], "Cu": [1, 3]}
    >>> columns = composite(read_drill_tables(collars, assays), length=2)
    >>> columns["Cu"].tolist(), columns["mid_z"].tolist()
    ([2.0], [299.0])
    """
    made = composite_holes(tables, length, **choices)
    return made.composites.columns(tables, made.midpoints)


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
    collar_rows = first_collars(collars, problems)
    logs = [tables.assays, *tables.geology]
    has_assays = bool(tables.assays.columns)
    usable = [usable_rows(t, tables, collar_rows, problems) for t in logs[not has_assays :]]
    usable = usable if has_assays else [np.empty(0, dtype=int), *usable]
    if tables.surveys:  # or every hole would be taken as vertical
        have_collars(tables.surveys.rows, tables, collar_rows)
    holes, rows = np.array(list(collar_rows.items())).T
    known = known_depths(tables, collar_rows, logs, usable)
    depths = known.copy()
    if has_assays:
        depths[holes] = likely_depths(collars.positions[rows], known[holes])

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
    core = assayed_core(segments, inside, grades, sought, depths)
    paths = hole_paths(collars, collar_rows, tables.surveys, core, dips, problems, progress)
    missing: dict[str, Flags] = {}
    if unsampled == "missing" or not sought:
        missing = {"unassayed": ~core.is_assayed}
    elif unsampled == "auto":
        stated["its assays have a faulty depth or hole id"] = left_out_core(tables, usable[0], core)
        missing = missing_core(core, stated, domains.values(), paths, length)
    is_barren = ~np.any([core.is_assayed, *missing.values()], axis=0)
    composites = averaged(core, is_barren, grades, sought, domains, length)

    is_used = np.isin(holes, composites.holes)
    list_missing(core, missing, collars, collar_rows, known, problems)
    problems.add(
        collars.rows,
        rows[is_used & (known[holes] == 0)],
        "no assays, and no length in any table",
        "Counted as barren to a little past the ends of the holes around",
        whole.starts,
        whole.ends,
    )
    midpoints = paths.at(composites.holes, (composites.starts + composites.ends) / 2)
    traces = [
        Trace(hole, float(depths[hole]), paths.of[hole].vertices(depths[hole]))
        for hole in holes[is_used | (known[holes] > 0)].tolist()
    ]
    drilled = core.lengths * (known[core.holes] > 0)
    totals = {reason: float(drilled @ members) for reason, members in missing.items()}
    return Desurveyed(composites, midpoints, traces, problems, sought, totals)
