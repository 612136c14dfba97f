"""Conditional simulation of a Gaussian field, at any points or blocks, in 2D or 3D.

An unconditional field is a sum of waves, so it needs no grid: tiles can be made apart, and folded
coordinates cost nothing. Kriging then conditions it, with weights that all realisations share.
"""

import itertools
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtri, fdtri

from ..parallel import parallel_map
from ..runtime.arrays import Floats
from .covariance import as_axes, block_covariance, point_covariance
from .directions import on_sphere
from .solvers.nearest_solver import NearestSolver
from .solvers.system import System, Targets
from .variogram import Variogram

_NEIGHBOURS, _WAVES = 32, 320
_POINTS_IN_CACHE, _POINTS_PER_TASK = 256, 16_384
# Two points a side stand for a block best here, as in Gauss's quadrature.
_BLOCK_POINTS = np.array(list(itertools.product([-1, 1], repeat=3))) / 12**0.5


class SimpleKriging:
    """Of a field whose mean is zero. Each sample has its own `noise`, in place of a nugget.

    With a `block`, whose three edges are its rows, the targets are the averages of such blocks.
    """

    def __init__(
        self,
        variogram: Variogram,
        places: Floats,
        noise: Floats,
        block: Floats | None = None,
        neighbours: int = _NEIGHBOURS,
    ) -> None:
        self.variogram, self.places, self.noise, self.block = variogram, places, noise, block
        self._centre, self._search = places.mean(axis=0), variogram.to_search_space()
        point = point_covariance(Variogram(0, variogram.structures), np.linalg.inv(self._search), 1)
        offsets = np.zeros((3, 1)) if block is None else self._search @ (_BLOCK_POINTS @ block).T
        system = System(
            self._axes(places),
            np.zeros((len(places), 1)),
            block_covariance(point, np.zeros((3, 1))),
        )
        self._solver = NearestSolver(system, neighbours, noise)
        self._support = block_covariance(point, offsets)

    def weights(self, targets: Floats, leave_out: bool = False) -> tuple[csr_array, Floats]:
        """A row for each target, and its error variance. `leave_out` a sample at the target."""
        axes, no_drift = self._axes(targets), np.empty((len(targets), 0))
        weights, variance = self._solver.weights(
            Targets(axes, no_drift, self._support, True), leave_out
        )
        return weights, np.maximum(variance, 0)

    def _axes(self, places: Floats) -> Floats:
        return self._search @ as_axes(places - self._centre)


def nearest_weights(
    variogram: Variogram, places: Floats, targets: Floats, neighbours: int, leave_out: bool = False
) -> tuple[csr_array, Floats]:
    """`SimpleKriging.weights` under any variogram. The variances include its nugget."""
    if not variogram.structures:
        return csr_array((len(targets), len(places))), np.full(len(targets), variogram.nugget)
    noise = np.full(len(places), variogram.nugget)
    kriging = SimpleKriging(variogram, places, noise, None, min(neighbours, len(places) - 1))
    weights, variance = kriging.weights(targets, leave_out)
    return weights, variance + variogram.nugget


