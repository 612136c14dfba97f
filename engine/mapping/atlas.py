"""Maps many elements at once, by regression kriging of their logarithms.

They share one forest, their folds, and the kriging weights of a few variograms. That is a little
less accurate than mapping each on its own, and many times faster.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.spatial import KDTree

from ..errors import InputError
from ..geostats.declustering import declustering_weights
from ..geostats.gaussian_simulation import SimpleKriging
from ..geostats.imputation import completed_logs, is_concentration
from ..geostats.variogram import Structure, Variogram
from ..geostats.variogram_fit import judged_sites
from ..learners.growing import grow_forest
from ..runtime import limits
from ..runtime.arrays import Flags, Floats
from ..runtime.progress import SILENT, Progress
from ..samples import Variable
from ..validation.folds import spatial_folds
from ..validation.hold_out import Split, hold_out
from ..validation.skill import Skill
from .points import Encoding, Points

# The nugget, and the share of the rest that has a short range. Ranges are in sample spacings.
_VARIOGRAMS = ((0.03, 0.3), (0.15, 0.6), (0.3, 0.3), (0.5, 0.3), (0.75, 0.2))
_SHORT, _LONG, _NEIGHBOURS = 6, 40, 32
_FOREST = {"n_estimators": 60, "bootstrap": True, "min_samples_leaf": 4, "max_samples": 4000}
_SHARED = 0.9  # of the samples, for two elements to share their weights
_WILDEST = 4.5  # in deviations
_FOLDS = 5


@dataclass(frozen=True)
class Atlas:
    """`skills` are by element, of samples that were held out as far as the map's cells lie."""

    samples: Points
    skills: list[Skill]
    fitted: list[tuple[list[int], _Together]]

    def maps(self, points: Points) -> Floats:
        """By element."""
        return _predicted(self.fitted, points)


def map_elements(
    samples: Points, map_points: Floats | None = None, seed: int = 0, progress: Progress = SILENT
) -> Atlas:
    """Each of the samples' variables, which may have gaps. `map_points` are spread over the map.

    >>> from orefield.engine import read_elements
    >>> x, y = np.random.default_rng(0).uniform(100, 900, (2, 80))
    >>> survey = read_elements({"x": x, "y": y, "Cu": x, "Zn": y}).samples
    >>> [each.spearman > 0.9 for each in map_elements(Points.of(survey)).skills]
    [True, True]
    """
    limits.refuse_above(
        limits.MAX_REGRESSION_SAMPLES, len(samples), "samples", "Map the area in parts."
    )
    samples = samples.by_site()
    reasons = {each.name: _obstacle(each) for each in samples.variables}
    for name, reason in reasons.items():
        if reason:
            progress.warn(f"{name} is not mapped, as {reason}.")
    if all(reasons.values()):
        raise InputError(
            "No element can be mapped: "
            + "; ".join(f"{n}, as {r}" for n, r in list(reasons.items())[:5])
            + "."
        )
    samples = samples.with_variables([each for each in samples.variables if not reasons[each.name]])
    observed = np.array([each.values for each in samples.variables])
    groups, predicted = _sharing(~np.isnan(observed)), np.empty(observed.shape)

    def fit(some: Points) -> list[tuple[list[int], _Together]]:
        return [
            (own, _Together(some.with_variables([some.variables[n] for n in own]), seed))
            for own in groups
        ]

    def trial(_: None, split: Split[Points]) -> Floats:
        return _predicted(fit(split.train), split.test)

    folds = spatial_folds(samples.coordinates, "knndm", _FOLDS, seed, map_points=map_points)
    for _, held_out, found in hold_out(
        trial, [None], samples, [folds == n for n in range(_FOLDS)], progress
    ):
        predicted[:, held_out] = found
    is_scored = ~np.isnan(observed + predicted)
    skills = [
        Skill.of(o[k], p[k]) if k.sum() > 2 else Skill(*[np.nan] * 3)
        for o, p, k in zip(observed, predicted, is_scored, strict=True)
    ]
    return Atlas(samples, skills, fit(samples))


