"""What every neighbourhood's solver takes and gives."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from ...runtime.arrays import Floats, Integers
from ..covariance import Covariance


@dataclass(frozen=True)
class System:
    """Distinct samples, centred and in the variogram's search space."""

    axes: Floats
    columns: Floats  # a row per sample: its drift terms, then its value
    covariance: Covariance

    def subset(self, members: Integers) -> System:
        return replace(self, axes=self.axes[:, members], columns=self.columns[members])


@dataclass(frozen=True)
class Targets:
    axes: Floats
    drift: Floats  # a row per target
    covariance: Covariance
    with_variance: bool

    def subset(self, members: Integers | slice) -> Targets:
        return replace(
            self, axes=np.ascontiguousarray(self.axes[:, members]), drift=self.drift[members]
        )


class Kriged(NamedTuple):
    """Estimates and their error variances, which are NaN where they weren't asked for."""

    estimate: Floats
    variance: Floats


class Solver(Protocol):
    def solve(self, targets: Targets) -> Kriged: ...

    def leave_one_out(self) -> Kriged:
        """Each sample's estimate from the other samples."""
        ...
