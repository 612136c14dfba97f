"""Whether predictions are worth having, judged so that no one assay can decide it."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from ..runtime.arrays import Floats
from .scores import Scores, correlation

# Of the variation. A map that explains less is little better than the average.
_LEAST_SHARE = 0.1
_SHIFT_IN_MEDIANS = 0.1


class Skill(NamedTuple):
    """`log_r2` allows a constant factor, as means lie above medians. It needs no negative value."""

    r2: float
    spearman: float
    log_r2: float

    @classmethod
    def of(cls, observed: Floats, predicted: Floats) -> Skill:
        log_r2 = np.nan
        if observed.min() >= 0 and np.ptp(observed):
            shift = _SHIFT_IN_MEDIANS * np.median(observed[observed > 0])
            logs = np.log(observed + shift)
            log_r2 = float(1 - np.var(logs - np.log(predicted.clip(0) + shift)) / logs.var())
        ranks = correlation(rankdata(observed), rankdata(predicted))
        return cls(Scores.of(observed, predicted).r2, ranks, log_r2)

    @property
    def of_ranks(self) -> float:
        """The share of their variation that is explained."""
        return self.spearman**2 if self.spearman > 0 else 0.0

    @property
    def is_weak(self) -> bool:
        return not any(share >= _LEAST_SHARE for share in (self.r2, self.of_ranks, self.log_r2))

    @property
    def is_hidden_by_extremes(self) -> bool:
        """R² is far below what the ranks and logarithms show."""
        return not self.is_weak and self.r2 < max(_LEAST_SHARE, self.of_ranks / 2)
