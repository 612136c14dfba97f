"""The tonnes of a model that has just been made. By default, round a usual cut-off."""

import math
from collections.abc import Iterable

import numpy as np

from ..runtime.arrays import Floats
from ..samples import Samples
from ..tables.units import USUAL_DENSITY
from .block_grid import BlockGrid
from .parcels import Parcels
from .statement import Commodity, Statement, density_among
from .tonnage import Tally, Weighing

_AROUND_THE_USUAL = np.array([0, 0.5, 1, 1.5, 2, 3])


class FirstStatement:
    """Where the unit of length isn't known, tonnes are volumes."""

    def __init__(
        self,
        samples: Samples,
        grid: BlockGrid,
        metres: float | None,
        domains: int,
        density: float = USUAL_DENSITY,
    ) -> None:
        self._commodities = [Commodity(each.name, each.unit) for each in samples.variables]
        self._grid, self._is_weighed = grid, bool(metres)
        weighed = density_among(self._commodities)
        volume, typed = math.prod(grid.size) * (metres or 1) ** 3, np.full(domains, np.nan)
        self.weighing = Weighing(volume, typed, weighed, density)
        self._shown = self.weighing if metres else Weighing(volume, typed, None, 1)
        self._density = self._commodities[weighed].name if weighed else f"an assumed {density} t/m³"

    def of(
        self, parts: Iterable[Parcels], cutoff: float, cutoffs: Floats | None = None
    ) -> Statement:
        if cutoffs is None:
            cutoffs = np.unique([cutoff, *(float(f"{cutoff * n:.3g}") for n in _AROUND_THE_USUAL)])
        tally, count = Tally(cutoffs, self._shown), 0
        for parcels in parts:
            tally.add(parcels)
            count = len(parcels.shares)
        return Statement(
            self._commodities,
            0,
            cutoffs,
            int(np.searchsorted(cutoffs, cutoff)),
            tally.curves(),
            self._grid.size,
            self._density,
            count * (count > 1),
            is_weighed=self._is_weighed,
            by_class=tally.curves_by_class(),
        )
