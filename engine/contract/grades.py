"""What the jobs from drill holes to tonnes take and give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..drillholes.drill_tables import Composites, DrillTables, Trace
from ..grades.estimation import Estimation
from ..resources.block_grid import BlockArea, BlockGrid
from ..resources.class_rules import ClassRules
from ..resources.section import SectionSheet
from ..resources.solids.mesh import Solid
from ..resources.statement import DomainCheck, Statement
from ..resources.stored import Page, StoredBlocks
from ..resources.tonnage import Weighing
from ..runtime.arrays import Columns, Floats, Integers
from ..runtime.grid_file import GridFile
from ..samples import ReportRequest, Samples
from .spec import Rows, Spec


@dataclass(frozen=True)
class GradeModelResult:
    """`blocks` has the pages after the first. `probabilities` are of each class of each field."""

    rmse: float
    r2: float
    blocks: StoredBlocks
    probabilities: Sequence[Page]
    checks: Sequence[DomainCheck]
    class_rules: Sequence[str]


@dataclass(frozen=True)
class GradeModelSpec(Spec[GradeModelResult]):
    """The engine fills `outputs`, and makes further grids in `folder`.

    `metres` are in a unit of length, if that is known.
    """

    samples: Samples
    area: BlockArea
    solids: Sequence[Solid]
    outputs: Mapping[str, GridFile]
    folder: str
    with_probabilities: bool
    protocol: str
    objective: str
    cap: float | None
    estimation: Estimation
    class_rules: ClassRules
    cutoff: float | None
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


@dataclass(frozen=True)
class SolidFileSpec(Spec[Sequence[Solid]]):
    path: str


@dataclass(frozen=True)
class ExportSpec(Spec[int]):
    """The engine writes `path`, or else hands over so many chunks of rows in `folder`.

    `key` is the variable that the cut-off applies to, and that the others follow.
    """

    blocks: StoredBlocks
    further: Sequence[StoredBlocks]
    weighing: Weighing
    by_part: bool
    key: int | None
    cutoff: float | None
    path: str
    folder: str
    about: Mapping[str, str]


@dataclass(frozen=True)
class SheetsSpec(Spec[None]):
    """`class_names` are empty unless the sheets' values are classes, from 1."""

    name: str
    class_names: Sequence[str]
    sheets: Sequence[SectionSheet]
    grid: BlockGrid
    holes: Samples | None
    hole_names: Sequence[str]
    report: ReportRequest


@dataclass(frozen=True)
class DomainModelResult:
    """`blocks` has the pages after the first. `solids` are empty if the engine wrote them."""

    blocks: StoredBlocks
    volumes: Rows
    solids: Sequence[Solid]


@dataclass(frozen=True)
class DomainModelSpec(Spec[DomainModelResult]):
    """`solids` is a path for the engine to write, "" for a layer, or None if none are wanted."""

    samples: Samples
    cutoff: float | None
    area: BlockArea
    outputs: Mapping[str, GridFile]
    folder: str
    solids: str | None
    metres: float | None
    seed: int
    report: ReportRequest | None
