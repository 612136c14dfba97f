"""How good predictions are."""

import math
from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Floats


class Scores(NamedTuple):
    """In the values' own unit. Relative RMSE is over their mean, and R² is 1 - SSE / SST."""

    rmse: float
    relative_rmse: float
    mae: float
    bias: float
    r2: float

    @classmethod
    def of(cls, observed: Floats, predicted: Floats) -> Scores:
        errors = predicted - observed
        mse, mean, variance = float(np.mean(errors**2)), abs(observed.mean()), observed.var()
        return cls(
            math.sqrt(mse),
            float(math.sqrt(mse) / mean) if mean else math.nan,
            float(np.abs(errors).mean()),
            float(errors.mean()),
            float(1 - mse / variance) if variance else math.nan,
        )


def correlation(observed: Floats, predicted: Floats) -> float:
    varies = np.ptp(observed) and np.ptp(predicted)
    return float(np.corrcoef(observed, predicted)[0, 1]) if varies else math.nan


def fair_crps(observed: Floats, draws: Floats) -> float:
    """The continuous ranked probability score of `draws`, unbiased by how few they are."""
    count = len(draws)
    spread = (
        (2 * np.arange(count) - count + 1) @ np.sort(draws, axis=0) / max(count * (count - 1), 1)
    )
    return float(np.abs(draws - observed).mean() - spread.mean())
