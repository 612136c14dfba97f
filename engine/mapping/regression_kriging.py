"""Regression kriging with its evidence: the model, its cross-validation, and its bounds."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..errors import InputError
from ..geostats.censoring import draw_censored
from ..geostats.sites import find_sites, require_variation
from ..geostats.threshold import default_threshold
from ..runtime import limits
from ..runtime.arrays import Flags, Floats
from ..runtime.progress import SILENT, Progress
from ..validation.applicability import Applicability
from ..validation.folds import spatial_folds
from ..validation.intervals import ErrorModel, HeldOut
from ..validation.skill import Skill
from .cross_validation import CrossValidation, cross_validate
from .helpers import Filled, fill_from_helpers
from .model_names import AUTOMATIC
from .models import fit_model
from .points import Encoding, Points
from .protocols import RECOMMENDED, MapProtocol

MAPS = ("estimate", "lower", "upper", "trend", "residual", "exceedance", "applicability")


@dataclass(frozen=True)
class RegressionKriging:
    """Use it to map a field from samples and covariates, with an error that can be trusted.

    >>> places = np.random.default_rng(0).uniform(0, 100, (60, 2))
    >>> samples = Points(places, np.empty((60, 0)))
    >>> RegressionKriging(folds=3).fit(samples, places[:, 0]).mapped_area.scores.r2 > 0.9
    True
    """

    model: str = AUTOMATIC
    folds: int = 10
    seed: int = 0
    protocol: MapProtocol = RECOMMENDED

    def fit(
        self,
        samples: Points,
        values: Floats,
        map_points: Floats | None = None,
        progress: Progress = SILENT,
    ) -> FittedRegressionKriging:
        """`map_points` are spread over the area to be mapped: by default, the samples' box.

        Where `values` are NaN, the samples' further variables help, if they have any.
        """
        return FittedRegressionKriging(self, samples, values, map_points, progress)


class FittedRegressionKriging:
    def __init__(
        self,
        settings: RegressionKriging,
        samples: Points,
        values: Floats,
        map_points: Floats | None,
        progress: Progress,
    ) -> None:
        self.settings = settings
        self._given = replace(samples, values=np.asarray(values, dtype=float))
        assayed = self._given.subset(~np.isnan(self._given.values))
        self.default_threshold = default_threshold(assayed.values, assayed.censored)
        # Those with only helpers are in the model, but can't test it.
        self.sites = one_sample_per_site(self._given, self._given.values)[0]
        self._is_assayed = ~np.isnan(self.sites.values)
        self.samples, self.values = (
            self.sites.subset(self._is_assayed),
            self.sites.values[self._is_assayed],
        )
        self._encoding, self._tree = Encoding(self.samples), KDTree(self.sites.coordinates)
        self.model = fit_model(
            settings.model, self.sites, self.sites.values, settings.seed, settings.protocol
        )
        self.mapped_area = self._cross_validate("knndm", map_points, progress)
        spacing = self._tree.query(self.samples.coordinates, [2])[0][:, 0]
        # Half the limit would hide how much the ground varies below it.
        likely = draw_censored(self.samples.coordinates, self.values, self.samples.censored)[0]
        self._held_out = self.mapped_area.held_out._replace(observed=likely)
        # Where the map's folds are far apart, they alone would say nothing of cells near samples.
        self._nearby = HeldOut(likely, self.model.cross_fitted[self._is_assayed], spacing)
        self.errors = self._error_model(np.ones(len(self.values), dtype=bool))

    def validate_on_new_ground(self, progress: Progress = SILENT) -> CrossValidation:
        """Hold out whole regions, found by K-means as in the paper."""
        return self._cross_validate("kmeans", None, progress)

    def maps(
        self, points: Points, names: Collection[str] = MAPS, threshold: float | None = None
    ) -> dict[str, Floats]:
        """The named ones of `MAPS`, at the points. Exceedance is of `threshold`."""
        estimate, trend = self.model.predict(points)
        maps = {"estimate": estimate, "trend": trend, "residual": estimate - trend}
        if {"lower", "upper", "exceedance"} & set(names):
            distance = self.distance_to_samples(points.coordinates)
            maps["lower"], maps["upper"] = self.errors.bounds(estimate, distance)
            if "exceedance" in names:
                level = self.default_threshold if threshold is None else threshold
                maps["exceedance"] = self.errors.exceedance(estimate, distance, level)
        if "applicability" in names:
            similar = self._applicability.covers(self._encoding.predictors(points))
            maps["applicability"] = (similar & ~self._encoding.has_new_class(points)).astype(float)
        return {name: maps[name] for name in names}

    def filled(self) -> Filled:
        """At the samples that it was given, with an estimate and its bounds for each gap."""
        given, values = self._given, self._given.values
        filled, gaps = Filled(*np.tile(values, (3, 1))), np.flatnonzero(np.isnan(values))
        if not len(gaps):
            return filled
        found = np.array(
            list(self.maps(given.subset(gaps), ["estimate", "lower", "upper"]).values())
        )
        if (is_helped := _has_helpers(given)[gaps]).any():
            sites = self._tree.query(given.coordinates[gaps[is_helped]])[1]
            by_site = np.array(fill_from_helpers(self.sites, self.sites.values))[:, sites]
            # At the place of an assay, the map's bounds still allow for the next sample's scatter.
            by_site[1:] += self._is_assayed[sites] * (found[1:] - found[0])[:, is_helped]
            found[:, is_helped] = np.maximum(by_site, self.model.floor)
        for column, own in zip(filled, found, strict=True):
            column[gaps] = own
        return filled

    def distance_to_samples(self, coordinates: Floats) -> Floats:
        return self._tree.query(coordinates)[0]

    @cached_property
    def importances(self) -> list[tuple[str, float]]:
        """Shares that add up to 1, for location and then each covariate."""
        rises = self.model.trend.importances() if self.model.trend else np.zeros(1)
        shares = rises / rises.sum() if rises.any() else np.eye(len(self._encoding.names))[0]
        if self.model.blend_weights and self.model.trend:  # its forest leaves location to kriging
            forest, blend = (
                Skill.of(self.values, each.cross_fitted[self._is_assayed]).of_ranks
                for each in (self.model.trend, self.model)
            )
            shares *= min(forest / (blend or 1), 1)
            shares[0] += 1 - shares.sum()
        return list(zip(self._encoding.names, shares.tolist(), strict=True))

    def held_out_within_bounds(self) -> Flags:
        """Whether each held-out sample lay within bounds that were calibrated without its fold."""
        within = np.empty(len(self.values), dtype=bool)
        for fold in np.unique(self.mapped_area.folds):
            members = self.mapped_area.folds == fold
            observed, predicted, distance = self._held_out.subset(members)
            lower, upper = self._error_model(~members).bounds(predicted, distance)
            within[members] = (lower <= observed) & (observed <= upper)
        return within

    def _error_model(self, members: Flags) -> ErrorModel:
        parts = [self._held_out.subset(members), self._nearby.subset(members)]
        # A sample had a part in the estimates round it, so it can't be left out of those.
        return ErrorModel(HeldOut.joined(parts[: 1 + self._is_assayed.all()]), self.model.floor)

    @cached_property
    def _applicability(self) -> Applicability:
        of_location, *of_covariates = (share for _, share in self.importances)
        return Applicability(
            self._encoding.predictors(self.samples),
            np.append([False, False], self.samples.is_class),
            np.array([of_location / 2, of_location / 2, *of_covariates]),
            self.mapped_area.folds,
        )

    def _cross_validate(
        self, method: str, map_points: Floats | None, progress: Progress
    ) -> CrossValidation:
        model, count, seed = self.settings.model, self.settings.folds, self.settings.seed
        folds = spatial_folds(self.sites.coordinates, method, count, seed, map_points=map_points)
        protocol = self.settings.protocol
        runs = cross_validate(
            [model], self.sites, self.sites.values, folds, seed, protocol, progress
        )
        return runs[model]


def one_sample_per_site(samples: Points, values: Floats) -> tuple[Points, Floats]:
    """Repeats are averaged, or one would vouch for its twin in the forest's out-of-bag errors."""
    limits.refuse_above(
        limits.MAX_REGRESSION_SAMPLES, len(samples), "samples", "Map the area in parts."
    )
    samples = replace(samples, values=np.asarray(values, dtype=float))
    if np.isinf(samples.values).any() or len(samples.values) != len(samples.coordinates):
        raise InputError("Each sample needs one finite value. Leave out those that have none.")
    known = ~np.isnan(samples.values)
    find_sites(samples.coordinates[known]).require(
        limits.MIN_REGRESSION_SAMPLES, "regression kriging"
    )
    sites = samples.subset(known | _has_helpers(samples)).by_site()
    require_variation(sites.values[~np.isnan(sites.values)])
    return sites, sites.values


def _has_helpers(samples: Points) -> Flags:
    return np.any(
        [np.zeros(len(samples), bool), *(~np.isnan(v.values) for v in samples.others)], axis=0
    )
