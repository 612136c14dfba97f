"""Domains as bodies: from kriged distances to their contacts, and from the paper's forest."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.special import softmax

from ...drillholes.runs import Runs, along_holes
from ...drillholes.spacing import hole_spacing
from ...geostats.fitting.pair_fit import PairFit
from ...geostats.gaussian_simulation import GaussianSimulation, SimpleKriging
from ...geostats.variogram import Variogram
from ...learners.growing import grow_forest
from ...learners.mixing import convex_weights
from ...learners.tree_evaluation import Trees
from ...runtime.arrays import Flags, Floats, Integers
from ...samples import Samples
from ...validation.class_scores import class_scores, confusion_matrix

Locate = Callable[[Floats], Floats]
_FOREST = {"bootstrap": False, "splitter": "random", "max_depth": 60, "min_samples_split": 4}
_TUNING_TREES, _FINAL_TREES, _FEATURES_PER_SPLIT = 25, 100, 8
# A less likely domain would cost a pass through the grades, and change next to nothing.
_LEAST_PROBABILITY, _LEAST_WEIGHT = 0.03, 0.1
# In hole spacings.
_RUN_LENGTH, _FARTHEST, _SMOOTH_RANGE, _LONG_RANGE = 0.25, 1.5, 3.0, 8.0
_DOUBTS = np.geomspace(0.05, 10, 24)
# The least squared error is had with odds that are too sure for bounds to hold.
_CAUTION = 1.4
_LOGISTIC_LIKE_NORMAL = 0.85


@dataclass(frozen=True)
class DomainVariogram:
    """How far, and which way, one field's classes carry on."""

    variogram: Variogram
    spacing: float

    @classmethod
    def of(cls, samples: Samples, classes: Integers) -> DomainVariogram:
        indicators = np.eye(classes.max() + 1, dtype=np.float32)[classes]
        indicators /= np.sqrt(indicators.var(axis=0).sum()) or 1.0
        fitted = PairFit().fit(samples.coordinates, samples.holes, indicators)
        metric, shape = fitted.to_search_space(), fitted.structures[0]
        spacing = float(np.quantile(hole_spacing(samples, 2, metric), 0.7)) or 1.0
        ranges = np.array(shape.ranges) * spacing / shape.ranges[0]
        structures = (
            replace(shape, shape="gaussian", sill=0.3, ranges=tuple(_SMOOTH_RANGE * ranges)),
            replace(shape, sill=1.0, ranges=tuple(_LONG_RANGE * ranges)),
        )
        return cls(Variogram(0.003, structures), spacing)


@dataclass(frozen=True)
class BodyTuning:
    """`doubts` scale each field's kriging deviation. `weights` are the forest's and kriging's."""

    doubts: tuple[float, ...]
    kappa: float
    weights: tuple[float, float]

    @property
    def sharpness(self) -> float:
        """Random cuts blur a contact. That is undone as far as held-out holes can follow it."""
        return 1 + self.kappa**2


class SignedDistances:
    """Each class's kriged distance inside its contact, as implicit modellers map it."""

    def __init__(
        self, samples: Samples, classes: Integers, count: int, how: DomainVariogram
    ) -> None:
        self._metric, self._spacing = how.variogram.to_search_space(), how.spacing
        steps = np.floor(along_holes(samples, self._metric) / (_RUN_LENGTH * how.spacing) + 1e-4)
        runs = Runs.by(samples, steps, np.cumsum(np.diff(classes, prepend=-1) != 0))
        centres, own = runs.mean(samples.coordinates), classes[runs.firsts]
        places, targets = (
            (part - centres[0]) @ self._metric.T / how.spacing
            for part in (samples.coordinates, centres)
        )
        distances = np.full((len(centres), count), -_FARTHEST)
        for number in np.unique(classes):
            members, outside = np.flatnonzero(classes == number), np.flatnonzero(own != number)
            gaps, nearest = KDTree(places[members]).query(targets[outside])
            # A contact lies half a sample short of the next class, or half-way to another hole.
            nearest, firsts = members[nearest], runs.firsts[outside]
            apart = np.linalg.norm(samples.coordinates[nearest] - centres[outside], axis=1)
            shares = np.maximum(1 - samples.lengths[nearest] / (2 * apart + 1e-300), 0.1)
            gaps *= np.where(samples.holes[nearest] == samples.holes[firsts], shares, 0.6)
            distances[outside, number] = -_FARTHEST * np.tanh(gaps / _FARTHEST)
        rows = np.arange(len(own))
        distances[rows, own] = -distances.max(axis=1)
        self._means = distances.mean(axis=0)
        self._distances = (distances - self._means).astype(np.float32)
        self.kriging = SimpleKriging(
            how.variogram, centres, np.full(len(own), how.variogram.nugget)
        )

    def at(self, points: Floats) -> tuple[Floats, Floats]:
        """In hole spacings: the distances, by place and class, and their kriging variance."""
        weights, variance = self.kriging.weights(points)
        return weights @ self._distances + self._means, variance

    def blur(self, edges: Floats) -> float:
        """The variance of the distance within a block."""
        return float(np.linalg.norm(edges @ self._metric.T, 2) / self._spacing) ** 2 / 12


