"""What a grade model learns from: its samples, their features and their targets."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.stats import skew

from ..drillholes.runs import Runs, along_holes, in_hole_order
from ..geostats.directions import even_directions
from ..geostats.fitting.pair_fit import FEWEST_HOLES, FEWEST_TO_FIT, PairFit
from ..geostats.variogram import Variogram
from ..geostats.variogram_text import parse_variogram
from ..learners.lattice_evaluation import Lattice
from ..parallel import parallel_map
from ..resources.by_products import with_gaps_filled
from ..resources.shapes.contacts import soft_groups
from ..resources.shapes.domains import Domains
from ..resources.shapes.populations import with_ore_and_waste
from ..runtime.arrays import Floats, Integers
from ..samples import Samples
from ..tables.typed_lists import domains_named, typed_by_domain
from .estimation import Estimation
from .hole_kriging import fit_hole_variogram, run_length
from .protocols import GradeProtocol

_DIRECTIONS = 21
_MOST_SKEW = 2.0
_FEW_SAMPLES, _SAMPLES_PER_HOLE = 2000, 50
# Targets that only ride along are scaled by this, so that they have no say in the splits.
_PASSENGER = 2.0**-12
_EXTENTS_APART = 20
_WITHIN_A_DOMAIN = PairFit(share_in_one_hole=0.5, hole_effect=False)


class Training:
    """`composites` are in hole order, and `samples` are the `runs` that they are merged into."""

    def __init__(
        self,
        samples: Samples,
        protocol: GradeProtocol,
        cap: float | None,
        estimation: Estimation | None = None,
        has_domains: bool = False,
    ) -> None:
        """If it `has_domains` already, no waste and no grade shell is added to them."""
        capped = np.minimum(samples.values, np.inf if cap is None else cap)
        self.protocol, self.composites = protocol, in_hole_order(replace(samples, values=capped))
        self._estimation = estimation or Estimation()
        if protocol.shaped and not has_domains:
            self.composites = with_ore_and_waste(self.composites)
        self.runs = _at_most(self.composites, protocol.most_samples)
        self._learn(self.composites.values)
        self.weights = _rounded(self.samples.lengths / self.samples.lengths.mean())
        self.domains = Domains(self.samples)
        self.labels = self.domains.filled_combinations(self.samples)[self.runs.of_sample]
        self.uncapped = self.composites
        if self._estimation.caps:
            caps = np.full(len(self.domains.combinations), np.inf)
            for name, level in self._estimation.caps.items():
                caps[domains_named(name, self.domains.labels(), False)] = level
            capped = np.minimum(self.composites.values, caps[self.labels])
            self.composites = replace(self.composites, values=capped)
            self._learn(capped)
        self.groups = np.zeros(len(self.domains.combinations), dtype=int)
        if protocol.shaped:
            self.groups = soft_groups(self.composites, self.labels, len(self.groups))
        self.centre = self.samples.coordinates.mean(axis=0)
        self.directions: Floats = np.eye(3)
        if protocol.oblique:
            stretch = _softened(self.variogram.to_search_space())
            # The axes stay, as weathering and grids follow them whatever the grades do.
            self.directions = np.vstack([self.directions, even_directions(_DIRECTIONS) @ stretch])
        self.features = self.locate(self.samples.coordinates)

    def of_others(self) -> list[Training]:
        """The same places and domains, for each further variable."""
        trainings = []
        for variable in with_gaps_filled(self.composites, self.labels).others:
            trainings.append(other := copy(self))
            other._learn(variable.values)
        return trainings

    @cached_property
    def variogram(self) -> Variogram:
        """Of all the normal scores, or else the one that was typed for the most metal."""
        if not (typed := self.typed_variograms):
            return fit_hole_variogram(self.samples)
        metal = np.bincount(self.labels, self.composites.lengths * self.composites.values)
        return typed[max(typed, key=lambda domain: metal[domain])]

    @cached_property
    def typed_variograms(self) -> dict[int, Variogram]:
        return self.by_domain(self._estimation.variograms, parse_variogram)

    @cached_property
    def domain_variograms(self) -> dict[int, Variogram]:
        """Of each domain's grades. One with few holes borrows the shape of all the grades'."""

        def fitted(domain: int) -> Variogram:
            own = self.composites.subset(self.labels == domain)
            is_enough = len(own) >= FEWEST_TO_FIT and own.hole_count >= FEWEST_HOLES
            shape = self.variogram.scaled(1 / self.variogram.sill)
            if is_enough and np.ptp(own.values):
                shape = fit_hole_variogram(own, _WITHIN_A_DOMAIN)
            return shape.scaled(float(own.values.var()) or 1e-12)

        rest = [d for d in np.unique(self.labels).tolist() if d not in self.typed_variograms]
        return dict(zip(rest, parallel_map(fitted, rest), strict=True)) | self.typed_variograms

    def by_domain[Value](self, text: str, parse: Callable[[str], Value]) -> dict[int, Value]:
        """From a line for each. A fold may lack a domain, so strange names are passed over."""
        found: dict[int, Value] = {}
        present = np.unique(self.labels)
        for name, line in sorted(typed_by_domain(text).items(), key=lambda item: bool(item[0])):
            own = domains_named(name, self.domains.labels(), False)[present] | (not name)
            found |= dict.fromkeys(present[own].tolist(), parse(line))
        return found

    @cached_property
    def run_length(self) -> float:
        return run_length(self.samples, self.variogram)

    def locate(self, coordinates: Floats) -> Floats:
        return (coordinates - self.centre) @ self.directions.T

    def locate_lattice(self, centres: Lattice) -> Lattice:
        return Lattice(
            self.locate(centres.origin), centres.steps @ self.directions.T, centres.shape
        )

    def apart(self, places: Floats, combinations: Integers) -> Floats:
        """How far to move each domain's `places`, so that nothing learns across a hard contact."""
        return _EXTENTS_APART * np.ptp(places, axis=0).max() * self.groups[combinations, None]

    def _learn(self, values: Floats) -> None:
        self.scale = GradeScale(values, self.protocol.blended)
        self.samples = replace(self.runs.merged(), values=self.runs.mean(values))
        self.targets = _rounded(self.runs.mean(self.scale.targets(values)))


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


def _at_most(samples: Samples, most: int | None) -> Runs:
    """Detail along a hole says little of the ground between holes, and costs much time."""
    each = np.arange(len(samples))
    runs = Runs(samples, each, each)
    most = most and min(most, max(_FEW_SAMPLES, _SAMPLES_PER_HOLE * samples.hole_count))
    if most and len(samples) > most:
        ends = np.zeros(samples.holes.max() + 1)
        np.maximum.at(ends, samples.holes, along_holes(samples))
        length = ends.sum() / most
        # Contacts and short holes make more runs than the length alone would.
        while 0 < length < ends.max() and len(runs.firsts) > most:
            runs, length = Runs.of(samples, length), 1.2 * length
    return runs


def _softened(stretch: Floats) -> Floats:
    """Half as anisotropic, in logarithms, which leaves the trees room for bodies that bend."""
    _, factors, axes = np.linalg.svd(stretch)
    return axes.T * np.sqrt(factors) @ axes