class Waves:
    """Unconditional fields of Gaussian and exponential structures, without the nugget."""

    def __init__(self, variogram: Variogram, count: int, rng: np.random.Generator) -> None:
        roots = np.sqrt([part.sill for part in variogram.structures])
        vectors, energies = [], []
        for part, share in zip(variogram.structures, roots / roots.sum(), strict=True):
            # More waves go to the spectrum's ends: long ones decide totals, and short ones texture.
            size = max(round(share * _WAVES), 16)
            turns = np.pi * (np.arange(size) + 0.5) / size
            below, widths = (1 - np.cos(turns)) / 2, np.sin(turns)
            if part.shape == "gaussian":
                lengths = np.sqrt(6 * chdtri(3, 1 - below))
            else:
                lengths = 3 * np.sqrt(3 * fdtri(3, 1, below))
            vectors.append(lengths[:, None] * _spread_directions(size, rng) @ part.to_unit_range())
            energies.append(part.sill * widths / widths.sum())
        self._vectors, self._energies = np.concatenate(vectors), np.concatenate(energies)
        self._draws = rng.standard_normal((2, len(self._energies), count))

    def variance_within(self, block: Floats | None) -> float:
        """Of points about the average of their block."""
        return float(self._energies @ (1 - self._damping(block) ** 2))

    def at(self, points: Floats, block: Floats | None = None) -> Floats:
        """A row for each point or block, and a column for each field. Centre the points first."""
        amplitudes = self._draws * (np.sqrt(self._energies) * self._damping(block))[:, None]
        cosines, sines = amplitudes.astype(np.float32)
        vectors = self._vectors.T[: points.shape[1]].astype(np.float32)
        fields = np.empty((len(points), cosines.shape[1]), dtype=np.float32)
        for start in range(0, len(points), _POINTS_IN_CACHE):
            some = slice(start, start + _POINTS_IN_CACHE)
            phases = points[some].astype(np.float32) @ vectors
            fields[some] = np.cos(phases) @ cosines + np.sin(phases) @ sines
        return fields

    def _damping(self, block: Floats | None) -> Floats:
        if block is None:
            return np.ones(len(self._energies))
        return np.sinc(self._vectors @ block.T / (2 * np.pi)).prod(axis=1)


class GaussianSimulation:
    """Realisations that follow `scores` at the kriging's samples.

    They come in mirrored pairs, which halves the work and steadies their mean.
    """

    def __init__(
        self, kriging: SimpleKriging, scores: Floats, count: int, rng: np.random.Generator
    ) -> None:
        self.kriging, self._count, self._centre = kriging, count, kriging.places.mean(axis=0)
        self._waves = Waves(kriging.variogram, (count + 1) // 2, rng)
        at_samples = self._waves.at(kriging.places - self._centre)
        at_samples += np.sqrt(kriging.noise)[:, None] * rng.standard_normal(at_samples.shape)
        self._columns = np.column_stack([scores, at_samples]).astype(np.float32)
        self.variance_within = self._waves.variance_within(kriging.block)

    def realise(self, targets: Floats) -> Floats:
        """A row for each target, and a column for each realisation."""
        means, errors, _ = self.parts(targets)
        return errors + means[:, None]

    def parts(self, targets: Floats) -> tuple[Floats, Floats, Floats]:
        """The kriged means, each realisation's departure from them, and the kriging variances."""

        def solve(some: Floats) -> tuple[Floats, Floats, Floats]:
            weights, variances = self.kriging.weights(some)
            kriged = weights @ self._columns
            errors = self._waves.at(some - self._centre, self.kriging.block) - kriged[:, 1:]
            return kriged[:, 0], mirrored(errors, self._count), variances

        tasks = np.array_split(targets, len(targets) // _POINTS_PER_TASK + 1)
        means, errors, variances = map(
            np.concatenate, zip(*parallel_map(solve, tasks), strict=True)
        )
        return means, errors, variances


def as_waves(variogram: Variogram) -> Variogram:
    """`Waves` have no spherical shape, which lies about half-way between the other two."""
    structures = (
        replace(part, shape=shape, sill=part.sill / len(shapes))
        for part in variogram.structures
        for shapes in [("exponential", "gaussian") if part.shape == "spherical" else (part.shape,)]
        for shape in shapes
        if part.sill
    )
    return Variogram(variogram.nugget, tuple(structures))


def mirrored(halves: Floats, count: int) -> Floats:
    """`count` columns: these, and then their negatives."""
    return np.concatenate([halves, -halves], axis=-1)[..., :count]


def _spread_directions(count: int, rng: np.random.Generator) -> Floats:
    """Any few in a row cover the sphere evenly, so waves of every length have all directions."""
    golden = 1.324717957244746 ** -np.arange(1, 3)
    height, turn = ((rng.random(2) + np.arange(count)[:, None] * golden) % 1).T
    return on_sphere(height, 2 * np.pi * turn)
