"""Regression kriging with its evidence: the model, its cross-validation, and its bounds."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..geostats.censoring import draw_censored
from ..geostats.sites import average_by_site, require_variation
from ..geostats.threshold import default_threshold
from ..runtime import limits
from ..runtime.arrays import Flags, Floats
from ..runtime.progress import SILENT, Progress
from ..validation.applicability import Applicability
from ..validation.folds import spatial_folds
from ..validation.intervals import ErrorModel, HeldOut
from ..validation.skill import Skill
from .cross_validation import CrossValidation, cross_validate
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
        """`map_points` are spread over the area to be mapped: by default, the samples' box."""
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
        self.default_threshold = default_threshold(values, samples.censored)
        self.samples, self.values = one_sample_per_site(samples, values)
        self._encoding = Encoding(self.samples)
        self._tree = KDTree(self.samples.coordinates)
        self.model = fit_model(
            settings.model, self.samples, self.values, settings.seed, settings.protocol
        )
        self.mapped_area = self._cross_validate("knndm", map_points, progress)
        spacing = self._tree.query(self.samples.coordinates, [2])[0][:, 0]
        # Half the limit would hide how much the ground varies below it.
        likely = draw_censored(self.samples.coordinates, self.values, self.samples.censored)[0]
        self._held_out = self.mapped_area.held_out._replace(observed=likely)
        # Where the map's folds are far apart, they alone would say nothing of cells near samples.
        self._nearby = HeldOut(likely, self.model.cross_fitted, spacing)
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

    def distance_to_samples(self, coordinates: Floats) -> Floats:
        return self._tree.query(coordinates)[0]

    @cached_property
    def importances(self) -> list[tuple[str, float]]:
        """Shares that add up to 1, for location and then each covariate."""
        rises = self.model.trend.importances() if self.model.trend else np.zeros(1)
        shares = rises / rises.sum() if rises.any() else np.eye(len(self._encoding.names))[0]
        if self.model.blend_weights and self.model.trend:  # its forest leaves location to kriging
            forest, blend = (
                Skill.of(self.values, each.cross_fitted).of_ranks
                for each in (self.model.trend, self.model)
            )
            shares *= min(forest / (blend or 1), 1)
            shares[0] += 1 - shares.sum()
        return list(zip(self._encoding.names, shares.tolist(), strict=True))

    def held_out_within_bounds(self) -> Flags:
        """Whether each held-out sample lay within bounds that were calibrated without its fold."""
        within = np.empty(len(self.values), dtype=bool)
        for fold in range(self.settings.folds):
            members = self.mapped_area.folds == fold
            observed, predicted, distance = self._held_out.subset(members)
            lower, upper = self._error_model(~members).bounds(predicted, distance)
            within[members] = (lower <= observed) & (observed <= upper)
        return within

    def _error_model(self, members: Flags) -> ErrorModel:
        parts = [self._held_out.subset(members), self._nearby.subset(members)]
        return ErrorModel(HeldOut.joined(parts), self.model.floor)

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
        folds = spatial_folds(self.samples.coordinates, method, count, seed, map_points=map_points)
        protocol = self.settings.protocol
        runs = cross_validate([model], self.samples, self.values, folds, seed, protocol, progress)
        return runs[model]


def one_sample_per_site(samples: Points, values: Floats) -> tuple[Points, Floats]:
    """Repeats are averaged, or one would vouch for its twin in the forest's out-of-bag errors."""
    limits.refuse_above(
        limits.MAX_REGRESSION_SAMPLES, len(samples), "samples", "Map the area in parts."
    )
    sites, site_values = average_by_site(samples.coordinates, values)
    sites.require(limits.MIN_REGRESSION_SAMPLES, "regression kriging")
    require_variation(site_values)
    return samples.merged(sites), site_values
