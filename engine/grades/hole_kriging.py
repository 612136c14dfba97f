"""Kriging of drill-hole grades, on runs that are long enough to let it reach several holes."""

import numpy as np

from ..drillholes.runs import Runs
from ..drillholes.spacing import hole_spacing
from ..geostats.fitting.pair_fit import PairFit
from ..geostats.kriging import FittedKriging, Kriging
from ..geostats.transforms import normal_scores
from ..geostats.variogram import Variogram
from ..samples import Samples

_NEIGHBOURS = 40


def fit_hole_variogram(samples: Samples, fit: PairFit | None = None) -> Variogram:
    """Of the normal scores."""
    # Rounded, so that equal grades stay equal once merged, in any unit.
    scores = normal_scores((samples.values / (np.ptp(samples.values) or 1)).round(10))
    return (fit or PairFit()).fit(samples.coordinates, samples.holes, scores)


def run_length(samples: Samples, variogram: Variogram) -> float:
    """In the variogram's search space."""
    spacing = hole_spacing(samples, 1, variogram.to_search_space())
    return float(0.75 * np.quantile(spacing, 0.25) or spacing.max() or 1.0)


def in_runs(samples: Samples, variogram: Variogram, length: float) -> Samples:
    """They stop at contacts of the samples' domains."""
    return Runs.of(samples, length, variogram.to_search_space()).merged()


def krige_holes(runs: Samples, variogram: Variogram) -> FittedKriging:
    return Kriging(variogram, _NEIGHBOURS).fit(runs.coordinates, runs.values)
