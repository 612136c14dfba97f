"""Chooses the next sites one by one, each for the doubt that it would settle about a threshold."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import solve_triangular
from scipy.spatial import KDTree
from scipy.special import ndtr, owens_t

from ..errors import InputError
from ..geostats.censoring import draw_censored
from ..geostats.covariance import as_axes, covariance_matrix, point_covariance
from ..geostats.declustering import declustering_weights
from ..geostats.gaussian_simulation import SimpleKriging
from ..geostats.sites import average_by_site, require_variation
from ..geostats.threshold import default_threshold
from ..geostats.transforms import NormalScores
from ..geostats.variogram import Structure, Variogram
from ..geostats.variogram_fit import fit_variogram
from ..runtime import limits
from ..runtime.arrays import Floats, Integers
from ..runtime.progress import SILENT, Progress
from ..samples import Samples, merged_flags

_CELLS, _CANDIDATES, _NEIGHBOURS, _CONDITIONING = 3500, 2500, 24, 4000
_STEPS_BETWEEN_FULL_LOOKS, _LOOKED_AT = 10, 60
_MARGINS, _EXPLAINED = np.linspace(0, 4, 81), np.linspace(0, 1, 257) ** 2


@dataclass(frozen=True)
class Plan:
    """`sites` are in order of worth. Doubt is the share of the ground that is expected on the wrong
    side of the threshold, and each site's `gain` is what it takes off that."""

    threshold: float
    sites: Floats
    gains: Floats
    chances: Floats
    doubt: float
    ground_chances: Floats
    variogram: Variogram


