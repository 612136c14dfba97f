"""Finds the unassayed holes, pre-collars and tails that the holes around them put in ore.

Seen down a hole, the intercepts of a sheet surround it only if it pierces that sheet, whatever the
sheet's dip and the hole's direction. So every test here is made in that view.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..runtime.arrays import Flags, Floats, Integers
from .core import Core, Stretches, bounds
from .desurvey import HolePaths
from .rings import ring_radii

_NEAREST_MARKS, _NEAREST_HOLES, _MOST_STEPS = 40, 16, 40
_LEAST_COSINE = 0.5
# In hole spacings. Infill stands between the holes of a grid, and a gap stands on its nodes.
_TWIN, _THICK, _BETWEEN, _INFILL, _FURTHEST = 0.15, 0.5, 0.8, 1.2, 2.5
_TWIN_PER_LENGTH = 0.1
_PINCHING = 0.5


@dataclass(frozen=True)
class _Neighbours:
    """A row of other holes for each stretch, nearest first, padded with infinite distances."""

    holes: Integers
    distances: Floats
    bearings: Floats
    own_depths: Floats
    depths: Floats
    cosines: Floats
    is_ore: Flags

    def beside(self, depths: Floats) -> Floats:
        """The depths in each neighbour that are level with one depth of each stretch's hole."""
        return self.own_depths + (depths[:, None] - self.depths) / self.cosines


def are_in_ore(stretches: Stretches, core: Core, paths: HolePaths, is_selective: bool) -> Flags:
    spacings = _spacings(core, paths)
    near = _neighbours(stretches, core, paths, float(np.nanmedian(spacings)))
    is_near = np.isfinite(near.distances)
    medians = np.ma.median(np.ma.array(spacings[near.holes], mask=~is_near), axis=1)
    spacing = np.nan_to_num(medians.filled(np.nan), nan=float(np.nanmedian(spacings)))[:, None]
    tops, bottoms = np.sort([near.beside(stretches.starts), near.beside(stretches.ends)], axis=0)
    ore, assayed = core.per_hole(core.is_ore), core.per_hole(core.is_assayed)
    theirs, own = ore[near.holes], ore[stretches.holes, None]
    twin_reach = np.minimum(_TWIN * spacing, _TWIN_PER_LENGTH * core.depths[stretches.holes, None])
    is_twin = near.distances <= twin_reach

    # A hole that has met its sheet mustn't be given its neighbours' intercepts of that sheet too,
    # though they are level with its pre-collar in every trough. Only ore that it lacks counts.
    lacking = np.minimum(core.between(core.is_ore, near.holes, tops, bottoms), theirs - own)
    intercepts, sampled = core.intercept_counts()
    is_other_body = intercepts[near.holes] > sampled[stretches.holes, None]
    is_believed = is_twin | is_other_body | stretches.cut_ore_short[:, None] | (not is_selective)
    agrees = (lacking >= _THICK * spacing) | (is_believed & (lacking > own / 2))
    is_untested = (assayed[stretches.holes, None] == 0) | ((own == 0) & (not is_selective))
    agrees = is_near & near.is_ore & (is_untested | agrees)

    radii = ring_radii(near.bearings, near.distances, agrees)[:, None]
    has_twin = (agrees & is_twin).any(axis=1, keepdims=True)
    ring = agrees & np.where(has_twin, is_twin, near.distances <= radii)
    weights = ring / np.maximum(near.distances, 1e-9)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    thickness = (weights * np.where(is_untested, theirs, lacking)).sum(axis=1, keepdims=True)
    depth = (weights * near.depths).sum(axis=1, keepdims=True)
    slack = np.minimum(thickness, spacing) / 2
    is_reached = (depth > stretches.starts[:, None] - slack) & (
        depth < stretches.ends[:, None] + slack
    )

    # Inside the ring, assayed waste rules ore out. Other unassayed holes hint at a real gap, unless
    # they are infill, or the body is thicker than the gap is wide.
    inside = is_near & ~agrees & (near.distances < radii)
    is_tested = core.between(core.is_assayed, near.holes, tops, bottoms) > (bottoms - tops) / 2
    is_tested |= is_untested & (assayed[near.holes] > 0) & is_selective
    is_infill = (agrees & (near.distances <= _BETWEEN * spacing)).sum(axis=1, keepdims=True) >= 2
    reach = np.maximum(thickness, is_infill * _INFILL * spacing)
    reach = np.minimum(
        np.where(inside.any(axis=1, keepdims=True), reach, np.inf), _FURTHEST * spacing
    )
    is_ringed = (radii <= reach) & ~(inside & is_tested).any(axis=1, keepdims=True)
    # Ore that thins towards a hole from every side is pinching out.
    is_ringed &= ~is_untested | (thickness >= _PINCHING * np.median(ore[ore > 0]))
    return ((has_twin | is_ringed) & (is_reached | ~is_untested))[:, 0]


def _across(offsets: Floats, headings: Floats) -> tuple[Floats, Floats]:
    """The part of each offset that is along its heading, and the length of the rest."""
    along = np.einsum("...i,...i", offsets, headings)
    return along, np.sqrt(np.maximum(np.einsum("...i,...i", offsets, offsets) - along**2, 0))


