"""Runs the realisations, and sums them up cell by cell."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..geostats.simulator import SUMMARIES, summaries
from ..grid import WHOLE, Grid, Window
from ..runtime.arrays import Flags, Floats
from ..runtime.grid_file import GridValues
from ..runtime.progress import SILENT, Progress
from ..runtime.tiling import fill
from .grid_statistics import Copying
from .simulation import PreparedSimulation

_VALUES_PER_TILE = 2**21


class Tally(NamedTuple):
    """Each realisation's mean and its area above the threshold, and how much some copied."""

    means: Floats
    areas: Floats
    copying: list[Copying]


def simulate(
    prepared: PreparedSimulation,
    count: int,
    output: GridValues,
    measured: int = 0,
    progress: Progress = SILENT,
    threshold: float = np.inf,
) -> Tally:
    """Fill `output`, by realisation, row and column. The first `measured` have their copying."""
    tally, width = Tally(np.empty(count), np.empty(count), []), prepared.image.values.shape[2]
    realisations = prepared.for_each(prepared.sampler().realise, count, progress)
    for number, (values, sources) in enumerate(realisations):
        output[(slice(number, number + 1), *WHOLE)] = values
        tally.means[number] = values.mean(dtype=float, where=prepared.inside)
        above = np.count_nonzero(values > np.float32(threshold))
        tally.areas[number] = above * prepared.area.grid.cell_size**2
        if number < measured:
            tally.copying.append(Copying.of(sources, width))
    return tally


class Ensemble(NamedTuple):
    """The `Simulator` that `simulate` leaves, by realisation, row and column of a grid."""

    grid: Grid
    realisations: GridValues

    def realise(self, targets: Floats) -> Floats:
        cells = self.grid.cells_of(targets).T
        low, high = cells.min(axis=1), cells.max(axis=1) + 1
        window = self.realisations[(slice(None), *map(slice, low, high, strict=True))]
        return window[:, *(cells - low[:, None])].T


def summarise(
    prepared: PreparedSimulation,
    realisations: GridValues,
    count: int,
    threshold: float,
    outputs: Mapping[str, GridValues],
) -> None:
    """Fill those of the `SUMMARIES` that are among the outputs."""
    grid, classes = prepared.area.grid, prepared.classes if prepared.model.are_classes else None
    ensemble = Ensemble(grid, realisations)

    def of_tile(window: Window, inside: Flags) -> dict[str, Floats]:
        return summaries(ensemble, grid.centres(window)[inside], threshold, outputs, classes)

    if wanted := {name: outputs[name] for name in SUMMARIES if name in outputs}:
        tiles = grid.tiles(int((_VALUES_PER_TILE / count) ** 0.5))
        fill(prepared.area, of_tile, wanted, tiles=tiles)
