"""What every backbone takes and gives."""

from typing import Any, NamedTuple, Protocol

from ..runtime.arrays import Flags, Floats

Settings = dict[str, Any]


class Inputs(NamedTuple):
    """Standardised float32 features, which may be NaN, and for some networks their patches."""

    features: Floats
    patches: Floats | None = None  # by sample, channel, row and column

    def subset(self, members: Flags | slice) -> Inputs:
        patches = None if self.patches is None else self.patches[members]
        return Inputs(self.features[members], patches)


class Learner(Protocol):
    """A backbone that has been tuned and fitted."""

    settings: Settings
    cross_fitted: Floats  # each training sample's prediction by a fit that didn't learn from it

    def predict(self, inputs: Inputs) -> Floats: ...
