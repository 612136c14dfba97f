"""Simulates the grades of one zone: the domains that share a field, as no hard contact parts them.

Each domain keeps its own histogram. A block's mean normal score is simulated, and the scatter of
points within it is averaged in on the way back to grades: the discrete Gaussian model.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree
from scipy.special import ndtri

from ..drillholes.runs import Runs, along_holes
from ..drillholes.spacing import hole_spacing
from ..geostats.covariance import semivariances
from ..geostats.fitting.pair_fit import FEWEST_HOLES, FEWEST_TO_FIT, PairFit
from ..geostats.gaussian_simulation import GaussianSimulation, SimpleKriging, as_waves, mirrored
from ..geostats.variogram import Structure, Variogram
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import Samples

_FIT = PairFit(
    (("exponential", 1), ("gaussian", 1), ("gaussian", 3.5), ("exponential", 6)),
    share_in_one_hole=0.5,
    hole_effect=False,
    greatest_anisotropy=20,
)
_MOST_CROWDING, _MANY_SAMPLES = 30, 6000
_LEAST_SILL = 0.02
_RUN_LENGTH, _STRETCH_LENGTH = 0.2, 0.5  # in hole spacings
# Few holes fix a variogram poorly, so errors are wider than it says, as with Student's t.
_WIDENING_IN_HOLES, _WIDER_TOTALS = 3, 1.1
_SCORE_STEP = 0.005
_EVEN_SCORES = ndtri((np.arange(2000) + 0.5) / 2000)
_UNCHANGED = np.ones(1, dtype=np.float32)
SCORES = np.arange(-6, 6 + _SCORE_STEP, _SCORE_STEP)


class Targets(NamedTuple):
    """Parts of blocks: where each is in the zone's coordinates, its domain, and its volume."""

    places: Floats
    domains: Integers
    volumes: Floats


@dataclass(frozen=True)
class BlockTransform:
    """From a block's mean score to its grade, in each realisation."""

    grades: Floats  # at `SCORES`
    factors: Floats
    floor: float
    by_support: Floats  # equally likely block grades, from the histogram and variogram alone

    def __call__(self, scores: Floats) -> Floats:
        return self.grades[_steps(scores)] * self.factors + np.float32(self.floor)


