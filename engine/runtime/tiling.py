"""Fills the cells of a map or the blocks of a model, tile by tile, on all cores."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from ..parallel import parallel_map
from .arrays import Flags, Floats, Window
from .grid_file import GridValues
from .progress import SILENT, Progress

# It gets a tile and its cells to fill, and gives each output at those cells.
type Predictor = Callable[[Window, Flags], Mapping[str, Floats]]


class Support(Protocol):
    """Where estimates are wanted: a `MapArea` or a `BlockFootprint`."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def tiles(self) -> Sequence[Window]: ...

    def inside(self, window: Window, /) -> Flags: ...


def evaluate(
    support: Support, predict: Predictor, window: Window, names: Sequence[str]
) -> dict[str, Floats]:
    """Cells outside the support are NaN."""
    inside = support.inside(window)
    maps: dict[str, Floats] = {name: np.full(inside.shape, np.nan) for name in names}
    if inside.any():
        predicted = predict(window, inside)
        for name in names:
            maps[name][inside] = predicted[name]
    return maps


def fill(
    support: Support,
    predict: Predictor,
    outputs: Mapping[str, GridValues],
    progress: Progress = SILENT,
    tiles: Sequence[Window] = (),
) -> None:
    def fill_tile(tile: Window) -> None:
        for name, values in evaluate(support, predict, tile, list(outputs)).items():
            outputs[name][tile] = values

    parallel_map(fill_tile, tiles or support.tiles(), progress)


def filled(support: Support, predict: Predictor, names: Sequence[str]) -> dict[str, Floats]:
    """`fill` into memory."""
    maps: dict[str, Floats] = {name: np.empty(support.shape, dtype=np.float32) for name in names}
    fill(support, predict, maps)
    return maps
