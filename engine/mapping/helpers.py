"""Estimates an element where it wasn't assayed, from the other elements that were.

A Gaussian process on the logarithms has linear and smooth terms in the helpers, and two spatial
structures. All its settings are fitted by likelihood.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, lapack
from scipy.optimize import minimize
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..geostats.bounds import TAILS
from ..geostats.censoring import draw_censored
from ..geostats.imputation import completed_logs, is_concentration, logs_and_sides
from ..geostats.kriging import Kriging
from ..geostats.variogram_fit import fit_variogram
from ..runtime.arrays import Floats
from ..samples import Variable
from .points import Encoding, Points

_MOST_FITTED, _MOST_SOLVED, _STEPS = 400, 1500, 30
_NEIGHBOURS, _WILDEST = 6, 5.0
# The logarithms of the settings: the nugget, two sills and their ranges, and the smooth term's
# variance and width. Each helper's variance follows.
_START = np.log([0.1, 0.1, 0.05, 2, 12, 0.1, 1.5])
_LEEWAY, _LEEWAY_OF_A_HELPER = 1.5, 2.0
_ROWS_AT_A_TIME = 2000


class Filled(NamedTuple):
    """At each point. Where it has an assay, that is all three."""

    estimate: Floats
    lower: Floats
    upper: Floats


def fill_from_helpers(points: Points, values: Floats) -> Filled:
    """`values` are NaN where they are wanted. The helpers are the points' further variables."""
    known, places = ~np.isnan(values), points.coordinates
    censored = points.censored[known] if len(points.censored) else None
    assays = Variable("", draw_censored(places[known], values[known], censored).mean(axis=0))
    logs = logs_and_sides(assays)[0]
    scores, tree = (logs - logs.mean()) / logs.std(), KDTree(places)
    distances, near = tree.query(places, list(range(2, min(_NEIGHBOURS + 1, len(places)) + 1)))
    helpers = _standard(completed_logs(points.others))
    # How a site differs from those round it may matter more, or less, than their common level.
    features = np.hstack(
        [
            helpers,
            _standard(helpers[near].mean(axis=1)),
            np.nan_to_num(Encoding(points).covariate_features(points)),
        ]
    )
    spacing = float(np.median(distances[:, min(2, distances.shape[1] - 1)]))
    inputs = np.hstack(
        [(places - places.mean(axis=0)) / spacing, features.clip(-_WILDEST, _WILDEST)]
    )
    means, deviations, errors = _Process(inputs[known], scores, helpers.shape[1]).predict(
        inputs[~known]
    )
    quantiles = np.quantile(errors, TAILS, method="weibull")
    low, high = logs.min() - 0.5 * logs.std(), logs.max() + 0.5 * logs.std()

    def back(standard_errors: Floats | float) -> Floats:
        found = (logs.mean() + logs.std() * (means + deviations * standard_errors)).clip(low, high)
        return np.exp(found) if is_concentration(assays) else found

    # The mean over the errors that were seen, as those of logarithms are seldom normal.
    typical = np.quantile(errors, (np.arange(20) + 0.5) / 20)
    filled = Filled(*np.tile(values, (3, 1)))
    filled.estimate[~known] = np.mean(list(map(back, typical - typical.mean())), axis=0)
    filled.lower[~known], filled.upper[~known] = (
        back(min(quantiles[0], -1.5)),
        back(max(quantiles[1], 1.5)),
    )
    return filled


def _standard(table: Floats) -> Floats:
    return (table - table.mean(axis=0)) / (table.std(axis=0) + 1e-12)


