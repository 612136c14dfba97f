"""What a grade model learns from: its samples, their features and their targets."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.stats import skew

from ..arrays import Floats
from ..geostats.variogram import Variogram
from .continuity import fit_hole_variogram, run_length
from .domains import Domains
from .hole_samples import HoleSamples, Runs
from .recipes import Recipe

_DIRECTIONS = 21
_MOST_SKEW = 2.0
_FEW_SAMPLES, _SAMPLES_PER_HOLE = 2000, 50
# Targets that only ride along are scaled by this, so that they have no say in the splits.
_PASSENGER = 2.0**-12


class Training:
    def __init__(self, samples: HoleSamples, recipe: Recipe, cap: float | None) -> None:
        samples = samples.subset(np.lexsort((*samples.coordinates.T, samples.holes)))
        values = np.minimum(samples.values, np.inf if cap is None else cap)
        self.recipe, self.scale = recipe, GradeScale(values, recipe.blended)
        runs = _at_most(replace(samples, values=values), recipe.most_samples)
        self.samples, self.targets = runs.merged(), _rounded(runs.mean(self.scale.targets(values)))
        self.weights = _rounded(self.samples.lengths / self.samples.lengths.mean())
        self.domains = Domains(self.samples)
        self.centre = self.samples.coordinates.mean(axis=0)
        self.directions: Floats = np.eye(3)
        if recipe.oblique:
            stretch = _softened(self.variogram.to_search_space())
            # The axes stay, as weathering and grids follow them whatever the grades do.
            self.directions = np.vstack([self.directions, _even_directions() @ stretch])
        self.features = self.locate(self.samples.coordinates)

    @cached_property
    def variogram(self) -> Variogram:
        return fit_hole_variogram(self.samples)

    @cached_property
    def run_length(self) -> float:
        return run_length(self.samples, self.variogram)

    def locate(self, coordinates: Floats) -> Floats:
        return (coordinates - self.centre) @ self.directions.T


class GradeScale:
    """Trees that split on skewed grades chase single assays, so they split on a root of them.

    The leaves also hold the mean of the grades and of their square roots. Those give two
    estimates in the grade's own unit: the plain mean, and one that a freak assay moves less.
    """

    def __init__(self, values: Floats, tamed: bool) -> None:
        self.floor, self._unit = min(float(values.min()), 0.0), float(values.std()) or 1.0
        above = (values - self.floor) / self._unit
        mild = (power for power in (1, 0.5) if not skew(above**power) > _MOST_SKEW)
        self.power = next(mild, 0.25) if tamed and np.ptp(values) else 1

    def targets(self, values: Floats) -> Floats:
        above = (values - self.floor) / self._unit
        if self.power == 1:
            return above[:, None]
        return np.column_stack([above**self.power, _PASSENGER * above, _PASSENGER * above**0.5])

    def estimates(self, outputs: Floats) -> Floats:
        """Of the grade less `floor`. The targets, and then the estimates, are on the first axis."""
        if self.power == 1:
            return self._unit * outputs
        return self._unit * np.array([outputs[1] / _PASSENGER, (outputs[2] / _PASSENGER) ** 2])


def _rounded(values: Floats) -> Floats:
    """Equally good splits are told apart by the last digit, which a change of unit would move."""
    return values.astype(np.float32).astype(float)


def _at_most(samples: HoleSamples, most: int | None) -> Runs:
    """Detail along a hole says little of the ground between holes, and costs much time."""
    each = np.arange(len(samples))
    runs = Runs(samples, each, each)
    most = most and min(most, max(_FEW_SAMPLES, _SAMPLES_PER_HOLE * samples.hole_count))
    if most and len(samples) > most:
        ends = np.zeros(samples.holes.max() + 1)
        np.maximum.at(ends, samples.holes, samples.along_holes())
        length = ends.sum() / most
        # Contacts and short holes make more runs than the length alone would.
        while 0 < length < ends.max() and len(runs.firsts) > most:
            runs, length = samples.runs(length), 1.2 * length
    return runs


def _softened(stretch: Floats) -> Floats:
    """Half as anisotropic, in logarithms, which leaves the trees room for bodies that bend."""
    _, factors, axes = np.linalg.svd(stretch)
    return axes.T * np.sqrt(factors) @ axes


def _even_directions() -> Floats:
    """A Fibonacci spiral over half a sphere."""
    steps = np.arange(_DIRECTIONS) + 0.5
    height, turn = steps / _DIRECTIONS, steps * np.pi * (3 - np.sqrt(5))
    radius = np.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(turn), radius * np.sin(turn), height])
