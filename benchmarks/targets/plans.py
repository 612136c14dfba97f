"""How much 50 more samples cut the misclassified area: planned ones, and a regular grid."""

import numpy as np

from ...engine import Kriging, fit_variogram, plan_samples
from ...engine.datasets.surveys import SIDE, make_survey
from ...engine.runtime.arrays import Floats
from ..support.timing import header, row
from .ground import FIRST_UNSEEN_SEED

KINDS = ("skewed", "infill", "anisotropic", "contact", "hot spots")
_COUNT, _SEEDS = 50, 8


def trial(kind: str, seed: int) -> Floats:
    """The share of the ground on the wrong side of its 90th percentile: before, planned, grid."""
    survey = make_survey(kind, seed)
    samples, truth, grid = survey.samples, survey.truth, survey.grid
    cells, threshold = grid.centres().reshape(-1, 2), float(np.quantile(truth, 0.9))
    variogram = fit_variogram(samples.coordinates, np.log(samples.values)).variogram
    steps = np.indices((7, 7)).reshape(2, -1).T
    regular = (grid.left, grid.top - SIDE) + SIDE * np.vstack([steps + 0.5, [[3, 3]]]) / 7

    def misjudged(sites: Floats) -> float:
        places = np.vstack([samples.coordinates, sites])
        logs = np.log(np.append(samples.values, truth[tuple(grid.cells_of(sites).T)]))
        is_above = Kriging(variogram).fit(places, logs).predict(cells) > np.log(threshold)
        return float(np.mean(is_above != (truth.ravel() > threshold)))

    planned = plan_samples(samples, cells, _COUNT, threshold).sites
    return np.array([misjudged(sites) for sites in (planned[:0], planned, regular)])


def main() -> None:
    header("Ground", "Misclassified before", "Cut by the plan", "Cut by a grid")
    for kind in KINDS:
        seeds = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + _SEEDS)
        before, *after = np.mean([trial(kind, seed) for seed in seeds], axis=0)
        row(kind, f"{before:.1%}", *(f"{1 - each / before:.1%}" for each in after))