class ZoneGrades:
    """Each further variable is a mix of the fields before it and a field of its own."""

    def __init__(
        self,
        samples: Samples,
        labels: Integers,
        weights: Floats,
        is_assayed: Flags,
        targets: Targets,
        edges: Floats,
        spacing: float,
        count: int,
        rng: np.random.Generator,
        typed: Variogram | None = None,
    ) -> None:
        """`samples` are in the zone's coordinates, without gaps. `is_assayed` is by variable.

        A `typed` variogram serves the first grade.
        """
        self._count, self._fields = count, []
        self.widening = 1 + _WIDENING_IN_HOLES / max(samples.hole_count, FEWEST_HOLES)
        self._stretches = Runs.by(
            samples, along_holes(samples) // (_STRETCH_LENGTH * spacing), labels
        )
        self.weights = weights
        is_typical = _typical(self._stretches, weights)
        members = {int(label): np.flatnonzero(labels == label) for label in np.unique(labels)}
        factors, scores = np.zeros((2, len(samples.variables), len(samples)))
        self._mix = np.zeros((len(scores), len(scores)))
        for number, variable in enumerate(samples.variables):
            is_known = is_assayed[number].copy()
            for own in members.values():
                places, values = samples.coordinates[own], variable.values[own]
                scores[number, own] = _normal_scores(places, values, self.weights[own], rng)
                is_known[own] &= np.ptp(values) > 0
            earlier = factors[:number, is_known].T
            self._mix[number, :number] = np.linalg.lstsq(earlier, scores[number, is_known])[0]
            left = scores[number] - self._mix[number] @ factors
            if number and is_known.any():
                scale = float(np.sqrt(np.mean(left[is_known] ** 2))) or 1.0
            else:
                scale = 1.0
            self._mix[number, number], factors[number] = scale, left / scale
            known = replace(samples, values=factors[number]).subset(is_known)
            fitted = typed if typed and typed.structures and not number else is_typical[is_known]
            self._fields.append(
                _field(known, fitted, edges, spacing, count, rng) if len(known) else None
            )
        variances = [_variance_within(field) for field in self._fields]
        simulated = self._scores(targets.places, len(scores))
        self.transforms = [
            {
                label: self._transform(
                    variable.values,
                    scores[number],
                    own,
                    simulated[number][targets.domains == label],
                    targets.volumes[targets.domains == label],
                    float(self._mix[number] ** 2 @ variances),
                    rng,
                )
                for label, own in members.items()
            }
            for number, variable in enumerate(samples.variables)
        ]
        self.at_targets = self._grades(simulated, targets.domains)

    @property
    def variogram(self) -> Variogram | None:
        """Of the first grade's normal scores, unless it is constant."""
        return self._fields[0].kriging.variogram if self._fields[0] else None

    def realise(self, places: Floats, domains: Integers, variables: int) -> Floats:
        """By variable, part and realisation."""
        return self._grades(self._scores(places, variables), domains)

    def _scores(self, places: Floats, variables: int) -> Floats:
        fields = np.zeros((variables, len(places), self._count), dtype=np.float32)
        for number, field in enumerate(self._fields[:variables]):
            if field and len(places):
                fields[number] = field.realise(places)
        mix = self._mix[:variables, :variables].astype(np.float32)
        return np.tensordot(mix, fields, 1) if variables > 1 else fields

    def _grades(self, scores: Floats, domains: Integers) -> Floats:
        grades = np.empty_like(scores)
        for label in np.unique(domains):
            for number, by_domain in enumerate(self.transforms[: len(scores)]):
                grades[number, domains == label] = by_domain[label](
                    scores[number, domains == label]
                )
        return grades

    def _transform(
        self,
        values: Floats,
        scores: Floats,
        own: Integers,
        simulated: Floats,
        volumes: Floats,
        within: float,
        rng: np.random.Generator,
    ) -> BlockTransform:
        """Fitted so that the simulated points have the declustered histogram, and its mean."""
        floor, weights = min(float(values.min()), 0), self.weights[own] / self.weights[own].sum()
        values, scores = values[own] - floor, scores[own]
        if np.ptp(values) == 0:
            return BlockTransform(
                np.full(len(SCORES), values[0], np.float32), _UNCHANGED, floor, values[:1] + floor
            )
        between = max(1 - within, 1e-3)
        density = np.exp(-(SCORES**2) / (2 * between))
        if is_large := volumes.sum() > 0 and len(volumes) >= FEWEST_TO_FIT:
            # Each realisation's mean may differ, and that is no part of the histogram.
            means = volumes @ simulated / volumes.sum()
            steps = _steps(simulated - (means - means.mean()).astype(np.float32))
            density = np.bincount(steps.ravel(), np.repeat(volumes, self._count), len(SCORES))
        blur = np.sqrt(within) / _SCORE_STEP + 1
        of_points = gaussian_filter1d(density / density.sum(), blur, mode="nearest")
        ranks = (of_points.cumsum() - of_points / 2) / of_points.sum()
        order = np.argsort(scores)
        points = np.interp(ndtri(ranks.clip(0, 1)), scores[order], values[order])
        grades, mean = gaussian_filter1d(points, blur, mode="nearest"), weights @ values
        realised = np.average(grades, weights=density)[None]
        if is_large:
            realised = volumes @ grades[_steps(simulated)] / volumes.sum()
        found = realised.mean() or 1.0
        by_support = gaussian_filter1d(np.interp(SCORES, scores[order], values[order]), blur)
        # The fields carry the doubt in the scores' mean. This is the doubt in the histogram's tail.
        slope = weights @ (scores * (values - mean)) / (weights @ scores**2)
        misses = np.bincount(
            self._stretches.of_sample[own], weights * (values - mean - slope * scores)
        )
        # One variogram serves all realisations, which therefore agree too well on the mean.
        unseen = np.sqrt((_WIDER_TOTALS * self.widening) ** 2 - 1) * realised.std() / found
        doubt = np.hypot(np.linalg.norm(misses) / mean, unseen)
        factors = np.exp(doubt * mirrored(rng.standard_normal((self._count + 1) // 2), self._count))
        return BlockTransform(
            (grades * (mean / found)).astype(np.float32),
            (factors / factors.mean()).astype(np.float32),
            floor,
            np.interp(np.sqrt(between) * _EVEN_SCORES, SCORES, by_support) + floor,
        )


def _steps(scores: Floats) -> Integers:
    """The nearest of `SCORES` to each."""
    steps = scores * (1 / _SCORE_STEP) + np.float32(0.5 - SCORES[0] / _SCORE_STEP)
    return steps.astype(np.intp).clip(0, len(SCORES) - 1)


def _typical(stretches: Runs, weights: Floats) -> Flags:
    """The samples to fit a variogram to. Where most crowd into little ground, those are thinned.

    Rich pockets are drilled closely because they are erratic, and would make all the ground so.
    """
    crowding = stretches.total(stretches.source.lengths) / stretches.total(weights)
    usual, close = np.quantile(crowding, [0.25, 0.9])
    if close < _MOST_CROWDING * usual or len(weights) < _MANY_SAMPLES:
        return np.ones(len(weights), dtype=bool)
    return (np.random.default_rng(0).random(len(crowding)) * crowding < usual)[stretches.of_sample]


def _normal_scores(
    places: Floats, values: Floats, weights: Floats, rng: np.random.Generator
) -> Floats:
    """Of samples that tie at the least value, as barren ones do, those far from ore rank lowest."""
    is_least, depths = values == values.min(), rng.lognormal(0, 0.7, len(values))
    if is_least.all():
        return np.zeros(len(values))
    depths[is_least] *= KDTree(places[~is_least]).query(places[is_least])[0]
    order, scores = np.lexsort((-depths, values)), np.empty(len(values))
    scores[order] = ndtri((weights[order].cumsum() - weights[order] / 2) / weights.sum())
    return scores


def _field(
    samples: Samples,
    fitted_to: Flags | Variogram,
    edges: Floats,
    spacing: float,
    count: int,
    rng: np.random.Generator,
) -> GaussianSimulation:
    """Too few samples to fit get a usual variogram, which reaches past the next hole."""
    variogram = Variogram(0.3, (Structure("exponential", 0.7, (2 * spacing,)),))
    if isinstance(fitted_to, Variogram):
        # It may be in any unit, and may reach its sill only far beyond the zone.
        pairs = samples.coordinates[np.random.default_rng(0).integers(len(samples), size=(2, 2000))]
        variance = float(semivariances(fitted_to, pairs[0] - pairs[1]).mean()) or fitted_to.sill
        variogram = as_waves(fitted_to.scaled(1 / variance))
    elif (
        len(some := samples.subset(fitted_to)) >= FEWEST_TO_FIT and some.hole_count >= FEWEST_HOLES
    ):
        fitted = _FIT.fit(some.coordinates, some.holes, some.values)
        least = _LEAST_SILL * max(part.sill for part in fitted.structures)
        variogram = replace(
            fitted, structures=tuple(s for s in fitted.structures if s.sill >= least)
        )
    metric = variogram.to_search_space()
    # Runs let the nearest samples come from several holes.
    apart = np.quantile(hole_spacing(samples, 1, metric), 0.5) or spacing
    runs = Runs.by(samples, along_holes(samples, metric) // (_RUN_LENGTH * apart * (1 - 1e-4)))
    repeats = runs.total(samples.lengths) / np.median(samples.lengths)
    noise = (variogram.nugget + 0.01) / repeats.clip(0.25)
    kriging = SimpleKriging(variogram, runs.mean(samples.coordinates), noise, edges)
    return GaussianSimulation(kriging, runs.mean(samples.values), count, rng)


def _variance_within(field: GaussianSimulation | None) -> float:
    return field.variance_within + field.kriging.variogram.nugget if field else 0.0