class Bodies:
    """`combinations` has each domain's class in each field, and `labels` each sample's domain."""

    def __init__(
        self,
        samples: Samples,
        labels: Integers,
        combinations: Integers,
        variograms: list[DomainVariogram],
        locate: Locate,
        seed: int,
        is_final: bool,
    ) -> None:
        self._samples, self._labels, self._combinations = samples, labels, combinations
        self._variograms, self._locate, self._seed = variograms, locate, seed
        self._trees = _FINAL_TREES if is_final else _TUNING_TREES
        self._is_seen = np.bincount(labels, minlength=len(combinations)) > 0

    @property
    def is_certain(self) -> bool:
        return bool(self._is_seen.sum() == 1)

    def evidence(self, points: Floats) -> list[Floats]:
        """What `tuned_on` needs: the forest's probabilities, and each field's kriging."""
        kriged = [part for field in self._fields for part in field.at(points)]
        return [self._forest.means(self._locate(points)), *kriged]

    def tuned_on(self, evidence: list[Floats], labels: Integers, weights: Floats) -> BodyTuning:
        """From `evidence` at held-out samples of these domains."""
        voted, *kriged = evidence
        rows, doubts = np.arange(len(labels)), []
        for classes, distances, variance in zip(
            self._combinations.T, kriged[::2], kriged[1::2], strict=True
        ):
            chances = (softmax(_logits(distances, d**2 * variance), axis=1) for d in _DOUBTS)
            # Squared errors, as one hole through an unforeseen body would rule a likelihood.
            misfits = [
                weights @ ((p**2).sum(axis=1) - 2 * p[rows, classes[labels]]) for p in chances
            ]
            doubts.append(float(_DOUBTS[np.argmin(np.round(misfits, 6))]))
        counts = confusion_matrix(labels, voted.argmax(axis=1), len(self._combinations))
        kappa = max(class_scores(counts)["kappa"], 0)
        tuning = BodyTuning(tuple(doubts), kappa, (1, 1))
        truth, emphasis = np.eye(voted.shape[1])[labels], np.sqrt(weights / weights.sum())[:, None]
        members = (
            _sharpened(voted, tuning.sharpness),
            self._implicit(kriged, tuning, [0] * len(doubts)),
        )
        mix = convex_weights(np.column_stack([((p - truth) * emphasis).ravel() for p in members]))
        forest = float(np.where(mix.min() < _LEAST_WEIGHT, mix[0].round(), mix[0].round(3)))
        return BodyTuning(tuple(_CAUTION * d for d in doubts), kappa, (forest, 1 - forest))

    def blended(self, evidence: list[Floats], tuning: BodyTuning, blurs: list[float]) -> Floats:
        by_forest, by_kriging = tuning.weights
        shares = by_forest * _sharpened(evidence[0], tuning.sharpness) if by_forest else 0
        return shares + by_kriging * self._implicit(evidence[1:], tuning, blurs)

    def shares(self, points: Floats, tuning: BodyTuning, edges: Floats) -> tuple[Floats, Floats]:
        """Each domain's expected share of each block, and how much of their mixing is doubt."""
        if self.is_certain:
            return np.tile(self._is_seen * 1.0, (len(points), 1)), np.zeros(len(points))
        kriged = [part for field in self._fields for part in field.at(points)]
        voted = self._forest.means(self._locate(points)) if tuning.weights[0] else np.empty(0)
        blurs = [field.blur(edges) for field in self._fields]
        doubt = np.mean(
            [d**2 * v for d, v in zip(tuning.doubts, kriged[1::2], strict=True)], axis=0
        )
        shares = self.blended([voted, *kriged], tuning, blurs)
        return shares, doubt / (doubt + np.mean(blurs) + 1e-12)

    def simulate(self, field: int, count: int, rng: np.random.Generator) -> GaussianSimulation:
        """The errors of one field's distances, which move every contact."""
        kriging = self._fields[field].kriging
        return GaussianSimulation(kriging, np.zeros(len(kriging.places)), count, rng)

    def _implicit(self, kriged: list[Floats], tuning: BodyTuning, blurs: list[float]) -> Floats:
        logits = np.where(self._is_seen, 0.0, -np.inf)
        parts = self._combinations.T, kriged[::2], kriged[1::2], tuning.doubts, blurs
        for classes, distances, variance, doubt, blur in zip(*parts, strict=True):
            logits = logits + _logits(distances, doubt**2 * variance + blur)[:, classes]
        return softmax(logits, axis=1)

    @cached_property
    def _fields(self) -> list[SignedDistances]:
        return [
            SignedDistances(self._samples, classes[self._labels], classes.max() + 1, variogram)
            for classes, variogram in zip(self._combinations.T, self._variograms, strict=True)
        ]

    @cached_property
    def _forest(self) -> Trees:
        features, lengths = self._locate(self._samples.coordinates), self._samples.lengths
        weights = (lengths / lengths.mean()).astype(np.float32).astype(float)
        per_split = min(_FEATURES_PER_SPLIT, features.shape[1])
        settings = _FOREST | {"n_estimators": self._trees, "max_features": per_split}
        count = len(self._combinations)
        return grow_forest(features, self._labels, settings, self._seed, weights, count)[0]


def without_traces(shares: Floats) -> Floats:
    """Shares that add up to 1, with the least ones dropped."""
    shares = shares / shares.sum(axis=1, keepdims=True)
    # The margin keeps rounding from deciding a share that is exactly the least.
    is_kept: Flags = shares >= np.minimum(_LEAST_PROBABILITY, shares.max(axis=1)[:, None]) - 1e-9
    return shares * is_kept / (shares * is_kept).sum(axis=1, keepdims=True)


def _logits(distances: Floats, variance: Floats) -> Floats:
    return _LOGISTIC_LIKE_NORMAL * distances / np.sqrt(variance + 1e-12)[:, None]


def _sharpened(probabilities: Floats, power: float) -> Floats:
    shares = probabilities**power
    return shares / shares.sum(axis=1, keepdims=True)