class _Process:
    """`inputs` are x and y in spacings, and then the features, the `helpers` first."""

    def __init__(self, inputs: Floats, scores: Floats, helpers: int) -> None:
        self._inputs, self._scores, count = inputs, scores, inputs.shape[1] - 2
        self._order = np.random.default_rng(0).permutation(len(scores))
        some = self._order[:_MOST_FITTED]
        usual = np.where(np.arange(count) < helpers, 0.3, 0.03) / helpers
        self._prior = np.append(_START, np.log(usual))
        self._settings, self._widths = self._prior, np.sqrt(usual / usual.sum())
        # The smooth term heeds the helpers that the linear one found useful.
        for steps in (_STEPS // 2, _STEPS):
            own = inputs[some]
            fixed = own[:, 2:], scores[some], *self._distances(own, own)
            options = {"maxiter": steps, "ftol": 1e-4}
            self._settings = minimize(
                self._misfit, self._settings, fixed, "L-BFGS-B", True, options=options
            ).x
            if steps < _STEPS:
                relevance = np.exp(self._settings[len(_START) :] / 2)
                self._widths = np.sqrt(relevance / relevance.sum())

    def predict(self, targets: Floats) -> tuple[Floats, Floats, Floats]:
        """The means and deviations, and the samples' own errors in deviations when left out."""
        some, rest = np.split(self._order, [_MOST_SOLVED])
        own, nugget = self._inputs[some], np.exp(self._settings[0])
        precision = _inverse(self._covariances(own, own) + nugget * np.eye(len(own)))[0]
        weights, variances = precision @ self._scores[some], 1 / precision.diagonal()
        if len(rest):
            return self._with_kriged_residuals(own, weights, targets)
        means, deviations = np.empty((2, len(targets)))
        for start in range(0, len(targets), _ROWS_AT_A_TIME):
            part = slice(start, start + _ROWS_AT_A_TIME)
            between = self._covariances(targets[part], own)
            prior = (
                np.exp(self._settings[[0, 1, 2, 5]]).sum()
                + 1
                + targets[part, 2:] ** 2 @ self._linear
            )
            means[part] = between @ weights
            deviations[part] = np.sqrt(
                np.maximum(prior - np.sum(between @ precision * between, axis=1), nugget)
            )
        return means, deviations, weights * np.sqrt(variances)

    @property
    def _linear(self) -> Floats:
        return np.exp(self._settings[len(_START) :])

    def _with_kriged_residuals(
        self, own: Floats, weights: Floats, targets: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """With too many samples to solve at once, kriging takes the place of the spatial terms."""
        everywhere = np.vstack([self._inputs, targets])
        parts = np.array_split(everywhere, len(everywhere) // _ROWS_AT_A_TIME + 1)
        trend = np.concatenate([self._covariances(part, own, False) @ weights for part in parts])
        places, residuals = self._inputs[:, :2], self._scores - trend[: len(self._scores)]
        kriging = Kriging(fit_variogram(places, residuals).variogram).fit_distinct(
            places, residuals
        )
        kriged, unseen = kriging.predict(targets[:, :2]), self._order[_MOST_SOLVED // 2 :][-3000:]
        left_out = kriging.leave_some_out(unseen)
        errors = (residuals[unseen] - left_out.estimate) / np.sqrt(left_out.variance)
        return trend[len(residuals) :] + kriged.estimate, np.sqrt(kriged.variance), errors

    def _distances(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """On the ground, and between the features."""
        ours, theirs = first[:, 2:] * self._widths, second[:, 2:] * self._widths
        squares = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
        return cdist(first[:, :2], second[:, :2]), squares.clip(0)

    def _covariances(self, first: Floats, second: Floats, is_spatial: bool = True) -> Floats:
        short, long, smooth = _terms(self._settings, *self._distances(first, second))
        return (
            1
            + (first[:, 2:] * self._linear) @ second[:, 2:].T
            + smooth
            + is_spatial * (short + long)
        )

    def _misfit(
        self, settings: Floats, features: Floats, scores: Floats, distances: Floats, squares: Floats
    ) -> tuple[float, Floats]:
        (nugget, _, _, near, far, _, width), linear = np.exp(settings[:7]), np.exp(settings[7:])
        short, long, smooth = _terms(settings, distances, squares)
        matrix = 1 + (features * linear) @ features.T + short + long + smooth
        matrix[np.diag_indices(len(scores))] += nugget + 1e-6
        precision, log_determinant = _inverse(matrix)
        weights = precision @ scores
        pull = (precision - np.outer(weights, weights)) / 2
        short, long, smooth = (pull * term for term in (short, long, smooth))
        slopes = [nugget * pull.trace(), short.sum(), long.sum(), np.vdot(short, distances) / near]
        slopes += [
            np.vdot(long, distances) / far,
            smooth.sum(),
            np.vdot(smooth, squares) / width**2,
        ]
        by_feature = linear * np.sum(pull @ features * features, axis=0)
        leeway = np.where(np.arange(len(settings)) < len(_START), _LEEWAY, _LEEWAY_OF_A_HELPER)
        offsets = (settings - self._prior) / leeway
        cost = (scores @ weights + log_determinant + offsets @ offsets) / 2
        return float(cost), np.append(slopes, by_feature) + offsets / leeway


def _terms(settings: Floats, distances: Floats, squares: Floats) -> tuple[Floats, Floats, Floats]:
    _, short, long, near, far, smooth, width = np.exp(settings[: len(_START)])
    return (
        short * np.exp(distances / -near),
        long * np.exp(distances / -far),
        smooth * np.exp(squares / (-2 * width**2)),
    )


def _inverse(matrix: Floats) -> tuple[Floats, float]:
    """Also the logarithm of the matrix's determinant."""
    factor = cho_factor(matrix, lower=True, check_finite=False)[0]
    half = np.tril(lapack.dpotri(factor, lower=True)[0])
    return half + np.tril(half, -1).T, 2 * float(np.log(factor.diagonal()).sum())
