"""Finds the transform under which kriging best predicts each sample from the others."""

from dataclasses import dataclass

import numpy as np

from ..runtime.arrays import Floats
from .back_transform import Calibrated
from .kriging import FittedKriging, Kriging
from .solvers.system import Kriged
from .transforms import Transform, fit_transform, normal_scores
from .variogram import Variogram
from .variogram_fit import fit_variogram, judged_sites

# In means. It keeps an estimate near zero from counting as infinitely wrong.
_LOSS_SHIFT = 0.1


@dataclass(frozen=True)
class TransformTrial:
    """`kriging` keeps the variogram that it was tried with, and `variogram` is that to scale."""

    name: str
    transform: Transform
    kriging: FittedKriging
    variogram: Variogram
    back_transform: Calibrated
    loss: float


def best_transform(
    places: Floats, draws: Floats, neighbours: int | None, linear_drift: bool
) -> TransformTrial:
    """`draws` has rows of equally likely values, which differ where samples are censored."""
    values, judged = draws[0], judged_sites(len(places))

    def model(of: Floats) -> Kriging:
        variogram = fit_variogram(places, of, linear_drift=linear_drift).variogram
        return Kriging(variogram, neighbours, linear_drift)

    def trial(name: str, model: Kriging) -> TransformTrial:
        transform = fit_transform(name, places, values)
        scores = transform.forward(draws)
        kriging = model.fit_distinct(places, scores.mean(axis=0))
        left_out = _with_some_error(kriging.leave_some_out(judged))
        back_transform = Calibrated(transform, scores[0, judged], left_out)
        ratio = np.mean((scores[0, judged] - left_out.estimate) ** 2) / left_out.variance.mean()
        loss = _loss(draws.mean(axis=0)[judged], back_transform.back(left_out).estimate)
        variogram = model.variogram if name == "none" else model.variogram.scaled(float(ratio))
        return TransformTrial(name, transform, kriging, variogram, back_transform, loss)

    # Estimates depend on the variogram's shape alone, which these transforms all but share.
    tamed = model(normal_scores(values))
    names = ["normal score", "log", "square root"] if values.min() >= 0 else ["normal score"]
    trials = [trial("none", model(values)), *(trial(name, tamed) for name in names)]
    return min(trials, key=lambda trial: trial.loss)


def _with_some_error(left_out: Kriged) -> Kriged:
    """A smooth variogram makes near twins certain of each other, to rounding."""
    return left_out._replace(variance=left_out.variance.clip(1e-6 * left_out.variance.max()))


def _loss(observed: Floats, estimates: Floats) -> float:
    """Poisson's deviance, which weighs highs without being ruled by one, times the ranks' error."""
    shift = _LOSS_SHIFT * np.abs(observed).mean() - min(float(observed.min()), 0)
    found, expected = observed + shift, estimates.clip(observed.min()) + shift
    deviance = np.mean(found * np.log(found / expected) - found + expected)
    return float(deviance * np.mean((normal_scores(found) - normal_scores(expected)) ** 2))
