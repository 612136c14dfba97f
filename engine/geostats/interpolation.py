"""Kriging of assays as a user wants it: transform, variogram, kriging, and the way back."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import limits
from ..arrays import Floats
from .kriging import Kriging, block_points
from .sites import average_by_site, require_variation
from .system import Kriged
from .transforms import Transform, fit_transform, unbiased_variance_factor
from .variogram import Variogram
from .variogram_fit import fit_variogram


@dataclass(frozen=True)
class Interpolation:
    """`variogram` None fits one. With a transform, it is that of the transformed values."""

    variogram: Variogram | None = None
    neighbours: int | None = None
    linear_drift: bool = False
    transform: str = "none"

    def fit(self, coordinates: Floats, values: Floats) -> FittedInterpolation:
        return FittedInterpolation(self, coordinates, values)


class FittedInterpolation:
    def __init__(self, model: Interpolation, coordinates: Floats, values: Floats) -> None:
        self.sites, site_values = average_by_site(coordinates, values)
        self.sites.require(limits.MIN_KRIGING_SAMPLES, "kriging")
        require_variation(site_values)
        places = self.sites.coordinates
        self._floor = lowest_estimate(values)
        self.transform = fit_transform(model.transform, places, site_values)
        scores = self.transform.forward(site_values) if self.transform else site_values
        self.variogram = (
            model.variogram
            or fit_variogram(places, scores, linear_drift=model.linear_drift).variogram
        )
        self.kriging = Kriging(self.variogram, model.neighbours, model.linear_drift).fit_distinct(
            places, scores
        )
        self.variance_factor = 1.0
        if self.transform:
            left_out = self.kriging.leave_one_out()
            self.variance_factor = unbiased_variance_factor(self.transform, site_values, left_out)

    def predict(
        self,
        coordinates: Floats,
        block: tuple[float, ...] | None = None,
        with_variance: bool = True,
    ) -> Kriged:
        """Means and error variances in the original unit, of points or of blocks."""
        if not self.transform:
            kriged = self.kriging.predict(coordinates, block=block, with_variance=with_variance)
        elif block:
            kriged = self._transformed_blocks(self.transform, coordinates, block, with_variance)
        else:
            kriged = self._back(self.transform, self.kriging.predict(coordinates))
        return Kriged(np.maximum(kriged.estimate, self._floor), kriged.variance)

    def _back(self, transform: Transform, kriged: Kriged) -> Kriged:
        return transform.back(Kriged(kriged.estimate, self.variance_factor * kriged.variance))

    def _transformed_blocks(
        self,
        transform: Transform,
        coordinates: Floats,
        block: tuple[float, ...],
        with_variance: bool,
    ) -> Kriged:
        """Grades average and their logarithms don't, so each point of a block goes back alone.

        The variance is the points', reduced as block kriging reduces it on the transformed scale.
        """
        offsets = block_points(block)
        estimate, variance, score_variance = np.zeros((3, len(coordinates)))
        for offset in offsets:
            scores = self.kriging.predict(coordinates + offset)
            point = self._back(transform, scores)
            estimate += point.estimate / len(offsets)
            variance += point.variance
            score_variance += scores.variance
        whole = self.kriging.predict(coordinates, block=block, with_variance=with_variance)
        return Kriged(estimate, variance * whole.variance / score_variance)


def lowest_estimate(values: Floats) -> float:
    """Negative kriging weights can take an estimate below zero, where no assay can be."""
    return 0.0 if np.min(values) >= 0 else -np.inf
