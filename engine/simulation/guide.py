"""What the samples and covariates say of each cell, in normal scores. It steers the matches."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from ..arrays import Flags, Floats
from ..covariate import CovariateLayer
from ..geostats.interpolation import FittedInterpolation
from ..geostats.kriging import FittedKriging, Kriging
from ..geostats.transforms import NormalScores
from ..geostats.variogram_fit import fit_variogram
from ..grid import Window
from ..learners.forest import UNTUNED, OutOfBagForest
from ..map_area import MapArea
from ..parallel import parallel_map
from ..tiling import whole_maps
from .conditioning import Conditioning
from .gaussian_field import GaussianField

_MOST_CELLS_WITH_MARGINS = 2_000_000
_STRONGEST_PREFERENCE = 2.0


class Guide:
    """With covariates, a forest of them is the trend, for as much as it predicts out of bag."""

    def __init__(
        self,
        data: Conditioning,
        scale: NormalScores,
        weights: Floats,
        area: MapArea,
        layers: Sequence[CovariateLayer],
        seed: int,
        sited_by_eye: bool = False,
    ) -> None:
        self.scale, self._data, self._area = scale, data, area
        residuals, trend = scale.forward(data.values), np.zeros(area.grid.shape, dtype=np.float32)
        self.trend_r2: float | None = None
        if layers:
            at_samples, trend = _trend(data, residuals, weights, area, layers, seed)
            self.trend_r2 = float(1 - np.var(residuals - at_samples) / np.var(residuals))
            residuals = residuals - at_samples
        variogram = fit_variogram(data.places, residuals).variogram
        # Samples crowd into rich, erratic ground, which raises the sill. Declustered errors correct
        # that, but rest on a few lone samples, so the sill goes half the way.
        left_out = Kriging(variogram).fit_distinct(data.places, residuals).leave_one_out()
        errors = (left_out.estimate - residuals) ** 2
        self.variogram = variogram.scaled(
            float(weights @ errors / (weights @ left_out.variance)) ** 0.5
        )
        kriged = self._kriged(residuals, with_variance=True)
        self.mean: Floats = trend + kriged["estimate"]
        self.deviation: Floats = np.sqrt(kriged["variance"])
        if sited_by_eye:
            foreseen = scale.forward(data.values) - residuals + left_out.estimate
            self.mean -= _preference(self.mean, foreseen[data.on_grid]) * self.deviation**2
        at_data = data.gridded(area.grid.shape, scale.forward(data.values))
        self.mean = np.where(np.isnan(at_data + self.mean), self.mean, at_data)

    def errors(self, count: int, rng: np.random.Generator) -> Floats:
        """Fields that could be the kriging's error: what it misses of a made-up truth.

        That truth reaches past the grid, to the samples round it. Any beyond are drawn apart.
        """
        shape, cells = np.array(self.mean.shape), np.array([self._data.rows, self._data.columns]).T
        margin = max((_MOST_CELLS_WITH_MARGINS**0.5 - shape.max()) // 2, 0)
        low = cells.min(axis=0).clip(-margin, 0).astype(int)
        high = (cells.max(axis=0) + 1).clip(shape, shape + margin).astype(int)
        field = GaussianField(self.variogram, tuple(high - low), self._area.grid.cell_size)
        is_covered = np.asarray(((cells >= low) & (cells < high)).all(axis=1))

        def error(own: np.random.Generator) -> Floats:
            truth, sampled = field.draw(own), own.normal(0, self.variogram.sill**0.5, len(cells))
            sampled[is_covered] = truth[tuple((cells - low)[is_covered].T)]
            on_grid = truth[tuple(map(slice, -low, shape - low, strict=True))]
            return on_grid - self._kriged(sampled, with_variance=False)["estimate"]

        errors = np.array(parallel_map(error, rng.spawn(count)))
        if not is_covered.all():  # independent values overstate the error
            errors *= min(np.sqrt(np.nanmean(self.deviation**2) / np.nanmean(errors**2)), 1)
        return errors

    @property
    def samples_on_the_map(self) -> int:
        return int(
            np.isfinite(self._data.gridded(self.mean.shape, self._data.values) + self.mean).sum()
        )

    def _kriged(self, values: Floats, with_variance: bool) -> dict[str, Floats]:
        fitted = Kriging(self.variogram).fit_distinct(self._data.places, values.astype(float))
        return kriged_maps(fitted, self._area, with_variance)


def kriged_maps(
    fitted: FittedKriging | FittedInterpolation, area: MapArea, with_variance: bool
) -> dict[str, Floats]:
    def predict(window: Window, inside: Flags) -> dict[str, Floats]:
        centres = area.grid.centres(window)[inside]
        return fitted.predict(centres, with_variance=with_variance)._asdict()

    return whole_maps(area, predict, ["estimate", "variance"] if with_variance else ["estimate"])


def _preference(at_cells: Floats, at_samples: Floats) -> Floats:
    """How fast the log of the sampling rate rises with each cell's kriged score.

    If the sampler saw the ground itself, samples beat their estimates by that slope times the
    kriging variance, and unsampled ground falls short by as much. If only earlier assays were seen,
    it doesn't. The samples look alike in both cases, so the user must say which it was.
    """
    scores = at_cells[~np.isnan(at_cells)]
    scores = scores[:: len(scores) // 50_000 + 1]

    def misfit(terms: Floats) -> float:
        """Of a Poisson process whose log rate is quadratic, with a standard normal prior."""
        log_rate = np.polynomial.Polynomial([0, *terms])
        likelihood = log_rate(at_samples).sum() - len(at_samples) * logsumexp(log_rate(scores))
        return float(terms @ terms / 2 - likelihood)

    linear, quadratic = minimize(misfit, np.zeros(2), method="Nelder-Mead").x
    return np.clip(linear + 2 * quadratic * at_cells, 0, _STRONGEST_PREFERENCE)


def _trend(
    data: Conditioning,
    scores: Floats,
    weights: Floats,
    area: MapArea,
    layers: Sequence[CovariateLayer],
    seed: int,
) -> tuple[Floats, Floats]:
    """At the samples, by trees that never saw them, and on the grid."""
    firsts = np.unique(data.of_sample, return_index=True)[1]
    features = np.column_stack([layer.at_samples[firsts] for layer in layers]).astype(np.float32)
    forest = OutOfBagForest(features, scores, UNTUNED | {"min_samples_leaf": [5, 20]}, seed)
    # Declustered, as the forest looks better where samples crowd than it is on the map.
    centred = forest.cross_fitted - weights @ forest.cross_fitted
    slope = float(np.clip((weights * centred) @ scores / (weights @ centred**2 or 1), 0, 1))

    def predict(window: Window, inside: Flags) -> dict[str, Floats]:
        at_cells = np.column_stack([layer.on_grid[window][inside] for layer in layers])
        return {"trend": slope * forest.trees.mean(at_cells)}

    return slope * forest.cross_fitted, whole_maps(area, predict, ["trend"])["trend"]
