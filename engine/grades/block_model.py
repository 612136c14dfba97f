"""Fills a block model tile by tile, and sums it up as it goes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..learners.lattice_evaluation import Lattice
from ..resources.classes import Classification
from ..resources.footprint import BlockFootprint
from ..resources.realisations import Realisations
from ..resources.stored import CLASS
from ..runtime.arrays import Flags, Floats, Window
from ..runtime.grid_file import GridValues
from ..runtime.progress import SILENT, Progress
from ..runtime.tiling import fill
from .block_bounds import BlockBounds
from .domain_stage import Classifiers
from .grade_model import FittedGradeModel
from .pages import DomainPages


@dataclass(frozen=True)
class BlockSummary:
    """By bench, by row and by column: the blocks, their grades' sum, and their nearest grades'.

    Giving each block the grade of its nearest composite weights the composites by the volume that
    they stand for, which declusters them.
    """

    swaths: list[Floats]

    @property
    def count(self) -> int:
        return int(self.swaths[0][0].sum())

    @property
    def mean(self) -> float:
        return float(self.swaths[0][1].sum() / self.count)

    @property
    def declustered_mean(self) -> float:
        return float(self.swaths[0][2].sum() / self.count)


class Filling(Protocol):
    def columns(self, centres: Lattice, inside: Flags, with_bounds: bool) -> dict[str, Floats]:
        """The values of the blocks that are `inside`, by "grade", "lower" and other keys."""
        ...


@dataclass(frozen=True)
class SimulatedFilling:
    """Blocks hold shares of the domains, and their bounds come from the realisations."""

    fitted: FittedGradeModel
    realisations: Realisations
    pages: DomainPages

    def columns(self, centres: Lattice, inside: Flags, with_bounds: bool) -> dict[str, Floats]:
        realisations, points = self.realisations, _points(centres, inside)
        layout = realisations.geometry.layout(points, centres.steps)
        shares = realisations.geometry.sheets.over(layout)
        masses = shares * realisations.densities
        masses /= masses.sum(axis=1, keepdims=True)
        probabilities = self.fitted.domains.by_field(shares)
        columns = _columns(self.fitted, centres, inside, shares, masses, probabilities)
        columns |= self.pages.columns(shares)
        if with_bounds:
            lower, upper = realisations.bounds(points, layout)
            grades = columns["grade"]
            columns["lower"], columns["upper"] = (
                np.minimum(lower, grades),
                np.maximum(upper, grades),
            )
        return columns


@dataclass(frozen=True)
class PublishedFilling:
    """A block is wholly of its likeliest domain, and its bounds come from held-out errors."""

    fitted: FittedGradeModel
    classifiers: Classifiers
    bounds: BlockBounds | None

    def columns(self, centres: Lattice, inside: Flags, with_bounds: bool) -> dict[str, Floats]:
        shares, probabilities = self.classifiers.on(centres, inside)
        columns = _columns(self.fitted, centres, inside, shares, shares, probabilities)
        if self.bounds and with_bounds:
            points = _points(centres, inside)
            columns["lower"], columns["upper"] = self.bounds.of(points, columns["grade"])
        return columns


def fill_blocks(
    filling: Filling,
    footprint: BlockFootprint,
    outputs: Mapping[str, GridValues],
    progress: Progress = SILENT,
    classification: Classification | None = None,
) -> BlockSummary:
    """`outputs` are keyed as the `filling` keys its columns, or are the "class"."""
    grid, with_bounds = footprint.grid, bool({"lower", "upper"} & set(outputs))

    by_tile: dict[Window, list[Floats]] = {}

    def predict(tile: Window, inside: Flags) -> dict[str, Floats]:
        indices = np.argwhere(inside)
        low, high = indices.min(axis=0), indices.max(axis=0) + 1
        origin = grid.centres(low + [part.start for part in tile])
        lattice = Lattice(origin, grid.steps, tuple(high - low))
        within = inside[tuple(map(slice, low, high, strict=True))]
        columns = filling.columns(lattice, within, with_bounds)
        centres = grid.centres_in(tile, inside)
        if classification:
            columns[CLASS] = classification.at(centres) * 1.0
        summed = None, columns["grade"], footprint.nearest_grades(centres)
        by_tile[tile] = [
            np.array([np.bincount(places, weights, count) for weights in summed])
            for places, count in zip(indices.T, inside.shape, strict=True)
        ]
        return dict.fromkeys(outputs, np.array(np.nan)) | columns

    fill(footprint, predict, outputs, progress)
    swaths = [np.zeros((3, count)) for count in grid.shape]
    for tile in filter(by_tile.__contains__, grid.tiles()):
        for swath, part, sums in zip(swaths, tile, by_tile[tile], strict=True):
            swath[:, part] += sums
    return BlockSummary(list(swaths))


def class_key(field: int, number: int) -> str:
    return f"class-{field}-{number}"


def variable_key(number: int) -> str:
    return f"grade-{number}" if number else "grade"


def _points(centres: Lattice, inside: Flags) -> Floats:
    return centres.origin + np.argwhere(inside) @ centres.steps


def _columns(
    fitted: FittedGradeModel,
    centres: Lattice,
    inside: Flags,
    shares: Floats,
    masses: Floats,
    probabilities: list[Floats],
) -> dict[str, Floats]:
    """A domain is as sure as its least sure class. Domains are numbered from 1."""
    largest = shares.argmax(axis=1)
    classes, columns = fitted.domains.combinations[largest], {"domain": largest + 1.0}
    volumes = shares / shares.sum(axis=1, keepdims=True)
    grades, diagnostics = fitted.estimator.in_blocks(centres, inside, volumes, masses)
    columns |= diagnostics | {variable_key(number): each for number, each in enumerate(grades)}
    surest = np.ones(len(classes))
    for field, by_class in enumerate(probabilities):
        surest = np.minimum(surest, by_class[np.arange(len(classes)), classes[:, field]])
        columns |= {class_key(field, n): column for n, column in enumerate(by_class.T)}
    return columns | {"probability": surest}
