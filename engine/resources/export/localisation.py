"""Gives single blocks the spread of grades that the realisations have.

Within a panel, blocks take the simulated grades in the order of their estimates. A localised grade
is no estimate of its own block, but many of them sum to the right tonnes above any cut-off.
"""

import numpy as np

from ...runtime.arrays import Floats, Integers
from ..block_grid import BlockGrid
from ..panels import panels
from ..parcels import Parcels
from ..tonnage import Weighing

_PARCELS_PER_PANEL = 100


class Localisation:
    """Of some parts of `blocks`, with these `shares`, from the parcels of their domain."""

    def __init__(
        self,
        grid: BlockGrid,
        blocks: Integers,
        shares: Floats,
        parcels: Parcels,
        weighing: Weighing,
    ) -> None:
        self._shares, self._grades = shares, parcels.grades
        self._volumes = parcels.shares * parcels.weights / len(parcels.shares)
        self._masses = self._volumes * weighing.densities(parcels.domains, parcels.grades)
        count = len(parcels.blocks) // _PARCELS_PER_PANEL
        places, others = _places(grid, parcels.blocks), _places(grid, blocks)
        found = panels(places, 1.0 * self._volumes.any(axis=0), count, others)
        self._panels = [(theirs, own) for theirs, own in found if len(own)]
        self.panel_means = np.empty((len(self._grades), len(blocks)), dtype=np.float32)
        for theirs, own in self._panels:
            masses = self._masses[:, theirs] + 1e-30
            means = (self._grades[..., theirs] * masses).sum(axis=(1, 2)) / masses.sum()
            self.panel_means[:, own] = means[:, None]

    def of(self, estimates: Floats, key: int | None) -> tuple[Floats, Floats]:
        """The densities, and the grades by variable."""
        first = key or 0
        densities, grades = self._in_panels(estimates[first], first)
        tonnes = densities * self._shares
        for number in range(len(grades)) if key is None else [first]:
            local = grades[number].copy()
            if number != first:
                local = self._in_panels(estimates[number], number)[1][number]
            # Panels are too small to hold the rarest grades, so the whole domain sets them.
            order, simulated = np.argsort(-local), self._grades[number]
            grades[number, order] = _slices(simulated, self._masses, [simulated], tonnes[order])[0]
            if key is not None:
                ratios = np.divide(grades[number], local, np.ones_like(local), where=local > 0)
                grades[np.arange(len(grades)) != key] *= ratios
        return densities, grades

    def _in_panels(self, estimates: Floats, key: int) -> tuple[Floats, Floats]:
        found = np.empty((1 + len(self._grades), len(estimates)), dtype=np.float32)
        for theirs, own in self._panels:
            own = own[np.argsort(-estimates[own])]
            volumes, grades = self._volumes[:, theirs] + 1e-30, self._grades[..., theirs]
            densities = (self._masses[:, theirs] + 1e-30) / volumes
            sizes = self._shares[own] * (volumes.sum() / self._shares[own].sum(dtype=float))
            means = _slices(grades[key], volumes, [densities, *densities * grades], sizes)
            found[0, own], found[1:, own] = means[0], means[1:] / means[0]
        return found[0], found[1:]


def _slices(key: Floats, weights: Floats, columns: list[Floats], sizes: Floats) -> Floats:
    """The columns' means in slices of these sizes, cut from the highest `key` downwards."""
    order = np.argsort(-key, axis=None)
    order = order[weights.ravel()[order] > 0]
    weights = weights.ravel()[order].astype(float)
    edges, marks = np.append(0, sizes.cumsum(dtype=float)), np.append(0, weights.cumsum())
    means = []
    for column in (each.ravel()[order] for each in columns):
        totals = np.interp(edges, marks, np.append(0, (weights * column).cumsum()))
        totals += np.maximum(edges - marks[-1], 0) * column[-1]
        means.append((np.diff(totals) / np.diff(edges)).clip(column.min(), column.max()))
    return np.array(means)


def _places(grid: BlockGrid, blocks: Integers) -> Floats:
    places = np.empty((len(blocks), 3), dtype=np.float32)
    for axis in (2, 1, 0):
        blocks, index = np.divmod(blocks, grid.shape[axis])
        places[:, axis] = index * grid.size[2 - axis]
    return places
