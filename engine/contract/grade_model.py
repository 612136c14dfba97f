"""What orefield:grademodel asks of the engine, and gets back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..resources.block_grid import BlockArea
from ..resources.parcels import Parcels
from ..resources.statement import DomainCheck
from ..runtime.grid_file import GridFile
from ..samples import ReportRequest, Samples

REALISATIONS, MOST_SHARE_PAGES = 50, 12


@dataclass(frozen=True)
class GradeModelSpec:
    """The engine fills `outputs`, and makes further grids in `folder`.

    `metres` are in a unit of length, if that is known.
    """

    samples: Samples
    area: BlockArea
    outputs: Mapping[str, GridFile]
    folder: str
    with_classes: bool
    published: bool
    objective: str
    cap: float | None
    realisations: int
    metres: float | None
    seed: int
    report: ReportRequest | None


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
