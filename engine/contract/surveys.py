"""What the jobs that take a whole survey to targets take and give."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..covariate import CovariateLayer
from ..map_area import MapArea
from ..runtime.arrays import Columns, Floats, Integers
from ..runtime.grid_file import GridValues
from ..samples import ReportRequest, Samples
from ..tables.controls import Certified, Controls
from .spec import Rows, Spec


@dataclass(frozen=True)
class AtlasSpec(Spec[Rows]):
    """There is an output for each variable. The result ranks those that were mapped."""

    samples: Samples
    layers: Sequence[CovariateLayer]
    area: MapArea
    outputs: Sequence[GridValues]
    seed: int
    report: ReportRequest | None


@dataclass(frozen=True)
class QualitySpec(Spec[Rows]):
    """The result lists the failures. `rows` are the samples' in their table."""

    samples: Samples
    rows: Integers
    controls: Controls
    certified: Sequence[Certified]
    report: ReportRequest | None


@dataclass(frozen=True)
class LevellingSpec(Spec[tuple[Samples, Rows]]):
    """The result has the levelled samples, and the steps."""

    samples: Samples
    reference: str
    report: ReportRequest | None


@dataclass(frozen=True)
class AssociationsSpec(Spec[Columns]):
    samples: Samples
    seed: int
    report: ReportRequest | None


@dataclass(frozen=True)
class Prospects:
    """`cells` has each one's target, or 0, and `targets` has a row for each."""

    auc: float
    in_best_tenth: float
    cells: Integers
    targets: Columns


@dataclass(frozen=True)
class ProspectivitySpec(Spec[Prospects]):
    """`faults` are segments, with a grid for the distance to them."""

    deposits: Floats
    layers: Sequence[CovariateLayer]
    faults: tuple[Floats, GridValues] | None
    area: MapArea
    output: GridValues
    target_share: float
    metres_per_unit: float
    seed: int
    report: ReportRequest | None


@dataclass(frozen=True)
class PlanSpec(Spec[tuple[Floats, Columns]]):
    """The result has the sites, and their fields."""

    samples: Samples
    area: MapArea
    access: MapArea | None
    count: int
    threshold: float | None
    spacing: float
    report: ReportRequest | None