class _Together:
    """Elements that much the same samples have. It gives NaN far from all of those."""

    def __init__(self, samples: Points, seed: int) -> None:
        is_gap = np.column_stack([np.isnan(each.values) for each in samples.variables])
        is_whole, samples = not is_gap.all(axis=1).any(), samples.subset(~is_gap.all(axis=1))
        self._count, self._tree = len(samples.variables), KDTree(samples.coordinates)
        if len(samples) < limits.MIN_VARIOGRAM_SAMPLES:  # as a fold may leave
            return
        places, logs = samples.coordinates, completed_logs(samples.variables)
        spacing = (
            float(np.quantile(self._tree.query(places[judged_sites(len(places))], [4])[0], 0.7))
            / 1.2
        )
        self._reach = np.inf if is_whole else _SHORT * spacing
        weights = declustering_weights(places)
        self._centres, self._scales = weights @ logs, logs.std(axis=0) + 1e-12
        scores = ((logs - self._centres) / self._scales).clip(-_WILDEST, _WILDEST)
        self._range, self._is_log = (
            (scores.min(axis=0), scores.max(axis=0)),
            np.array(list(map(is_concentration, samples.variables))),
        )
        self._trend = _SharedTrend(samples, scores, seed) if samples.fields else None
        trend = self._trend.cross_fitted if self._trend else np.zeros(scores.shape)
        self._krigings = [_kriging(places, spacing, *each) for each in _VARIOGRAMS]
        some = judged_sites(len(places))
        left_out = [kriging.weights(places[some], leave_out=True) for kriging in self._krigings]
        # Kriging does part of the trend's work, so each element keeps the share of it that helps.
        alone, lost = (
            np.array([(w @ own) - own[some] for w, _ in left_out]) for own in (scores, trend)
        )
        shares = ((alone * lost).sum(axis=1) / ((lost**2).sum(axis=1) + 1e-12)).clip(0, 1)
        errors = alone - shares[:, None] * lost
        self._choices = np.argmin((errors**2).sum(axis=1), axis=0)
        chosen = self._choices, np.arange(self._count)
        self._shares, errors = shares[chosen], errors[chosen[0], :, chosen[1]].T
        self._residuals = (scores - self._shares * trend).astype(np.float32)
        variances = np.array(
            [v + k.noise[0] for (_, v), k in zip(left_out, self._krigings, strict=True)]
        )[self._choices].T
        self._sills, self._factors = (
            (errors**2).mean(axis=0) / variances.mean(axis=0),
            np.ones(self._count),
        )
        found, true = (
            self._back(scores[some] + errors, variances),
            self._back(scores[some], 0 * variances),
        )
        self._factors = np.where(self._is_log, (weights[some] @ true) / (weights[some] @ found), 1)

    def predict(self, points: Points) -> Floats:
        """By element."""
        if self._tree.n < limits.MIN_VARIOGRAM_SAMPLES:
            return np.full((self._count, len(points)), np.nan)
        scores, variances = np.zeros((2, len(points), self._count), dtype=np.float32)
        for choice in np.unique(self._choices):
            kriging, own = self._krigings[choice], np.flatnonzero(self._choices == choice)
            weights, variance = kriging.weights(points.coordinates)
            scores[:, own], variances[:, own] = (
                weights @ self._residuals[:, own],
                (variance + kriging.noise[0])[:, None],
            )
        if self._trend:
            scores += self._shares * self._trend.predict(points)
        found = self._back(scores, variances)
        if self._reach < np.inf:
            found[self._tree.query(points.coordinates)[0] > self._reach] = np.nan
        return found.T

    def _back(self, scores: Floats, variances: Floats) -> Floats:
        logs = self._centres + self._scales * scores.clip(*self._range)
        spread = (variances * self._sills * self._scales**2 / 2).clip(max=2)
        return np.where(self._is_log, self._factors * np.exp((logs + spread) * self._is_log), logs)


class _SharedTrend:
    """One forest and one set of lines on the covariates, mixed for each element as suits it."""

    def __init__(self, samples: Points, scores: Floats, seed: int) -> None:
        self._encoding = Encoding(samples, is_located=False)
        features = self._encoding.features(samples)
        settings = _FOREST | {"max_features": max(features.shape[1] // 3, 1)}
        self._trees, in_bag = grow_forest(features, scores, settings, seed)
        self._range = np.quantile(np.nan_to_num(features), [0.005, 0.995], axis=0)
        design = self._design(features)
        inverse = np.linalg.inv(design.T @ design + 0.01 * len(design) * np.eye(design.shape[1]))
        self._slopes, own_weights = (
            inverse @ design.T @ scores,
            np.sum(design @ inverse * design, axis=1)[:, None],
        )
        members = np.array(
            [
                np.nan_to_num(self._trees.means(features, in_bag)),
                (design @ self._slopes - own_weights * scores) / (1 - own_weights),
            ]
        )
        self._mix = np.array(
            [nnls(own, score)[0] for own, score in zip(members.T, scores.T, strict=True)]
        ).T
        self.cross_fitted = (members * self._mix[:, None]).sum(axis=0)

    def predict(self, points: Points) -> Floats:
        features = self._encoding.features(points)
        return self._mix[0] * self._trees.means(features) + self._design(features) @ (
            self._slopes * self._mix[1]
        )

    def _design(self, features: Floats) -> Floats:
        return np.column_stack([np.ones(len(features)), np.nan_to_num(features).clip(*self._range)])


def _kriging(places: Floats, spacing: float, nugget: float, short: float) -> SimpleKriging:
    shares = {_SHORT: short, _LONG: 1 - short}
    parts = tuple(
        Structure("exponential", (1 - nugget) * share, (size * spacing,))
        for size, share in shares.items()
    )
    return SimpleKriging(
        Variogram(0, parts),
        places,
        np.full(len(places), nugget),
        None,
        min(_NEIGHBOURS, len(places) - 1),
    )


def _predicted(fitted: Sequence[tuple[list[int], _Together]], points: Points) -> Floats:
    found = np.empty((sum(len(own) for own, _ in fitted), len(points)), dtype=np.float32)
    for own, together in fitted:
        found[own] = together.predict(points)
    return found


def _sharing(is_known: Flags) -> list[list[int]]:
    groups: list[list[int]] = []
    for number in np.argsort(-is_known.sum(axis=1), kind="stable").tolist():
        own = is_known[number]
        alike = (
            g
            for g in groups
            if np.sum(own & is_known[g[0]]) >= _SHARED * np.sum(own | is_known[g[0]])
        )
        if group := next(alike, None):
            group.append(number)
        else:
            groups.append([number])
    return groups


def _obstacle(variable: Variable) -> str:
    known = variable.subset(~np.isnan(variable.values))
    if len(known.values) < limits.MIN_REGRESSION_SAMPLES:
        return f"it needs {limits.MIN_REGRESSION_SAMPLES} samples, and has {len(known.values)}"
    if not np.ptp(known.values) or (len(known.censored) and np.sum(known.censored == 0) < 5):
        return "it is constant, or hardly ever above detection"
    return ""
