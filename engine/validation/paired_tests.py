"""Whether one model's fold-wise scores differ from another's by more than chance."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from ..runtime.arrays import Floats

SIGNIFICANCE = 0.05


class Spread(NamedTuple):
    """The mean over folds, their standard deviation, and the mean's 95% interval."""

    mean: float
    sd: float
    low: float
    high: float

    @classmethod
    def of(cls, by_fold: Floats) -> Spread:
        """Folds without a score, such as R² of a single sample, are left out."""
        known = by_fold[np.isfinite(by_fold)]
        if len(known) < 2:
            return cls(*[math.nan] * 4)
        mean, sd = float(known.mean()), float(known.std(ddof=1))
        half = float(stats.t.ppf(0.975, len(known) - 1)) * sd / math.sqrt(len(known))
        return cls(mean, sd, mean - half, mean + half)


class PairedTest(NamedTuple):
    """`difference` is the first model's score less the second's, with its 95% interval."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    t: float
    p: float
    holm_p: float
    wilcoxon_p: float
    holm_wilcoxon_p: float


def holm(p_values: Floats) -> Floats:
    """Holm's step-down correction of one family of tests."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def paired_tests(
    scores: Mapping[str, Floats], pairs: Sequence[tuple[str, str]]
) -> list[PairedTest]:
    """Two-sided t and Wilcoxon tests of the pairs, which form one family."""
    differences = [scores[first] - scores[second] for first, second in pairs]
    t, p, wilcoxon = np.array(list(map(_test, differences))).reshape(-1, 3).T
    columns = np.column_stack([t, p, holm(p), wilcoxon, holm(wilcoxon)]).tolist()
    spreads = map(Spread.of, differences)
    return [
        PairedTest(*pair, spread.mean, spread.low, spread.high, *row)
        for pair, spread, row in zip(pairs, spreads, columns, strict=True)
    ]


def _test(differences: Floats) -> tuple[float, float, float]:
    known = differences[np.isfinite(differences)]
    if len(known) < 2 or not known.any():
        return 0.0, 1.0, 1.0
    result = stats.ttest_1samp(known, 0)
    return result.statistic, result.pvalue, stats.wilcoxon(known).pvalue
