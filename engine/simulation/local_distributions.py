"""What is expected of each cell, free of the luck of the realisations. Targets are cut from it."""

from collections.abc import Mapping

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import ndtr

from ..geostats.solvers.system import Kriged
from ..runtime.arrays import Floats, Integers
from .simulation import PreparedSimulation

Cells = tuple[Integers, ...]
_BLUR_IN_CELLS = 1.0


class LocalDistributions:
    """The guide has it exactly. Without one, the realisations' `summaries` are smoothed."""

    def __init__(
        self, prepared: PreparedSimulation, threshold: float, summaries: Mapping[str, Floats]
    ) -> None:
        self.threshold, self._guide, self._summaries = threshold, prepared.guide, summaries
        self._are_classes, inside = prepared.model.are_classes, prepared.inside
        if guide := self._guide:
            self.background = float(np.median(guide.scale.values_at(guide.mean[inside])))
            margin = guide.mean - np.float32(guide.scale.score_to_exceed(threshold))
            self.probability: Floats = ndtr(margin / guide.deviation.clip(1e-6))
        else:
            self.background = float(np.nanmedian(prepared.image.values))
            near, high = (
                gaussian_filter(each.astype(np.float32), _BLUR_IN_CELLS)
                for each in (inside, np.nan_to_num(summaries["exceedance"]))
            )
            self.probability = np.where(inside, high / near.clip(1e-9), np.nan)
        self._held = np.full(inside.shape, np.nan, dtype=np.float32)
        if data := prepared.data:
            self._held = data.gridded(inside.shape, data.values)
        is_held = inside & ~np.isnan(self._held)
        self.probability[is_held] = self._held[is_held] > np.float32(threshold)

    def means_at(self, cells: Cells) -> Floats:
        if not (guide := self._guide):
            return self._summaries["mean"][cells]
        means = guide.scale.back(Kriged(guide.mean[cells], guide.deviation[cells] ** 2)).estimate
        return np.where(np.isnan(self._held[cells]), means, self._held[cells])

    def excess(self, cells: Cells, means: Floats) -> Floats:
        """Over the background. Classes have none, so their probability stands in."""
        if self._are_classes:
            return self.probability[cells]
        return np.maximum(means - min(self.background, self.threshold), 0)
