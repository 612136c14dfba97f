"""What the samples and covariates say of each cell, in normal scores. It steers the matches."""

from collections.abc import Sequence

import numpy as np

from ..covariate import CovariateLayer
from ..geostats.interpolation import FittedInterpolation
from ..geostats.kriging import FittedKriging, Kriging
from ..geostats.outliers import cap_outliers
from ..geostats.transforms import NormalScores
from ..geostats.variogram_fit import fit_variogram
from ..grid import Window
from ..learners.forest import UNTUNED, OutOfBagForest
from ..map_area import MapArea
from ..parallel import parallel_map
from ..runtime.arrays import Flags, Floats
from ..runtime.tiling import filled
from .conditioning import Conditioning
from .siting import Siting, shortfall
from .unconditional_field import UnconditionalField

_NOTABLE_SHORTFALL = 0.06


class Guide:
    """With covariates, a forest of them is the trend, for as much as it predicts out of bag.

    No seed has a part in it, so the targets that are cut from it are the same on every run.
    """

    def __init__(
        self,
        data: Conditioning,
        weights: Floats,
        area: MapArea,
        layers: Sequence[CovariateLayer],
        siting: Siting,
    ) -> None:
        self.data, self.weights, self.area, self.siting = data, weights, area, siting
        self.modelled = cap_outliers(data.places, data.values)
        self.scale = NormalScores.of(self.modelled, weights)
        scores = residuals = self.scale.forward(self.modelled)
        trend: Floats = np.zeros(area.grid.shape, dtype=np.float32)
        self.trend_r2: float | None = None
        if layers:
            at_samples, trend = _trend(data, scores, weights, area, layers)
            residuals = scores - at_samples
            self.trend_r2 = float(1 - np.var(residuals) / np.var(scores))
        variogram = fit_variogram(data.places, residuals).variogram
        # Samples crowd into rich, erratic ground, which raises the sill. Declustered errors correct
        # that, but rest on a few lone samples, so the sill goes half the way.
        left_out = Kriging(variogram).fit_distinct(data.places, residuals).leave_one_out()
        errors = (left_out.estimate - residuals) ** 2
        self.variogram = variogram.scaled(
            float(weights @ errors / (weights @ left_out.variance)) ** 0.5
        )
        kriged = self._kriged(residuals, with_variance=True)
        smooth, at_data = trend + kriged["estimate"], data.gridded(area.grid.shape, scores)
        is_open = np.isnan(at_data + smooth)
        self.as_planned: Floats = np.where(is_open, smooth, at_data)
        self.deviation: Floats = np.sqrt(kriged["variance"])
        foreseen = (scores - residuals + left_out.estimate)[area.holds(data.places)]
        self.shortfall = shortfall(smooth, self.deviation, foreseen) * is_open
        self.mean: Floats = self.as_planned - siting.mean_strength * self.shortfall
        self.unconditional = UnconditionalField(self.variogram, area.grid, data)

    @property
    def siting_matters(self) -> bool:
        """It is unknown, and the two readings are well apart."""
        return 0 < self.siting.share < 1 and bool(np.nanmean(self.shortfall) > _NOTABLE_SHORTFALL)

    def errors(self, count: int, rng: np.random.Generator) -> Floats:
        """Fields that could be the kriging's error: what it misses of a made-up truth."""

        def error(own: np.random.Generator) -> Floats:
            on_grid, sampled = self.unconditional.draw(own)
            return on_grid - self._kriged(sampled, with_variance=False)["estimate"]

        errors = np.array(parallel_map(error, rng.spawn(count)))
        return self.unconditional.tempered(errors, float(np.nanmean(self.deviation**2)))

    def _kriged(self, values: Floats, with_variance: bool) -> dict[str, Floats]:
        fitted = Kriging(self.variogram).fit_distinct(self.data.places, values.astype(float))
        return kriged_maps(fitted, self.area, with_variance)


def kriged_maps(
    fitted: FittedKriging | FittedInterpolation, area: MapArea, with_variance: bool
) -> dict[str, Floats]:
    def predict(window: Window, inside: Flags) -> dict[str, Floats]:
        centres = area.grid.centres(window)[inside]
        return fitted.predict(centres, with_variance=with_variance)._asdict()

    return filled(area, predict, ["estimate", "variance"] if with_variance else ["estimate"])


def _trend(
    data: Conditioning,
    scores: Floats,
    weights: Floats,
    area: MapArea,
    layers: Sequence[CovariateLayer],
) -> tuple[Floats, Floats]:
    """At the samples, by trees that never saw them, and on the grid."""
    firsts = np.unique(data.of_sample, return_index=True)[1]
    features = np.column_stack([layer.at_samples[firsts] for layer in layers]).astype(np.float32)
    forest = OutOfBagForest(features, scores, UNTUNED | {"min_samples_leaf": [5, 20]}, seed=0)
    # Declustered, as the forest looks better where samples crowd than it is on the map.
    centred = forest.cross_fitted - weights @ forest.cross_fitted
    slope = float(np.clip((weights * centred) @ scores / (weights @ centred**2 or 1), 0, 1))

    def predict(window: Window, inside: Flags) -> dict[str, Floats]:
        at_cells = np.column_stack([layer.on_grid[window][inside] for layer in layers])
        return {"trend": slope * forest.trees.mean(at_cells)}

    return slope * forest.cross_fitted, filled(area, predict, ["trend"])["trend"]
