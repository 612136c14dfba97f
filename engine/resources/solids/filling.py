"""Which solid each point is in, and each solid's share of a block, by vertical lines."""

from collections.abc import Sequence

import numpy as np

from ...runtime.arrays import Floats, Integers
from .mesh import Solid

# No line may run through an edge, and round figures would.
_NUDGE = np.array([2**0.5, 5**0.5]) * 1e-6
_LINES = 13
_GOLDEN = (5**0.5 - 1) / 2
_PAIRS_AT_ONCE = 1_000_000


class Solids:
    """They are numbered as given, and the ground outside them is next.

    Where solids overlap, the smallest counts, so a vein needn't be cut out of its host.
    """

    def __init__(self, solids: Sequence[Solid]) -> None:
        self.solids, self._origin = solids, solids[0].vertices[0]
        self._corners = np.vstack([solid.corners for solid in solids]) - self._origin
        self._owners = np.repeat(np.arange(len(solids)), [len(s.triangles) for s in solids])
        self._largest_first = np.argsort([-abs(solid.volume) for solid in solids], kind="stable")
        self._are_oriented = [solid.is_oriented for solid in solids]
        plan = self._corners[..., :2]
        low, high, self._start = plan.min(axis=1), plan.max(axis=1), plan.min(axis=(0, 1))
        # Long, thin triangles would fill small bins many times over.
        extent = float((high.max(axis=0) - self._start).max())
        self._side = max(float(np.sqrt((high - low).prod(axis=1).mean())), extent / 1000, 1e-6)
        first, last = self._bin(low), self._bin(high)
        self._shape, spans = last.max(axis=0) + 1, last - first + 1
        triangles, within = _expanded(spans.prod(axis=1))
        bins = first[triangles] + np.column_stack(np.divmod(within, spans[triangles, 1]))
        keys = bins @ [self._shape[1], 1]
        self._binned = triangles[np.argsort(keys, kind="stable")]
        self._bin_starts = np.append(0, np.bincount(keys, minlength=self._shape.prod()).cumsum())

    def at(self, points: Floats) -> Integers:
        points = points - self._origin
        places, lines = np.unique(points[:, 0] + 1j * points[:, 1], return_inverse=True)
        crossed, heights, above = self._crossings(np.column_stack([places.real, places.imag]))
        before = np.searchsorted(crossed + 1j * heights, lines + 1j * points[:, 2])
        return np.append(len(self.solids), above)[before]

    def shares(self, centres: Floats, edges: Floats) -> Floats:
        """By block and solid. `edges` are a block's: down, and then the two in plan."""
        count, height = len(self.solids), abs(edges[0, 2])
        if not height:
            return np.eye(count + 1)[self.at(centres)]
        centres = centres - self._origin
        columns, of_block = np.unique((centres[:, :2] @ [1, 1j]).round(5), return_inverse=True)
        # Each column has its own lines, or all would miss a vein that runs along the grid.
        shifts = np.outer(columns.real * 0.7548776662 + columns.imag * 0.5698402910, [1, 3**0.5])
        steps = np.outer(np.arange(_LINES), [1 / _LINES, _GOLDEN])
        offsets = ((shifts[:, None] + steps) % 1 - 0.5) @ edges[1:, :2]
        places = np.column_stack([columns.real, columns.imag])[:, None] + offsets
        crossed, heights, above = self._crossings(places.reshape(-1, 2))
        shares = np.zeros((len(centres), count + 1))
        for solid in np.unique(above[above < count]):
            # Each entry adds the height above it, and each exit takes it away again.
            signs = np.diff(above == solid, prepend=False) * np.where(above == solid, 1, -1)
            own, lines = signs != 0, crossed // _LINES
            order = np.lexsort((heights[own], lines[own]))
            keys, signs = (lines + 1j * heights)[own][order], signs[own][order]
            inside, offset = (np.append(0, v.cumsum()) for v in (signs, signs * keys.imag))
            for side in (1, -1):
                level = centres[:, 2] + side * height / 2
                before = np.searchsorted(keys, of_block + 1j * level)
                shares[:, solid] += side * (inside[before] * level - offset[before])
        shares = (shares / (_LINES * height)).round(6).clip(0, 1)
        shares[:, count] = (1 - shares.sum(axis=1)).round(5).clip(0)
        return shares

    def _bin(self, places: Floats) -> Integers:
        return np.floor((places - self._start) / self._side).astype(np.int64)

    def _crossings(self, places: Floats) -> tuple[Integers, Floats, Integers]:
        """Line by line and upwards: each crossing's line, its height, and the solid above it."""
        places = places + _NUDGE
        bins = self._bin(places)
        near = np.flatnonzero(((bins >= 0) & (bins < self._shape)).all(axis=1))
        keys = bins[near] @ [self._shape[1], 1]
        counts, found = np.diff(self._bin_starts)[keys], []
        for some in np.array_split(np.arange(len(near)), counts.sum() // _PAIRS_AT_ONCE + 1):
            pairs, within = _expanded(counts[some])
            lines = near[some][pairs]
            triangles = self._binned[self._bin_starts[keys[some]][pairs] + within]
            x, y, z = self._corners[triangles].T
            x, y = x - places[lines, 0], y - places[lines, 1]
            areas = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
            hit = (areas > 0).all(axis=0) | (areas < 0).all(axis=0)
            heights = (areas * z)[:, hit].sum(axis=0) / areas[:, hit].sum(axis=0)
            found.append((lines[hit], heights, self._owners[triangles[hit]], areas[0, hit] > 0))
        lines, heights, owners, faces_up = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((heights, lines))
        lines, heights, owners, faces_up = (
            each[order] for each in (lines, heights, owners, faces_up)
        )
        above, is_last = np.full(len(lines), len(self.solids)), np.diff(lines, append=-1) != 0
        firsts = np.searchsorted(lines, lines)
        for solid in self._largest_first:
            passed = np.append(0, np.cumsum((owners == solid) * (2 * faces_up - 1)))
            turns = passed[1:] - passed[firsts]
            # Where its parts overlap, only the way that its faces turn shows what is inside.
            above[((turns if self._are_oriented[solid] else turns % 2) != 0) & ~is_last] = solid
        return lines, heights.astype(float), above


def _expanded(counts: Integers) -> tuple[Integers, Integers]:
    """Each item's number, `counts` times over, and which of those times it is."""
    items = np.repeat(np.arange(len(counts)), counts)
    return items, np.arange(len(items)) - (counts.cumsum() - counts)[items]