def plan_samples(
    samples: Samples,
    ground: Floats,
    count: int,
    threshold: float | None = None,
    access: Floats | None = None,
    spacing: float = 0.0,
    progress: Progress = SILENT,
) -> Plan:
    """`ground` is places spread evenly over the area, and `access` those that can be sampled.

    No site is nearer than `spacing` to another, or to a sample. So there may be fewer than `count`.

    >>> places, ground = np.split(np.random.default_rng(0).uniform(0, 1000, (2100, 2)), [100])
    >>> plan = plan_samples(Samples("Cu", places, places[:, 0]), ground, 5, threshold=700)
    >>> bool(np.abs(plan.sites[:, 0] - 700).max() < 100)
    True
    """
    field = _Field(samples, threshold)
    means, variances = field.kriged(ground)
    margins = (means - field.level) / np.sqrt(variances)
    doubts = ndtr(-np.abs(margins))
    cells = np.argsort(-doubts, kind="stable")[:_CELLS]
    access = ground if access is None else access
    access = access[KDTree(field.places).query(access)[0] >= max(spacing, 1e-9)]
    if not len(access):
        raise InputError("No ground can be reached that is far enough from the samples.")
    nearest = KDTree(ground[cells]).query(access)
    # Beside the doubtful ground, some candidates lie anywhere, for when that is full.
    order = np.lexsort((np.random.default_rng(0).random(len(access)), nearest[0].round(6)))
    sites = access[np.union1d(order[:_CANDIDATES], order[:: len(order) // (500 + count) + 1])]
    site_means, site_variances = field.kriged(sites)
    covariances = field.covariances(np.vstack([ground[cells], sites]), len(sites))
    chooser = _Chooser(covariances, site_variances, variances[cells], margins[cells])
    picks, gains, tree = list[int](), list[float](), KDTree(sites)
    while len(picks) < count and chooser.is_open.any():
        progress.update(len(picks) / count)
        pick, gain = chooser.take()
        chooser.is_open[tree.query_ball_point(sites[pick], spacing * (1 - 1e-9))] = False
        picks.append(pick)
        gains.append(gain / len(ground))
    chances = ndtr((site_means - field.level) / np.sqrt(site_variances))[picks]
    return Plan(
        field.threshold,
        sites[picks],
        np.array(gains),
        chances,
        float(doubts.mean()),
        ndtr(margins),
        field.variogram,
    )


class _Field:
    """The normal scores of the samples, as a Gaussian field."""

    def __init__(self, samples: Samples, threshold: float | None) -> None:
        sites, values = average_by_site(samples.coordinates, samples.values)
        sites.require(limits.MIN_REGRESSION_SAMPLES, "a sampling plan")
        require_variation(values)
        self.places = places = sites.coordinates
        self.threshold = (
            default_threshold(samples.values, samples.censored) if threshold is None else threshold
        )
        if not samples.values.min() <= self.threshold < samples.values.max():
            raise InputError(
                f"The threshold ({self.threshold:g}) parts nothing: the samples run from "
                f"{samples.values.min():.4g} to {samples.values.max():.4g}."
            )
        drawn = draw_censored(places, values, merged_flags(samples.censored, sites.of_sample))[0]
        scale = NormalScores.of(drawn, declustering_weights(places))
        self._scores, self.level = (
            scale.forward(drawn),
            float(scale.forward(np.array(self.threshold))),
        )
        fitted = fit_variogram(places, self._scores).variogram
        if not fitted.structures:  # what varies does so between the samples
            usual = float(np.median(KDTree(places).query(places, [2])[0]))
            fitted = Variogram(
                fitted.sill / 2, (Structure("exponential", fitted.sill / 2, (2 * usual,)),)
            )
        self.variogram, self._nugget = fitted, fitted.nugget + 1e-3 * fitted.sill
        noise = np.full(len(places), self._nugget)
        self._kriging = SimpleKriging(fitted, places, noise, None, min(_NEIGHBOURS, len(places)))

    def kriged(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance of a new sample's score."""
        weights, variances = self._kriging.weights(points)
        return weights @ self._scores, variances + self._nugget

    def covariances(self, points: Floats, last: int) -> Floats:
        """Of the kriging errors, without the nugget, from the `last` points to all of them.

        Each point's own neighbours would give no valid covariance. So the correlations are given
        one set of samples: those that weigh most.
        """
        prior = point_covariance(Variogram(0, self.variogram.structures), np.eye(3), 1)
        weights, variances = self._kriging.weights(points)
        weighty = np.argsort(-np.ravel(abs(weights).sum(axis=0)), kind="stable")[:_CONDITIONING]
        known, points = (as_axes(p - self.places[0]) for p in (self.places[weighty], points))
        own = covariance_matrix(prior, known, known) + self._nugget * np.eye(len(weighty))
        told = solve_triangular(
            np.linalg.cholesky(own), covariance_matrix(prior, known, points), lower=True
        )
        sill = self.variogram.sill - self.variogram.nugget
        scales = np.sqrt(variances.clip(0) / (sill - np.sum(told**2, axis=0)).clip(1e-9 * sill))
        found = covariance_matrix(prior, points[:, -last:].copy(), points)
        found -= told[:, -last:].T @ told
        return (found * scales[-last:, None] * scales).astype(np.float32)


class _Chooser:
    """`covariances` are from each site to the cells and then to the sites."""

    def __init__(
        self, covariances: Floats, site_variances: Floats, variances: Floats, margins: Floats
    ) -> None:
        self._covariances, self._site_variances, self._variances = (
            covariances,
            site_variances.copy(),
            variances,
        )
        self._least = 0.02 * site_variances
        steps = np.searchsorted(_MARGINS, np.abs(margins)).clip(max=len(_MARGINS) - 1)
        self._rows, self._explained = steps * len(_EXPLAINED), np.zeros(len(variances))
        self._taken = np.empty((0, covariances.shape[1]), dtype=np.float32)
        self.is_open, self._gains = (
            np.ones(len(covariances), dtype=bool),
            np.zeros(len(covariances)),
        )

    def take(self) -> tuple[int, float]:
        """The best site, and the doubt that it settles, in cells."""
        count, some = len(self._variances), np.flatnonzero(self.is_open)
        if len(self._taken) % max(_STEPS_BETWEEN_FULL_LOOKS, len(self._taken) // 4):
            some = some[np.argsort(-self._gains[some], kind="stable")[:_LOOKED_AT]]
        for part in np.array_split(some, len(some) // 256 + 1):
            added = self._left(part)[:, :count] ** 2 / self._site_variances[part, None].astype(
                np.float32
            )
            added /= self._variances.astype(np.float32)
            added += self._explained.astype(np.float32)
            after = self._doubt(np.asarray(added, dtype=np.float32))
            self._gains[part] = (self._doubt(self._explained) - after).sum(axis=1)
        pick = int(some[self._gains[some].argmax()])
        taken = self._left(np.array([pick]))[0] / np.sqrt(self._site_variances[pick])
        self._taken = np.vstack([self._taken, taken], dtype=np.float32)
        self._explained += taken[:count] ** 2 / self._variances
        self._site_variances = np.maximum(self._site_variances - taken[count:] ** 2, self._least)
        self.is_open[pick] = False
        return pick, float(self._gains[pick])

    def _left(self, sites: Integers) -> Floats:
        return (
            self._covariances[sites] - self._taken[:, len(self._variances) + sites].T @ self._taken
        )

    def _doubt(self, explained: Floats) -> Floats:
        steps, between = np.divmod(np.sqrt(explained.clip(0, 0.99)) * (len(_EXPLAINED) - 1), 1)
        at = self._rows + steps.astype(np.int32)
        return _doubts()[at] * (1 - between) + _doubts()[at + 1] * between


@cache
def _doubts() -> Floats:
    """The chance of misjudging a cell, by its margin now and the variance to be explained."""
    slopes = np.sqrt((1 - _EXPLAINED) / _EXPLAINED.clip(1e-12))
    return 2 * owens_t(_MARGINS[:, None], slopes).astype(np.float32).ravel()
