"""90% bounds for the average grade of a block, where the paper's method gives no realisations.

Held-out holes are lines, and lie farther from the other holes than most blocks do. So their errors,
over a bench's length, are divided by their kriging standard deviations, and given back the block's
own. That allows for both the support and the distance. The errors keep their skew, and their
growth with the grade.
"""

import numpy as np

from ..drillholes.runs import Runs
from ..geostats.fitting.pair_fit import PairFit
from ..geostats.interpolation import lowest_estimate
from ..geostats.kriging import FittedKriging, Kriging
from ..runtime.arrays import Flags, Floats
from ..samples import Samples
from ..validation.intervals import ErrorModel, HeldOut
from .hole_kriging import fit_hole_variogram

_NEIGHBOURS = 16


class BlockBounds:
    def __init__(
        self, samples: Samples, held_out: list[tuple[Flags, Floats]], block: tuple[float, ...]
    ) -> None:
        """`held_out` has splits that cover the samples, each with its predicted grades."""
        runs, predicted = Runs.of(samples.with_fields([]), block[2]), np.empty(len(samples))
        lines = runs.merged()
        self._variogram = fit_hole_variogram(lines, PairFit(share_in_one_hole=1))
        variances = np.empty(len(lines))
        for split, grades in held_out:
            predicted[split], own = grades, split[runs.firsts]
            variances[own] = (
                self._kriging(lines.subset(~own)).predict(lines.coordinates[own]).variance
            )
        is_whole = lines.lengths >= np.median(lines.lengths) / 2
        means, deviations = (
            runs.mean(predicted),
            np.sqrt(np.maximum(variances, self._variogram.nugget)),
        )
        scaled = HeldOut(means + (lines.values - means) / deviations, means, np.ones(len(lines)))
        self._errors = ErrorModel(scaled.subset(is_whole))
        self._all = self._kriging(lines)
        self._block, self._floor = block, lowest_estimate(samples.values)

    def of(self, centres: Floats, grades: Floats) -> tuple[Floats, Floats]:
        deviations = np.sqrt(self._all.predict(centres, block=self._block).variance)
        lower, upper = grades + deviations * (
            self._errors.bounds(grades, np.ones(len(grades))) - grades
        )
        return np.maximum(lower, self._floor), upper

    def _kriging(self, lines: Samples) -> FittedKriging:
        return Kriging(self._variogram, _NEIGHBOURS).fit(lines.coordinates, lines.values)
