"""What the jobs that explore and map a survey take and give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..covariate import Covariate, CovariateLayer
from ..map_area import MapArea
from ..mapping.patches import CovariatePatches
from ..runtime.arrays import Columns, Floats, Integers
from ..runtime.grid_file import GridValues
from ..samples import ReportRequest, Samples
from .spec import Rows, Spec


@dataclass(frozen=True)
class Means:
    """`classes` has each element's percentile class at each sample."""

    plain: float | None
    declustered: float | None
    caps: str
    classes: Columns


@dataclass(frozen=True)
class ExploreSpec(Spec[Means]):
    """`samples` are of the field to look at closely. A group of the `elements` is their survey."""

    samples: Samples | None
    elements: Samples | None
    columns: Sequence[tuple[Covariate, Floats]]
    from_holes: bool
    composites: Samples | None
    report: ReportRequest | None


@dataclass(frozen=True)
class VariogramSpec(Spec[str]):
    """The result is the model's text. A `shape` or an `anisotropy` of None is chosen."""

    samples: Samples
    shape: str | None
    anisotropy: bool | None
    lags: int
    max_distance: float | None
    azimuth: float
    linear_drift: bool
    transform: str
    report: ReportRequest | None


@dataclass(frozen=True)
class FoldsSpec(Spec[Integers]):
    """The result is each sample's fold, from 1."""

    coordinates: Floats
    method: str
    count: int
    area: MapArea | None
    block_size: float | None
    groups: Integers | None
    seed: int


@dataclass(frozen=True)
class StructuresSpec(Spec[None]):
    """An output is the faults' "density", or the distance to "faults" or to "deposits".

    `interiors` mark the cells inside those of the features that are polygons.
    """

    segments: Mapping[str, Floats]
    interiors: Mapping[str, GridValues]
    radius: float
    area: MapArea
    outputs: Mapping[str, GridValues]


@dataclass(frozen=True)
class KrigingResult:
    variogram: str
    transform: str


@dataclass(frozen=True)
class KrigingSpec(Spec[KrigingResult]):
    """The outputs are "estimate", and any of "std_error", "lower" and "upper"."""

    samples: Samples
    area: MapArea
    outputs: Mapping[str, GridValues]
    variogram: str
    neighbours: int | None
    linear_drift: bool
    transform: str
    blocks: bool


@dataclass(frozen=True)
class LearningSpec[Result](Spec[Result]):
    """What is common to mapping with a model and to comparing models."""

    samples: Samples
    layers: Sequence[CovariateLayer]
    patches: CovariatePatches | None
    area: MapArea
    protocol: str
    folds: int
    seed: int
    report: ReportRequest | None


@dataclass(frozen=True)
class MapResult:
    """`filled` has each sample's estimate, and its lower and upper bound."""

    rmse: float
    r2: float
    threshold: float
    filled: Floats | None


@dataclass(frozen=True)
class RegressionKrigingSpec(LearningSpec[MapResult]):
    outputs: Mapping[str, GridValues]
    model: str
    threshold: float | None
    fills: bool


@dataclass(frozen=True)
class ComparisonResult:
    best: str
    scores: Rows
    tests: Rows
    predictions: Columns


@dataclass(frozen=True)
class ComparisonSpec(LearningSpec[ComparisonResult]):
    models: Sequence[str]
