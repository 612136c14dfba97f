"""The training image: built from the samples, or the user's own, alone or rescaled to them."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from ..geostats.transforms import NormalScores
from ..runtime.arrays import Floats
from .guide import Guide
from .interleaved_image import COPIES

# A map with few cells gets several images, or its patterns would repeat.
_CELLS_WANTED, _MOST_CELLS = 200_000, 8_000_000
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

    def stretch(self, count: int, rng: np.random.Generator) -> Floats:
        """So many of its values in a row, sorted."""
        known = self.values[~np.isnan(self.values)]
        return np.sort(known.take(rng.integers(len(known)) + np.arange(count), mode="wrap"))

    @classmethod
    def plain(cls, values: Floats) -> TrainingImage:
        return cls(values[None], values[None])

    @classmethod
    def textured(cls, guide: Guide, rng: np.random.Generator) -> TrainingImage:
        """The kriged scores plus a simulated error, which gives back their lost variance."""
        wanted = _CELLS_WANTED / np.isfinite(guide.mean).sum()
        affordable = [
            count for count in COPIES if count == 1 or count * guide.mean.size <= _MOST_CELLS
        ]
        copies = next((count for count in affordable if count >= wanted), affordable[-1])
        scores = guide.mean + guide.errors(copies, rng)
        return cls(guide.scale.values_at(scores), scores, guide.mean)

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
