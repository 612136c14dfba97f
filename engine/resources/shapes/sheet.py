"""One vein, lens or seam: a mid-surface, a thickness and an edge, all mapped in its own plane."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import LinearNDInterpolator, RegularGridInterpolator
from scipy.spatial import KDTree
from scipy.special import ndtr, ndtri

from ...drillholes.intercepts import Intercepts
from ...drillholes.runs import touches_next
from ...geostats.fitting.surface_fit import fit_surface
from ...geostats.gaussian_simulation import GaussianSimulation, SimpleKriging, Waves, mirrored
from ...geostats.variogram import Structure, Variogram
from ...runtime.arrays import Flags, Floats, Integers
from ...samples import Samples
from .stacks import Stack

_MARGIN, _NODES_PER_SPACING, _MOST_NODES = 3.0, 6, 256
_NEIGHBOURS = 24
# A hole that runs along a sheet would measure no thickness at all.
_LEAST_COSINE = 0.15
_EDGE_RANGE = 1.6  # in the gaps between holes with and without ore
# Few holes understate how much a surface bends between them, the more so the fewer they are.
_UNSEEN_FOLDS = 5.0
_LEAST_SHARE = 1e-3
MIDDLE, MIDDLE_DOUBT, THICKNESS, THICKNESS_DOUBT, PRESENCE, SLOPES = *range(5), slice(5, 7)


class _Surface:
    """Kriged from values at some places of the plane."""

    def __init__(self, variogram: Variogram, places: Floats, values: Floats, noise: Floats) -> None:
        self._kriging = SimpleKriging(
            variogram, places, noise + variogram.nugget, None, _NEIGHBOURS
        )
        self._mean, self._values = values.mean(), values - values.mean()

    def at(self, places: Floats) -> tuple[Floats, Floats]:
        """The estimate and its deviation."""
        weights, variance = self._kriging.weights(places)
        return self._mean + weights @ self._values, np.sqrt(variance)

    def errors(self, places: Floats, count: int, rng: np.random.Generator) -> Floats:
        return GaussianSimulation(self._kriging, self._values, count, rng).parts(places)[1]


class Near(NamedTuple):
    """Some of the places that were asked about, in the sheet's frame, with the maps there."""

    members: Integers
    places: Floats
    maps: Floats

    def subset(self, kept: Flags) -> Near:
        return Near(self.members[kept], self.places[kept], self.maps[kept])


