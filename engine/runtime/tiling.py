"""Fills whole maps tile by tile, on all cores."""

from collections.abc import Mapping

import numpy as np

from ..grid import TILE_SIDE, Window
from ..map_area import MapArea, Predictor
from ..parallel import parallel_map
from .arrays import Floats
from .grid_file import GridValues
from .progress import SILENT, Progress


def fill_maps(
    area: MapArea,
    predict: Predictor,
    outputs: Mapping[str, GridValues],
    progress: Progress = SILENT,
    tile_side: int = TILE_SIDE,
) -> None:
    def fill(tile: Window) -> None:
        for name, values in area.evaluate(predict, tile, list(outputs)).items():
            outputs[name][tile] = values

    parallel_map(fill, area.grid.tiles(tile_side), progress)


def whole_maps(area: MapArea, predict: Predictor, names: list[str]) -> dict[str, Floats]:
    """`fill_maps` into memory."""
    maps: dict[str, Floats] = {name: np.empty(area.grid.shape, dtype=np.float32) for name in names}
    fill_maps(area, predict, maps)
    return maps
