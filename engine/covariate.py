"""What a covariate is, and its values at the samples and on the grid."""

from dataclasses import dataclass

from .arrays import Floats
from .grid_file import GridValues


@dataclass(frozen=True)
class Covariate:
    name: str
    is_class: bool = False


@dataclass(frozen=True)
class CovariateLayer:
    """NaN is no data. `on_grid` has the grid's rows and columns."""

    covariate: Covariate
    at_samples: Floats
    on_grid: GridValues
