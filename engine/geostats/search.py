"""The search of a mine-planning suite: an ellipsoid, passes, and limits for each hole."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Floats, Integers
from ..runtime.compiled import compiled
from .covariance import as_axes
from .solvers.neighbour_search import nearest_along_path
from .variogram import Structure


class Found(NamedTuple):
    """At each step of the `path` through the targets, the first `counts` of `members` are used.

    `squares` are their squared distances, in radii. `passes` count from 1.
    """

    path: Integers
    members: Integers
    squares: Floats
    counts: Integers
    holes: Integers
    passes: Integers


@dataclass(frozen=True)
class Search:
    """Each of `passes` multiplies the ellipsoid's ranges. The first to hold enough is used.

    A last pass has no limit of distance, so that every target is estimated.
    """

    ellipsoid: Structure
    passes: tuple[float, ...] = (1.0, 2.0)
    most_samples: int = 24
    most_per_hole: int = 6
    fewest_samples: int = 4
    fewest_holes: int = 2

    def around(self, places: Floats, holes: Integers, targets: Floats) -> Found:
        metric = self.ellipsoid.to_unit_range()
        samples, centres = (metric @ as_axes(each - places[0]) for each in (places, targets))
        path, members = nearest_along_path(
            samples, centres, self.most_samples, False, holes, self.most_per_hole
        )
        squares, tallies = np.empty(members.shape), np.empty((3, len(path)), np.int64)
        radii = np.append(np.square(self.passes, dtype=float), np.inf)
        least = self.fewest_samples, self.fewest_holes
        _cut_to_passes(
            samples, centres[:, path].copy(), holes, radii, least, members, squares, tallies
        )
        return Found(path, members, squares, *tallies)


@compiled
def _cut_to_passes(
    samples: Floats,
    targets: Floats,
    holes: Integers,
    squared_radii: Floats,
    least: tuple[int, int],
    members: Integers,
    squares: Floats,
    tallies: Integers,
) -> None:
    seen, mark = np.zeros(holes.max() + 1, np.int64), 0
    for step in range(len(members)):
        for slot in range(members.shape[1]):
            square = 0.0
            for axis in range(3):
                square += (samples[axis, members[step, slot]] - targets[axis, step]) ** 2
            squares[step, slot] = square
        for number in range(len(squared_radii)):
            count, distinct, mark = 0, 0, mark + 1
            for slot in range(members.shape[1]):
                if squares[step, slot] <= squared_radii[number]:
                    count += 1
                    distinct += seen[holes[members[step, slot]]] != mark
                    seen[holes[members[step, slot]]] = mark
            tallies[0, step], tallies[1, step], tallies[2, step] = count, distinct, number + 1
            if count >= least[0] and distinct >= least[1]:
                break
        kept = 0
        for slot in range(members.shape[1]):
            if squares[step, slot] <= squared_radii[tallies[2, step] - 1]:
                members[step, kept], squares[step, kept] = members[step, slot], squares[step, slot]
                kept += 1
