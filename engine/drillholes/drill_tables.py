"""Drill-hole tables as arrays, and what is made of them. Holes are numbers into `hole_names`."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..runtime.arrays import Flags, Floats, Integers
from ..tables.labels import as_labels
from ..tables.names import distinct_names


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
    class_names: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by domain field
    units: dict[str, str] = field(default_factory=dict)  # of grades whose names give none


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

    def columns(self, tables: DrillTables, midpoints: Floats) -> dict[str, np.ndarray]:
        """As Composite drill holes writes them."""
        columns = [
            ("hole_id", np.array(tables.hole_names, dtype=object)[self.holes]),
            ("depth_from", self.starts),
            ("depth_to", self.ends),
            ("length", self.lengths),
            # A CSV file keeps no geometry.
            *zip(("mid_x", "mid_y", "mid_z"), midpoints.T, strict=True),
            *self.grades.items(),
            *((n, as_labels(codes, tables.class_names[n])) for n, codes in self.domains.items()),
            ("unassayed", self.unassayed),
            *((f"length_{name}", covered) for name, covered in self.grade_lengths.items()),
            *((f"{n}_unit", np.full(len(self.holes), unit)) for n, unit in tables.units.items()),
        ]
        names = distinct_names([name for name, _ in columns])
        return dict(zip(names, (column for _, column in columns), strict=True))


@dataclass(frozen=True)
class Trace:
    hole: int
    depth: float
    vertices: Floats
