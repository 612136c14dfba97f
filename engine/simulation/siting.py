"""The two readings of samples that crowd on rich ground: sited by plan, or by eye.

If the sampler saw the ground itself, samples beat their estimates, and unsampled ground falls short
of its own. If only earlier assays were seen, it doesn't. The samples look alike in both cases.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from ..runtime.arrays import Floats

_STRONGEST_PREFERENCE = 2.0
_GREATEST_MEAN_SHORTFALL = 0.2
_GOLDEN = (5**0.5 - 1) / 2


class Siting(NamedTuple):
    """The share of the realisations that read it as by eye, and how many `shortfall`s they take."""

    share: float
    weakest: float
    strongest: float

    @property
    def mean_strength(self) -> float:
        return self.share * (self.weakest + self.strongest) / 2

    def strength(self, number: int | None, rng: np.random.Generator) -> float:
        """Of that realisation. Any few in a row span the readings."""
        place = rng.random() if number is None else (0.25 + number * _GOLDEN) % 1
        if place >= self.share:
            return 0.0
        return self.strongest + (self.weakest - self.strongest) * place / self.share


# By whether samples were sited by eye. A sharp eye in erratic ground needs over one shortfall.
# If it is unknown, enough realisations take a sharp eye for the 90% ranges to reach it, and few
# enough to leave the mean of a planned survey within 5%.
SITINGS = {False: Siting(0, 0, 0), True: Siting(1, 0.2, 1.7), None: Siting(0.12, 1.2, 2.8)}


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
    falls = np.clip(linear + 2 * quadratic * scores, 0, _STRONGEST_PREFERENCE) * deviations**2
    # An eye doesn't crowd samples more tightly than this. Infill round single assays does.
    return falls / max(float(np.nanmean(falls)) / _GREATEST_MEAN_SHORTFALL, 1)
