"""Kriging of assays as a user wants it: transform, variogram, kriging, and the way back."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runtime import limits
from ..runtime.arrays import Floats, Integers
from ..samples import merged_flags
from .back_transform import BackTransform, Textbook
from .censoring import draw_censored
from .kriging import Kriging, block_points
from .outliers import cap_outliers
from .sites import average_by_site, require_variation
from .solvers.system import Kriged
from .transform_choice import best_transform
from .transforms import fit_transform
from .variogram import Variogram
from .variogram_fit import fit_variogram

AUTO = "auto"


class Interpolated(NamedTuple):
    """In the original unit. The bounds are empty unless they were asked for."""

    estimate: Floats
    variance: Floats
    lower: Floats
    upper: Floats
    clipped: int  # how many estimates were raised to zero


@dataclass(frozen=True)
class Interpolation:
    """`variogram` None fits one. With a transform, it is that of the transformed values.

    A given variogram is of the assays as they stand, so nothing is then chosen, capped or drawn.

    >>> places = np.random.default_rng(0).uniform(0, 100, (60, 2))
    >>> fitted = Interpolation().fit(places, np.exp(places[:, 0] / 25))
    >>> round(fitted.predict(np.array([[50, 50]])).estimate.item())
    7
    """

    variogram: Variogram | None = None
    neighbours: int | None = None
    linear_drift: bool = False
    transform: str = AUTO

    def fit(
        self, coordinates: Floats, values: Floats, censored: Integers | None = None
    ) -> FittedInterpolation:
        return FittedInterpolation(self, coordinates, values, censored)


class FittedInterpolation:
    def __init__(
        self, model: Interpolation, coordinates: Floats, values: Floats, censored: Integers | None
    ) -> None:
        self.sites, self.site_values = average_by_site(coordinates, values)
        self.sites.require(limits.MIN_KRIGING_SAMPLES, "kriging")
        require_variation(self.site_values)
        places, self._floor = self.sites.coordinates, lowest_estimate(values)
        self.is_chosen = model.transform == AUTO and model.variogram is None
        self.capped = cap_outliers(places, self.site_values) if self.is_chosen else self.site_values
        flags = None if model.variogram or censored is None else censored
        draws = draw_censored(
            places,
            self.capped,
            None if flags is None else merged_flags(flags, self.sites.of_sample),
        )
        self.back_transform: BackTransform
        if self.is_chosen:
            best = best_transform(places, draws, model.neighbours, model.linear_drift)
            self.transform_name, self.transform = best.name, best.transform
            self.variogram, self.kriging, self.back_transform = (
                best.variogram,
                best.kriging,
                best.back_transform,
            )
            return
        self.transform_name = "none" if model.transform == AUTO else model.transform
        self.transform = fit_transform(self.transform_name, places, draws[0])
        scores = self.transform.forward(draws)
        self.variogram = (
            model.variogram
            or fit_variogram(places, scores[0], linear_drift=model.linear_drift).variogram
        )
        self.kriging = Kriging(self.variogram, model.neighbours, model.linear_drift).fit_distinct(
            places, scores.mean(axis=0)
        )
        self.back_transform = (
            Textbook(self.transform)
            if self._is_plain
            else Textbook.unbiased(self.transform, draws.mean(axis=0), self.kriging.leave_one_out())
        )

    @property
    def _is_plain(self) -> bool:
        return self.transform_name == "none" and not self.is_chosen

    def predict(
        self,
        coordinates: Floats,
        block: tuple[float, ...] | None = None,
        with_variance: bool = True,
    ) -> Kriged:
        """Means and error variances in the original unit, of points or of blocks."""
        return Kriged(*self.interpolate(coordinates, block, with_variance)[:2])

    def interpolate(
        self,
        coordinates: Floats,
        block: tuple[float, ...] | None = None,
        with_variance: bool = True,
        with_bounds: bool = False,
    ) -> Interpolated:
        """`predict`, with 90% bounds if they are wanted."""
        needs_variance = with_variance or with_bounds or not (self._is_plain or block)
        scores = self.kriging.predict(coordinates, block=block, with_variance=needs_variance)
        estimate, variance = centre = self.back_transform.back(scores)
        bounds = np.array(self.back_transform.bounds(scores)) if with_bounds else np.empty((2, 0))
        if block and not self._is_plain:
            estimate, variance = self._averaged(coordinates, block, scores.variance)
            bounds = bounds + (estimate - centre.estimate) if with_bounds else bounds
        clipped = int(np.count_nonzero(estimate < self._floor))
        if with_bounds:  # a very long tail can draw the mean past a percentile
            bounds = np.array([np.minimum(bounds[0], estimate), np.maximum(bounds[1], estimate)])
        lower, upper = np.maximum(bounds, self._floor)
        return Interpolated(np.maximum(estimate, self._floor), variance, lower, upper, clipped)

    def _averaged(
        self, coordinates: Floats, block: tuple[float, ...], block_variance: Floats
    ) -> Kriged:
        """Grades average and their logarithms don't, so each point of a block goes back alone.

        The variance is the points', reduced as block kriging reduces it on the transformed scale.
        """
        offsets = block_points(block)
        estimate, variance, score_variance = np.zeros((3, len(coordinates)))
        for offset in offsets:
            scores = self.kriging.predict(coordinates + offset)
            point = self.back_transform.back(scores)
            estimate += point.estimate / len(offsets)
            variance += point.variance
            score_variance += scores.variance
        return Kriged(estimate, variance * block_variance / score_variance)


def lowest_estimate(values: Floats) -> float:
    """Negative kriging weights can take an estimate below zero, where no assay can be."""
    return 0.0 if np.min(values) >= 0 else -np.inf
