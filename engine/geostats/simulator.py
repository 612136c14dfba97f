"""What all simulators share: each is prepared once, and then gives realisations at any places."""

from collections.abc import Collection
from typing import Protocol

import numpy as np

from ..runtime.arrays import Floats
from .bounds import ensemble_bounds

SUMMARIES = ("mean", "lower", "upper", "exceedance")


class Simulator(Protocol):
    def realise(self, targets: Floats) -> Floats:
        """A row for each target, and a column for each realisation."""
        ...


def summaries(
    simulator: Simulator,
    targets: Floats,
    threshold: float,
    names: Collection[str] = SUMMARIES,
    classes: Floats | None = None,
) -> dict[str, Floats]:
    """More than two classes have no mean, so the commonest stands in for it."""
    values = simulator.realise(targets).T
    maps = {
        "mean": values.mean(axis=0, dtype=float),
        "exceedance": (values > np.float32(threshold)).mean(axis=0),
    }
    if classes is not None and len(classes) > 2:
        maps["mean"] = classes[np.argmax([(values == c).sum(axis=0) for c in classes], axis=0)]
    if "lower" in names or "upper" in names:
        maps["lower"], maps["upper"] = ensemble_bounds(values, classes is not None)
    return maps
