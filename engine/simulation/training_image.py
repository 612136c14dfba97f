"""The training image: built from the samples, or the user's own, alone or rescaled to them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from ..arrays import Flags, Floats
from ..geostats.transforms import NormalScores
from .guide import Guide
from .lanes import COPIES

# A map with few cells gets several images, or its patterns would repeat. So does one with few
# samples, whose overall level is in doubt: one image would fix that for every realisation.
_CELLS_WANTED, _SAMPLES_WANTED, _MOST_CELLS = 200_000, 400, 8_000_000
_BLURS = 2.0 ** np.arange(-1, 7, 0.5)


@dataclass(frozen=True)
class TrainingImage:
    """All by copy, row and column, with NaN for no data.

    `scores` are what patterns are compared on, and `values` are what is copied. `guide`, which the
    copies share, is what the image has in place of the map's guide.
    """

    values: Floats
    scores: Floats
    guide: Floats | None = None
    is_textured: bool = False  # it lies on the map, and honours the samples

    def histogram_for(self, cells: Flags, rng: np.random.Generator) -> Floats:
        """As many values as `cells`: one copy's at those cells, or else a stretch of the image."""
        if self.is_textured:
            return self.values[rng.integers(len(self.values))][cells]
        known = self.values[~np.isnan(self.values)]
        return known.take(rng.integers(len(known)) + np.arange(cells.sum()), mode="wrap")

    @classmethod
    def plain(cls, values: Floats) -> TrainingImage:
        return cls(values[None], values[None])

    @classmethod
    def textured(cls, guide: Guide, rng: np.random.Generator) -> TrainingImage:
        """The kriged scores plus a simulated error, which gives back their lost variance."""
        cells, samples = np.isfinite(guide.mean).sum(), guide.samples_on_the_map
        wanted = max(_CELLS_WANTED / cells, _SAMPLES_WANTED / max(samples, 1))
        affordable = [
            count for count in COPIES if count == 1 or count * guide.mean.size <= _MOST_CELLS
        ]
        copies = next((count for count in affordable if count >= wanted), affordable[-1])
        scores = guide.mean + guide.errors(copies, rng)
        return cls(guide.scale.values_at(scores), scores, guide.mean, True)

    @classmethod
    def rescaled(cls, values: Floats, scale: NormalScores, guide: Guide | None) -> TrainingImage:
        """Each cell takes the samples' value of the same rank."""
        known, scores = ~np.isnan(values), np.full(values.shape, np.nan)
        scores[known] = NormalScores.of(values[known]).forward(values[known])
        rescaled = scale.values_at(scores)[None]
        if guide is None:
            return cls(rescaled, rescaled)
        return cls(rescaled, scores[None], _blurred_like(scores, guide))


def _blurred_like(scores: Floats, guide: Guide) -> Floats:
    """The image, smoothed until it says as little of its cells as the guide does of the map's."""
    known, unexplained = ~np.isnan(scores), np.nanmean(guide.deviation**2)
    for width in _BLURS:
        weight = gaussian_filter(known.astype(np.float32), width)
        smooth = gaussian_filter(np.nan_to_num(scores).astype(np.float32), width) / np.maximum(
            weight, 1e-9
        )
        smooth *= smooth[known] @ scores[known] / (smooth[known] @ smooth[known] or 1)
        if np.var((scores - smooth)[known]) >= unexplained:
            break
    return smooth
