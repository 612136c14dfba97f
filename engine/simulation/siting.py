"""The two readings of samples that crowd on rich ground: sited by plan, or by eye.

If the sampler saw the ground itself, samples beat their estimates, and unsampled ground falls short
of its own. If only earlier assays were seen, it doesn't. The samples look alike in both cases.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from ..arrays import Floats

_STRONGEST_PREFERENCE = 2.0
# Enough that the 90% ranges reach that reading, and few enough to leave a planned survey's mean.
_SHARE_BY_EYE = 0.25
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Siting:
    """`by_eye` None is unknown, and then the realisations span both readings."""

    by_eye: bool | None

    @property
    def share_by_eye(self) -> float:
        return _SHARE_BY_EYE if self.by_eye is None else float(self.by_eye)

    def strength(self, number: int | None, rng: np.random.Generator) -> float:
        """How much of the shortfall that realisation takes. Any few in a row span the readings."""
        place = rng.random() if number is None else (0.5 + number * _GOLDEN) % 1
        return 0.5 + place / self.share_by_eye if place < self.share_by_eye else 0.0


def shortfall(scores: Floats, deviations: Floats, at_samples: Floats) -> Floats:
    """Of each cell from its kriged score, if the samples were sited by eye.

    It is the kriging variance, times how fast the log of the sampling rate rises with the score.
    `at_samples` are the scores that the samples were expected to have.
    """
    some = scores[~np.isnan(scores)]
    some = some[:: len(some) // 50_000 + 1]

    def misfit(terms: Floats) -> float:
        """Of a Poisson process whose log rate is quadratic, with a standard normal prior."""
        log_rate = np.polynomial.Polynomial([0, *terms])
        likelihood = log_rate(at_samples).sum() - len(at_samples) * logsumexp(log_rate(some))
        return float(terms @ terms / 2 - likelihood)

    linear, quadratic = minimize(misfit, np.zeros(2), method="Nelder-Mead").x.tolist()
    return np.clip(linear + 2 * quadratic * scores, 0, _STRONGEST_PREFERENCE) * deviations**2