def _spacings(core: Core, paths: HolePaths) -> Floats:
    """How far each assayed hole is from the third nearest, where it meets ore. Others have NaN."""
    holes, depths, _ = _marks(core, np.inf)
    places, headings = paths.places_and_headings(holes, depths)
    spacings = np.full(len(core.depths), np.nan)
    spacings[holes] = core.depths[holes]
    if len(holes) > 1:
        nearest = KDTree(places).query(places, min(len(holes), 12))[1]
        apart = np.sort(_across(places[nearest] - places[:, None], headings[:, None])[1])
        spacings[holes] = apart[:, min(len(holes) - 1, 3)]
    return spacings


def _marks(core: Core, step: float) -> tuple[Integers, Floats, Flags]:
    """The middle of the ore, or else of the assays, in each `step` of each hole."""
    rows = np.flatnonzero(core.is_assayed)
    holes, middles = core.holes[rows], (core.starts + core.ends)[rows] / 2
    is_first = (np.diff(holes, prepend=-1) != 0) | (np.diff(middles // step, prepend=-1) != 0)
    mark = is_first.cumsum() - 1
    has_ore = np.bincount(mark, core.is_ore[rows]) > 0
    weights = core.lengths[rows] * (core.is_ore[rows] | ~has_ore[mark])
    return (
        holes[is_first],
        np.bincount(mark, weights * middles) / np.bincount(mark, weights),
        has_ore,
    )


def _neighbours(stretches: Stretches, core: Core, paths: HolePaths, spacing: float) -> _Neighbours:
    lengths = stretches.ends - stretches.starts
    step = max(spacing, float(np.median(core.depths[core.depths > 0])) / _MOST_STEPS)
    counts = np.ceil(lengths / step).astype(int)
    stretch = np.repeat(np.arange(len(counts)), counts)
    within = np.arange(len(stretch)) - (counts.cumsum() - counts)[stretch] + 0.5
    probes = stretches.starts[stretch] + within * (lengths / counts)[stretch]
    holes, depths, is_ore = _marks(core, step)
    holes, depths = np.append(stretches.holes[stretch], holes), np.append(probes, depths)
    is_ore = np.append(np.zeros(len(probes), bool), is_ore)
    places, headings = paths.places_and_headings(holes, depths)

    apart, marks = KDTree(places).query(places[: len(probes)], min(len(holes), _NEAREST_MARKS))
    probe = np.repeat(np.arange(len(probes)), marks.shape[1])
    apart, mark = apart.ravel(), marks.ravel()
    # Each other hole stands where its nearest ore is, or else where it comes nearest.
    pair = stretch[probe] * len(core.depths) + holes[mark]
    order = np.argsort(pair + (~is_ore[mark] + apart / (apart.max() + 1)) / 2)
    order = order[np.diff(pair[order], prepend=-1) != 0]
    probe, mark = probe[order], mark[order]
    offsets, heading = places[mark] - places[probe], headings[probe]
    cosines = np.einsum("ij,ij->i", heading, headings[mark])
    along, distances = _across(offsets, heading)
    # The holes of a fan meet at their collars, so those without ore stand level with the ore.
    by_nearness = np.lexsort((distances, ~is_ore[mark], stretch[probe]))
    levels = (depths[probe] + along)[by_nearness[bounds(stretch[probe[by_nearness]])[0]]]
    is_aligned = np.abs(cosines) >= _LEAST_COSINE
    onward = (levels[stretch[probe]] - depths[probe] - along) / np.where(is_aligned, cosines, 1)
    onward[is_ore[mark]] = 0
    offsets += onward[:, None] * headings[mark]
    along, distances = _across(offsets, heading)
    reached = depths[mark] + onward
    # A hole that runs between two sheets has ore on both sides, in holes that cross its line.
    is_level = (reached >= 0) & (reached <= core.depths[holes[mark]])
    kept = np.flatnonzero((holes[mark] != holes[probe]) & is_aligned & is_level)
    kept = kept[np.lexsort((distances[kept], stretch[probe[kept]]))]
    rows = stretch[probe[kept]]
    ranks = np.arange(len(kept)) - np.searchsorted(rows, rows)
    kept, rows, ranks = (part[ranks < _NEAREST_HOLES] for part in (kept, rows, ranks))

    # One pair of axes for a whole stretch, as those of a near-vertical hole would spin.
    first = headings[counts.cumsum() - counts]
    sideways = np.cross(first, np.eye(3)[np.abs(first).argmin(axis=1)])
    offsets -= along[:, None] * heading
    axes = (axis[stretch[probe]] for axis in (sideways, np.cross(first, sideways)))
    bearings = np.arctan2(*(np.einsum("ij,ij->i", offsets, axis) for axis in axes))

    def table(values: np.ndarray, padding: float) -> np.ndarray:
        cells = np.full((len(counts), _NEAREST_HOLES), padding, dtype=values.dtype)
        cells[rows, ranks] = values[kept]
        return cells

    return _Neighbours(
        table(holes[mark], 0),
        table(distances, np.inf),
        table(bearings, 0),
        table(reached, 0),
        table(depths[probe] + along, 0),
        table(cosines, 1),
        table(is_ore[mark], False),
    )
