"""Runs the realisations, and sums them up cell by cell."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..geostats.back_transform import COVERAGE
from ..grid import WHOLE, Window
from ..runtime.arrays import Flags, Floats
from ..runtime.grid_file import GridValues
from ..runtime.progress import SILENT, Progress
from ..runtime.tiling import fill_maps
from .grid_statistics import Copying
from .simulation import PreparedSimulation

SUMMARIES = ("mean", "lower", "upper", "exceedance")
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


def bounds(realisations: Floats, are_classes: bool = False) -> Floats:
    """The truth is one more draw, so it falls below the kth of n with a chance of k / (n + 1)."""
    ordered, count = np.sort(realisations, axis=0), len(realisations)
    place = max((1 - COVERAGE) / 2 * (count + 1) - 1, 0)
    below, share = int(place), 0 if are_classes else place % 1
    ends, inner = (
        ordered[[below, -1 - below]],
        ordered[[min(below + 1, count - 1), max(-2 - below, -count)]],
    )
    return ends + share * (inner - ends)


def summarise(
    prepared: PreparedSimulation,
    realisations: GridValues,
    count: int,
    threshold: float,
    outputs: Mapping[str, GridValues],
) -> None:
    """Fill those of the `SUMMARIES` that are among the outputs.

    More than two classes have no mean, so the commonest stands in for it.
    """
    classes = prepared.classes

    def of_tile(window: Window, inside: Flags) -> dict[str, Floats]:
        values = realisations[(slice(None), *window)][:, inside]
        maps = {
            "mean": values.mean(axis=0, dtype=float),
            "exceedance": (values > np.float32(threshold)).mean(axis=0),
        }
        if len(classes) > 2:
            maps["mean"] = classes[np.argmax([(values == c).sum(axis=0) for c in classes], axis=0)]
        if "lower" in outputs or "upper" in outputs:
            maps["lower"], maps["upper"] = bounds(values, prepared.model.are_classes)
        return maps

    if wanted := {name: outputs[name] for name in SUMMARIES if name in outputs}:
        fill_maps(prepared.area, of_tile, wanted, tile_side=int((_VALUES_PER_TILE / count) ** 0.5))