class Sheet:
    def __init__(self, samples: Samples, intercepts: Intercepts, stack: Stack, number: int) -> None:
        """`samples` are all those of all holes, in hole order."""
        self.frame, self._spacing = stack.frame, stack.spacing
        self.own = own = stack.sheets == number
        self._origin = intercepts.middles[own].mean(axis=0)
        places = self.framed(intercepts.middles)
        self._middle = _mid_surface(places, stack, number)
        hits = places[own, :2]
        low, high = hits.min(axis=0), hits.max(axis=0)
        step = max(stack.spacing / _NODES_PER_SPACING, (high - low).max() / _MOST_NODES)
        margin = _MARGIN * stack.spacing
        self._axes = [
            np.arange(a - margin, b + margin, step) for a, b in zip(low, high, strict=True)
        ]
        self._nodes = np.stack(np.meshgrid(*self._axes, indexing="ij"), axis=-1).reshape(-1, 2)
        middle, middle_doubt = self._middle.at(self._nodes)
        slopes = np.gradient(middle.reshape(len(self._axes[0]), -1), step)
        shape = self._mapped(np.column_stack([middle, *map(np.ravel, slopes)]))

        # Along the pole, so that thickness times area in the plane is volume on a fold too.
        headings = intercepts.headings[own] @ self.frame.T
        cosines = np.abs(headings[:, 2] - (headings[:, :2] * shape(hits)[:, 1:]).sum(axis=1))
        self.thicknesses = intercepts.lengths[own] * np.maximum(cosines, _LEAST_COSINE)
        variogram = fit_surface(hits, self.thicknesses, stack.spacing, folded=False)
        self._thickness = _Surface(variogram, hits, self.thicknesses, np.zeros(len(hits)))
        thickness, thickness_doubt = self._thickness.at(self._nodes)
        thickness = np.maximum(thickness, self.thicknesses.min() / 2)

        others = samples.subset(~np.isin(samples.holes, intercepts.holes[own]))
        misses = _crossings(self.framed(others.coordinates), touches_next(others), shape)
        presence, self._edge_gap = _presence(hits, misses, self._nodes, stack.spacing)
        maps = [middle, middle_doubt, thickness, thickness_doubt, presence, *map(np.ravel, slopes)]
        self._at_nodes = np.column_stack(maps)
        self._maps = self._mapped(self._at_nodes)
        self.volume = float(presence @ thickness * step**2)

    def framed(self, points: Floats) -> Floats:
        return (points - self._origin) @ self.frame.T

    def unframed(self, places: Floats, heights: Floats) -> Floats:
        return np.column_stack([places, heights]) @ self.frame + self._origin

    def lattice(self) -> tuple[Floats, Floats]:
        """The nodes of its plane and the maps there, by row and column."""
        shape = *map(len, self._axes), -1
        return self._nodes.reshape(shape), self._at_nodes.reshape(shape)

    def maps_at(self, places: Floats) -> Floats:
        """Beyond the lattice, they are as at its edge."""
        return self._maps(np.clip(places, self._nodes[0], self._nodes[-1]))

    def near(self, points: Floats, edges: Floats) -> tuple[Near, Floats]:
        """The blocks that the sheet may pass through, and the share that it is expected to fill."""
        places = self.framed(points)
        maps = self._at_nodes[self._at_nodes[:, PRESENCE] > 0]
        reach = (maps[:, THICKNESS] + 4 * maps[:, MIDDLE_DOUBT]).max() + np.abs(edges).sum()
        middles = maps[:, MIDDLE]
        members = np.flatnonzero(np.abs(places[:, 2] - middles.mean()) < np.ptp(middles) + reach)
        near = Near(members, places[members], self._maps(places[members, :2]))
        near = near.subset(near.maps[:, PRESENCE] > 0)
        middle, doubt, thickness, thickness_doubt, presence = near.maps.T[:5, :, None]
        blur = np.hypot(doubt, thickness_doubt / 2)
        shares = (presence * self._filled(near, edges, middle, thickness, blur))[:, 0]
        return near.subset(shares > _LEAST_SHARE), shares[shares > _LEAST_SHARE]

    def unfolded(self, points: Floats, height: float) -> Floats:
        """Across the plane, and off the mid-surface. The ore of a block this high lies within."""
        places = self.framed(points)
        maps = self.maps_at(places[:, :2])
        places[:, 2] -= maps[:, MIDDLE]
        if height:
            room = np.maximum(maps[:, THICKNESS] - height, 0) / 2
            places[:, 2] = np.clip(places[:, 2], -room, room)
        return places

    def simulate(self, count: int, rng: np.random.Generator) -> RegularGridInterpolator:
        """Each realisation's middle, thickness and presence over the plane."""
        middle, _, thickness, doubt, presence = self._at_nodes.T[:5, :, None]
        # A lognormal thickness keeps its kriged mean and variance, and stays above zero.
        spread = np.sqrt(np.log1p((doubt / thickness) ** 2))
        errors = self._thickness.errors(self._nodes, count, rng) / np.maximum(doubt, 1e-300)
        edge = Variogram(0, (Structure("gaussian", 1, (_EDGE_RANGE * self._edge_gap,)),))
        chance = mirrored(Waves(edge, (count + 1) // 2, rng).at(self._nodes), count)
        realised = [
            middle + self._middle.errors(self._nodes, count, rng),
            thickness * np.exp(spread * errors.clip(-5, 5) - spread**2 / 2),
            chance,
        ]
        return self._mapped(np.stack(realised, axis=1).astype(np.float32))

    def realised(self, simulated: RegularGridInterpolator, near: Near, edges: Floats) -> Floats:
        """The share of each block that it fills in each realisation."""
        middle, thickness, chance = np.moveaxis(simulated(near.places[:, :2]), 1, 0)
        # The edge crosses a block, and doesn't run between blocks.
        blur = min(float(np.linalg.norm(edges[-1])) / self._edge_gap, 0.7) or 1e-6
        limit = ndtri(near.maps[:, PRESENCE, None].clip(0, 1))
        is_present = ndtr((limit - np.sqrt(1 - blur**2) * chance) / blur)
        return is_present * self._filled(near, edges, middle, thickness, 0.0)

    def _filled(
        self, near: Near, edges: Floats, middle: Floats, thickness: Floats, blur: Floats | float
    ) -> Floats:
        """Across the sheet, a block is even along its widest edge and blurred by the other two.

        So the shares of a row of blocks add up to the sheet's thickness, however thin it is.
        """
        normals = np.column_stack([-near.maps[:, SLOPES], np.ones(len(middle))]) @ self.frame
        widths = np.abs(normals @ edges.T)
        widest = widths.max(axis=1, keepdims=True)
        rest = ((widths**2).sum(axis=1, keepdims=True) - widest**2) / 12
        deviation = np.sqrt(blur**2 + rest) + 1e-4 * self._spacing
        half = np.maximum(widest / 2, 1e-2 * deviation)

        def below(level: Floats) -> Floats:
            ends = (level - near.places[:, 2:] + np.array([half, -half])) / deviation
            ramps = ends * ndtr(ends) + np.exp(-(ends**2) / 2) / np.sqrt(2 * np.pi)
            return (ramps[0] - ramps[1]) * deviation / (2 * half)

        return np.clip(below(middle + thickness / 2) - below(middle - thickness / 2), 0, 1)

    def _mapped(self, at_nodes: Floats) -> RegularGridInterpolator:
        values = at_nodes.reshape(*map(len, self._axes), *at_nodes.shape[1:])
        return RegularGridInterpolator(self._axes, values, bounds_error=False, fill_value=np.nan)


def _mid_surface(places: Floats, stack: Stack, number: int) -> _Surface:
    """The other sheets of the stack show its folds too, though less surely."""
    places, sheets = places[stack.sheets >= 0], stack.sheets[stack.sheets >= 0]
    heights, own = places[:, 2].copy(), sheets == number
    noise, tree = np.zeros(len(places)), KDTree(places[own, :2])
    for other in set(sheets.tolist()) - {number}:
        distances, nearest = tree.query(places[sheets == other, :2])
        steps = heights[sheets == other] - heights[own][nearest]
        closest = steps[np.argsort(distances, kind="stable")[: max(len(steps) // 2, 3)]]
        heights[sheets == other] -= np.median(closest)
        noise[sheets == other] = 2 * closest.var() + (0.02 * stack.spacing) ** 2
    largest = sheets == np.bincount(sheets).argmax()
    variogram = fit_surface(places[largest, :2], heights[largest], stack.spacing, folded=True)
    variogram = variogram.scaled(1 + _UNSEEN_FOLDS / np.sqrt(largest.sum()))
    return _Surface(variogram, places[:, :2], heights, noise)


def _crossings(places: Floats, touches: Flags, shape: RegularGridInterpolator) -> Floats:
    """Where holes pass through the mid-surface. One that stops short of it says nothing."""
    off = places[:, 2] - shape(places[:, :2])[:, 0]
    before = np.flatnonzero((off[:-1] * off[1:] <= 0) & touches & (np.diff(off) != 0))
    shares = off[before] / (off[before] - off[before + 1])
    return places[before, :2] + shares[:, None] * (places[before + 1, :2] - places[before, :2])


def _presence(hits: Floats, misses: Floats, nodes: Floats, spacing: float) -> tuple[Floats, float]:
    """The chance of ore at each node, and the usual gap between holes with and without it.

    The edge is as likely at one place as another between them, so on average it lies half-way.
    """
    places, is_hit = np.vstack([hits, misses]), np.arange(len(hits) + len(misses)) < len(hits)
    between = LinearNDInterpolator(places, is_hit.astype(float))(nodes)
    distances, nearest = KDTree(places).query(nodes)
    beyond = is_hit[nearest] * np.clip(_MARGIN - 1 - distances / spacing, 0, 1)
    presence = np.where(np.isnan(between), beyond, between)
    if not len(misses):
        return presence, spacing
    gaps = KDTree(hits).query(misses)[0]
    return presence, max(float(np.median(np.sort(gaps)[: 4 * int(len(hits) ** 0.5)])), spacing / 4)
