"""What the two jobs of direct sampling take and give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..covariate import CovariateLayer
from ..map_area import MapArea
from ..runtime.arrays import Columns, Floats, Integers
from ..runtime.grid_file import GridValues
from ..samples import ReportRequest, Samples
from ..simulation.settings import Settings
from .spec import Rows, Spec


@dataclass(frozen=True)
class SamplingSpec[Result](Spec[Result]):
    image: Floats | None
    layers: Sequence[CovariateLayer]
    area: MapArea
    settings: Settings
    count: int
    seed: int
    report: ReportRequest | None


@dataclass(frozen=True)
class SimulationResult:
    """The image and the targets are there only if they were wanted."""

    threshold: float
    image: Floats | None
    targets: tuple[Integers, Columns] | None


@dataclass(frozen=True)
class SimulationSpec(SamplingSpec[SimulationResult]):
    """The outputs are "realisations", and any of their summaries and the path's weights."""

    name: str
    samples: Samples | None
    outputs: Mapping[str, GridValues]
    are_classes: bool
    sited_by_eye: bool | None
    threshold: float | None
    least_probability: float
    metres_per_unit: float | None
    with_image: bool
    with_targets: bool


@dataclass(frozen=True)
class ValidationSpec(SamplingSpec[Rows]):
    """The result has a row of scores for each model."""

    samples: Samples
    repeats: int
