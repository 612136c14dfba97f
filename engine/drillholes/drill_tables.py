"""Drill-hole tables as arrays, and what is made of them. Holes are numbers into `hole_names`."""

from __future__ import annotations

from dataclasses import dataclass

from ..arrays import Floats, Integers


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
    """`columns` hold grades, or the class numbers of domains. NaN is unsampled or unlogged."""

    rows: Rows
    starts: Floats
    ends: Floats
    columns: dict[str, Floats]


@dataclass(frozen=True)
class DrillTables:
    hole_names: tuple[str, ...]
    collars: Collars
    surveys: Surveys | None
    assays: Intervals
    geology: tuple[Intervals, ...] = ()


@dataclass(frozen=True)
class Composites:
    """`lengths` leave out unsampled stretches. A grade holds for the whole length, or is NaN."""

    holes: Integers
    starts: Floats
    ends: Floats
    lengths: Floats
    grades: dict[str, Floats]
    domains: dict[str, Floats]


@dataclass(frozen=True)
class Trace:
    hole: int
    depth: float
    vertices: Floats
