"""The automatic variogram: the simplest model that no other clearly beats at predicting samples.

It starts from gstat's fit of one isotropic structure. Each richer model takes over only if it
predicts left-out samples better by more than chance would. In 2D that may be a fit to the sectors,
and in 3D one to the pairs.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..runtime import limits
from ..runtime.arrays import Floats, Integers
from .drift import drift_terms, least_squares_drift
from .fitting.experimental import DEFAULT_LAGS, ExperimentalVariogram, experimental_pair
from .fitting.least_squares import fit_anisotropic, fit_isotropic
from .fitting.pair_fit import PairFit
from .kriging import Kriging
from .sites import average_by_site, means_of_the_others, require_variation
from .transforms import normal_scores
from .variogram import SHAPES, Variogram

_TRIAL_SITES = 3000
_LEAST_GAIN = 0.01
_T_FOR_A_RICHER_MODEL = 2.5
_FEWEST_LAGS = 3
_FULL_SHARE = 0.6
_CUTOFF_SHARES = 1 / np.array([3, 12, 48, 192, 768, 3072, 1])


@dataclass(frozen=True)
class VariogramSettings:
    """`shape` None tries all three. `anisotropy` None uses it only where it predicts better."""

    shape: str | None = None
    anisotropy: bool | None = None
    lags: int = DEFAULT_LAGS
    max_distance: float | None = None
    azimuth: float = 0.0


class Trial(NamedTuple):
    """A candidate model and its leave-one-out errors."""

    name: str
    variogram: Variogram
    errors: Floats
    source: ExperimentalVariogram
    scale: float = 1.0  # from the source to the variogram

    @property
    def rmse(self) -> float:
        return math.sqrt(np.mean(self.errors**2))

    @property
    def mae(self) -> float:
        return float(np.abs(self.errors).mean())


@dataclass(frozen=True)
class VariogramFit:
    """`ranked` has the normal scores' lags, to the model's scale, if they gave it its shape."""

    experimental: ExperimentalVariogram
    variance: float
    variogram: Variogram
    trials: tuple[Trial, ...] = ()
    ranked: ExperimentalVariogram | None = None

    @property
    def fitted_to(self) -> ExperimentalVariogram:
        return self.ranked or self.experimental


def fit_variogram(
    coordinates: Floats,
    values: Floats,
    settings: VariogramSettings | None = None,
    linear_drift: bool = False,
) -> VariogramFit:
    """Fit the variogram of the values or, with `linear_drift`, of what a plane leaves of them."""
    settings = settings or VariogramSettings()
    sites, values = average_by_site(coordinates, values)
    sites.require(limits.MIN_VARIOGRAM_SAMPLES, "fitting a variogram")
    require_variation(values)
    places = sites.coordinates
    if linear_drift:
        terms = drift_terms(places, linear=True)
        values = values - least_squares_drift(terms, values).at(terms)
    judged = judged_sites(len(values))
    shapes = [settings.shape] if settings.shape else list(SHAPES)
    # A few extreme assays can drown the structure in the raw variogram, but not in their ranks.
    raw, ranked = _binned(places, (values, scores := normal_scores(values)), settings)

    def trial(name: str, variogram: Variogram, source: ExperimentalVariogram) -> Trial:
        if not variogram.structures:
            flat = Variogram(float(values.var(ddof=1)) or variogram.nugget)
            return Trial(name, flat, (means_of_the_others(values) - values)[judged], source)
        kriged = Kriging(variogram).fit_distinct(places, values).leave_some_out(judged)
        errors = kriged.estimate - values[judged]
        if source is raw:
            return Trial(name, variogram, errors, source)
        scale = float(np.mean(errors**2) / kriged.variance.mean())
        return Trial(name, variogram.scaled(scale), errors, source, scale)

    def one_structure(name: str, source: ExperimentalVariogram) -> Trial:
        fits = [fit_isotropic(source, [shape]) for shape in shapes]
        return trial(name, min(fits, key=lambda fit: fit.misfit).variogram, source)

    trials = [one_structure("One structure", raw)]
    chosen = trials[0]

    def challenge(rival: Trial, t_statistic: float, forced: bool = False) -> None:
        nonlocal chosen
        trials.append(rival)
        if forced or _is_better(rival, chosen, t_statistic):
            chosen = rival

    challenge(one_structure("Shape taken from normal scores", ranked), t_statistic=0)
    nested = fit_isotropic(chosen.source, shapes[:1] * 2).variogram
    challenge(trial("Two nested structures", nested, chosen.source), _T_FOR_A_RICHER_MODEL)
    if settings.anisotropy is not False and chosen.variogram.structures and places.shape[1] == 2:
        stretched = fit_anisotropic(chosen.source, chosen.variogram).variogram
        challenge(
            trial("Anisotropic", stretched, chosen.source),
            _T_FOR_A_RICHER_MODEL,
            bool(settings.anisotropy),
        )
    if settings.anisotropy is not False and places.shape[1] == 3:
        ellipsoid = PairFit(hole_effect=False).fit(places, np.arange(len(places)), scores)
        rival = trial("Anisotropic", ellipsoid, ranked)
        challenge(rival, _T_FOR_A_RICHER_MODEL, bool(settings.anisotropy))
    is_ranked = chosen.source is ranked and chosen.variogram.structures
    shown = ranked.scaled(chosen.scale) if is_ranked else None
    return VariogramFit(raw, float(values.var(ddof=1)), chosen.variogram, tuple(trials), shown)


def judged_sites(count: int) -> Integers:
    """Those whose leave-one-out errors decide between models: all, unless they are many."""
    return np.sort(np.random.default_rng(0).permutation(count)[:_TRIAL_SITES])


def _binned(
    places: Floats, values: tuple[Floats, Floats], settings: VariogramSettings
) -> list[ExperimentalVariogram]:
    """Far-apart prospects leave most default lags empty, and need shorter ones. A few samples do
    too, and need longer ones."""
    diagonal = float(np.linalg.norm(np.ptp(places, axis=0)))
    cutoffs = [settings.max_distance] if settings.max_distance else diagonal * _CUTOFF_SHARES
    fullest, most = None, _FEWEST_LAGS - 1
    for cutoff in cutoffs:
        binned = experimental_pair(places, values, settings.lags, cutoff, settings.azimuth)
        lags = binned[0].omnidirectional()
        if len(lags.pairs) > most and lags.semivariance.any():
            fullest, most = binned, len(lags.pairs)
        if most >= _FULL_SHARE * (len(binned[0].edges) - 1):
            break
    if fullest:
        return fullest
    raise InputError(
        f"Fewer than {_FEWEST_LAGS} lags hold pairs of samples that differ, which is too few to "
        "fit a variogram. Change the number of lags or the maximum distance, or type a variogram."
    )


def _is_better(rival: Trial, holder: Trial, t_statistic: float) -> bool:
    # The test is on absolute errors, as squared ones are all but decided by the top few assays.
    gains = np.abs(holder.errors) - np.abs(rival.errors)
    chance = t_statistic * gains.std() / math.sqrt(len(gains))
    # Large errors must not grow either, though a freak assay has no veto.
    cap = np.quantile(holder.errors**2, 0.99)
    rival_squares, holder_squares = (np.minimum(t.errors**2, cap).sum() for t in (rival, holder))
    return gains.mean() > max(chance, _LEAST_GAIN * holder.mae) and rival_squares < holder_squares
