"""The default maps, totals and targets of made-up surveys, against their truth."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..engine.datasets.surveys import KINDS, Survey, make_survey
from ..engine.geostats.bounds import ensemble_bounds
from ..engine.geostats.interpolation import Interpolation
from ..engine.geostats.inverse_distance import InverseDistance
from ..engine.map_area import MapArea
from ..engine.mapping.points import Points
from ..engine.mapping.regression_kriging import RegressionKriging
from ..engine.parallel import spread
from ..engine.runtime.arrays import Floats
from ..engine.simulation.anomalies import find_anomalies
from ..engine.simulation.local_distributions import LocalDistributions
from ..engine.simulation.simulation import PreparedSimulation, Simulation
from .support.timing import header, row

# The methods were tuned on seeds below 100.
_SEEDS = range(100, 140)
_REALISATIONS, _FIRST_TARGETS = 50, 10
_SITINGS = {"auto": None, "plan": False, "eye": True}


def _mapped(survey: Survey) -> tuple[Floats, Floats]:
    """The surveyed cells' centres, and their truth."""
    inside = np.isfinite(survey.truth)
    return survey.grid.centres()[inside], survey.truth[inside]


def _map_scores(truth: Floats, estimate: Floats, lower: Floats, upper: Floats) -> list[float]:
    within, is_top = (lower <= truth) & (truth <= upper), estimate >= np.quantile(estimate, 0.9)
    return [float(estimate.mean() / truth.mean() - 1), within.mean(), within[is_top].mean()]


def kriging(survey: Survey) -> list[float]:
    """The error of the mean, and how often the bounds hold: overall, and in the top tenth."""
    samples, (centres, truth) = survey.samples, _mapped(survey)
    fitted = Interpolation().fit(samples.coordinates, samples.values, samples.censored)
    found = fitted.interpolate(centres, with_bounds=True)
    return _map_scores(truth, found.estimate, found.lower, found.upper)


def regression_kriging(survey: Survey) -> list[float]:
    samples, (centres, truth) = survey.samples, _mapped(survey)
    points = Points(samples.coordinates, np.empty((len(samples), 0)), censored=samples.censored)
    fitted = RegressionKriging().fit(points, samples.values, centres[::7])
    cells = Points(centres, np.empty((len(centres), 0)))
    return _map_scores(truth, *fitted.maps(cells, ["estimate", "lower", "upper"]).values())


def prepare(survey: Survey, by_eye: bool | None = None, seed: int = 0) -> PreparedSimulation:
    area = MapArea(survey.grid, np.isfinite(survey.truth).astype(np.uint8))
    return Simulation(seed=seed, sited_by_eye=by_eye).prepare(area, survey.samples)


def totals(survey: Survey, prepared: PreparedSimulation) -> list[float]:
    """The errors of the mean and the anomalous area, and whether their ranges hold the truth.

    A realisation is its histogram and the samples, so the slow placing of its values is left out.
    """
    if prepared.data is None or prepared.histograms is None:
        raise ValueError("The survey has no samples, or no cell without one.")
    sampled, threshold = prepared.data.values, prepared.default_threshold

    def of(values: Floats) -> list[float]:
        return [float(values.mean()), float(np.mean(values > threshold))]

    draws = (prepared.histograms.draw(n, prepared.generator(n)) for n in range(_REALISATIONS))
    found = np.array([of(np.append(drawn, sampled)) for drawn in draws])
    true, (low, high) = np.array(of(_mapped(survey)[1])), ensemble_bounds(found)
    return [*(found.mean(axis=0) / true - 1), *((low <= true) & (true <= high))]


def excess_over_inverse_distance(survey: Survey, prepared: PreparedSimulation) -> float:
    """The true excess in the first targets, over that in an equal area of its highs."""
    samples, (centres, truth) = survey.samples, _mapped(survey)
    local = LocalDistributions(prepared, prepared.default_threshold, {})
    ranks = find_anomalies(prepared, samples, [], local, 0.5).ranks[prepared.inside]
    is_first, excess = (ranks > 0) & (ranks <= _FIRST_TARGETS), (truth - np.median(truth)).clip(0)
    plain = InverseDistance(samples.coordinates, samples.values).predict(centres).estimate
    return float(excess[is_first].sum() / excess[np.argsort(-plain)[: is_first.sum()]].sum())


def _maps(kind: str, seed: int) -> list[float]:
    survey = make_survey(kind, seed)
    return kriging(survey) + regression_kriging(survey)


def _simulation(kind: str, cells_a_side: int, siting: str, seed: int) -> list[float]:
    survey = make_survey(kind, seed, cells_a_side)
    prepared = prepare(survey, _SITINGS[siting], seed)
    return [*totals(survey, prepared), excess_over_inverse_distance(survey, prepared)]


def _over_seeds(measure: Callable[[int], Sequence[float]]) -> Floats:
    return np.array(list(spread(measure, _SEEDS, in_processes=True)))


def main() -> None:
    scores = ("Bounds hold", "In the top tenth")
    header("Survey", "Kriging's mean", *scores, "Regression kriging's mean", *scores)
    for kind in KINDS:
        found = _over_seeds(partial(_maps, kind)).mean(axis=0)
        row(kind, *(f"{share:.0%}" if i % 3 else f"{share:+.1%}" for i, share in enumerate(found)))
    print()
    held = ("Mean's range holds", "Area's range holds")
    header("Survey", "Cells", "`SITING`", "Mean", "Area", *held, "Excess over inverse distance")
    cases = [(kind, 100, "auto") for kind in KINDS]
    cases += [("infill", 100, "plan"), ("sited by eye", 100, "eye")]
    cases += [(kind, 1000, "auto") for kind in ("skewed", "infill", "sited by eye")]
    for kind, side, siting in cases:
        found = _over_seeds(partial(_simulation, kind, side, siting))
        mean, area, mean_held, area_held, _ = found.mean(axis=0)
        shares = f"{mean:+.1%}", f"{area:+.0%}", f"{mean_held:.0%}", f"{area_held:.0%}"
        row(kind, f"{side**2:,}", f"`{siting}`", *shares, f"{np.median(found[:, -1]):.2f}")
