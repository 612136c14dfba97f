"""Reads a pit's surface or solids, and gives the share of each block that they take in."""

from dataclasses import replace

import numpy as np

from ....engine.errors import InputError
from ....engine.resources.parcels import Parcels
from ....engine.resources.solids.filling import Solids
from ....engine.tables.names import listed
from ...framework.request import Request
from ..locations import Frame
from ..raster_band import bands_of
from .block_model import BlockModel
from .solids import read_solids

# A pit's wall is sampled at these places in each block.
_IN_A_BLOCK = np.array([[-1, -3], [1, 3], [-3, 1], [3, -1]]) / 8


class MiningLimits:
    """`words` say what they are. There may be none."""

    def __init__(self, request: Request, model: BlockModel) -> None:
        self._grid, frame, self.words = model.grid, Frame(model.crs, model.crs), []
        self._floors = self._solids = None
        if request.is_given("PIT"):
            band = bands_of(request, request.read("RasterLayer", "PIT"), frame, False)[0]
            places = self._grid.plan_centres()[:, :, None] + _IN_A_BLOCK @ self._grid.steps[1:, :2]
            self._floors = band.at(places.reshape(-1, 2)).reshape(-1, len(_IN_A_BLOCK))
            if np.isnan(self._floors).all():
                raise InputError(f"'{band.name}' has no data over the model. Check its CRS.")
            self.words.append(f"above the surface '{band.name}'")
        if solids := read_solids(request, "SOLIDS", frame):
            self._solids = Solids(solids)
            self.words.append(f"inside {listed([solid.name for solid in solids])}")

    def within(self, parcels: Parcels) -> Parcels:
        if not self.words:
            return parcels
        grid, shares = self._grid, np.ones(len(parcels.blocks))
        centres = grid.numbered_centres(parcels.blocks)
        if self._floors is not None:
            floors = self._floors[parcels.blocks % len(self._floors)]
            above = (centres[:, 2:] - floors) / grid.size[2] + 0.5
            shares *= np.nan_to_num(above).clip(0, 1).mean(axis=1)
        if self._solids and len(centres):
            shares *= 1 - self._solids.shares(centres, grid.steps)[:, -1]
        return replace(parcels, weights=parcels.weights * shares)
