"""What the jobs from drill holes to tonnes take and give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..drillholes.drill_tables import Composites, DrillTables, Trace
from ..resources.block_grid import BlockArea
from ..resources.parcels import Parcels
from ..resources.statement import DomainCheck, Statement
from ..runtime.arrays import Columns, Floats, Integers
from ..runtime.grid_file import GridFile
from ..samples import ReportRequest, Samples
from .spec import Rows, Spec

MOST_SHARE_PAGES = 12


@dataclass(frozen=True)
class NamedGrid:
    name: str
    values: GridFile


@dataclass(frozen=True)
class GradeModelResult:
    """`domains` has each one's class in each of `fields`, which may end in a grade shell."""

    rmse: float
    r2: float
    fields: Sequence[str]
    domains: Sequence[Sequence[str]]
    others: Sequence[NamedGrid]
    shares: Sequence[NamedGrid]
    classes: Sequence[NamedGrid]
    parcels: Parcels | None
    checks: Sequence[DomainCheck]


@dataclass(frozen=True)
class GradeModelSpec(Spec[GradeModelResult]):
    """The engine fills `outputs`, and makes further grids in `folder`.

    `metres` are in a unit of length, if that is known.
    """

    samples: Samples
    area: BlockArea
    outputs: Mapping[str, GridFile]
    folder: str
    with_classes: bool
    protocol: str
    objective: str
    cap: float | None
    realisations: int
    metres: float | None
    seed: int
    report: ReportRequest | None


@dataclass(frozen=True)
class GradeComparisonResult:
    """`predictions` are of the `held_out` samples."""

    scores: Rows
    tests: Rows
    held_out: Integers
    predictions: Columns


@dataclass(frozen=True)
class GradeComparisonSpec(Spec[GradeComparisonResult]):
    samples: Samples
    protocol: str
    objective: str
    cap: float | None
    repeats: int
    seed: int
    report: ReportRequest | None


@dataclass(frozen=True)
class CompositeResult:
    composites: Composites
    midpoints: Floats
    traces: Sequence[Trace]
    problems: Columns


@dataclass(frozen=True)
class CompositeSpec(Spec[CompositeResult]):
    tables: DrillTables
    length: float
    dips: str
    unsampled: str
    unit: str


@dataclass(frozen=True)
class TonnageReportSpec(Spec[None]):
    """The sums need only NumPy, and are made as the file is read."""

    statement: Statement
    report: ReportRequest
