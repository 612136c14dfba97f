"""What a covariate is, and its values at the samples and on the grid."""

from dataclasses import dataclass

from .runtime.arrays import Floats
from .runtime.grid_file import GridValues


@dataclass(frozen=True)
class Covariate:
    """Something that is known everywhere, such as magnetics or the rock type.

    >>> Covariate("rock", is_class=True, class_names=("Shale", "Skarn")).class_name(1)
    'Skarn'
    """

    name: str
    is_class: bool = False
    class_names: tuple[str, ...] = ()  # by class number, where the classes have names

    def class_name(self, code: float) -> str:
        return self.class_names[int(code)] if self.class_names else f"{code:g}"


@dataclass(frozen=True)
class CovariateLayer:
    """NaN is no data. `on_grid` has the grid's rows and columns."""

    covariate: Covariate
    at_samples: Floats
    on_grid: GridValues
