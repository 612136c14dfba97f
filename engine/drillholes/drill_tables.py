"""Drill-hole tables as arrays, and what is made of them. Holes are numbers into `hole_names`."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..runtime.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class Rows:
    """Where each record comes from, for the table of problems. A hole of -1 has no id."""

    table: str
    numbers: Integers
    holes: Integers


@dataclass(frozen=True)
class Collars:
    """Whatever isn't known is NaN. The direction serves where a hole has no station at depth 0."""

    rows: Rows
    positions: Floats
    azimuths: Floats
    dips: Floats
    depths: Floats


@dataclass(frozen=True)
class Surveys:
    """Azimuths run clockwise from north. Both angles are in degrees."""

    rows: Rows
    depths: Floats
    azimuths: Floats
    dips: Floats


@dataclass(frozen=True)
class Intervals:
    """`columns` hold grades, or the class numbers of domains. NaN is unsampled or unlogged.

    `not_barren` marks rows whose lack of assays says nothing of their grade, by the reason.
    """

    rows: Rows
    starts: Floats
    ends: Floats
    columns: dict[str, Floats]
    not_barren: dict[str, Flags] = field(default_factory=dict)


@dataclass(frozen=True)
class DrillTables:
    """`sought` names the grades that are zero in barren core. If empty, their names decide."""

    hole_names: tuple[str, ...]
    collars: Collars
    surveys: Surveys | None
    assays: Intervals
    geology: tuple[Intervals, ...] = ()
    sought: tuple[str, ...] = ()


@dataclass(frozen=True)
class Composites:
    """`lengths` leave out missing core, and include the `unassayed` core that counts as barren.

    A grade holds for the whole length, unless `grade_lengths` has its name and says for how much.
    """

    holes: Integers
    starts: Floats
    ends: Floats
    lengths: Floats
    grades: dict[str, Floats]
    domains: dict[str, Floats]
    unassayed: Floats
    grade_lengths: dict[str, Floats]


@dataclass(frozen=True)
class Trace:
    hole: int
    depth: float
    vertices: Floats
