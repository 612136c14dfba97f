"""Kriging, inverse distance and nearest neighbour, each within hard domains."""

from dataclasses import replace

import numpy as np

from ..drillholes.spacing import hole_spacing
from ..geostats.search import Search
from ..geostats.search_estimate import Searched, SearchEstimator
from ..geostats.variogram import Structure
from ..geostats.variogram_text import parse_ellipsoid
from ..learners.lattice_evaluation import Lattice
from ..resources.by_products import with_gaps_filled
from ..runtime.arrays import Flags, Floats
from .estimation import KRIGING, NEAREST, Estimation
from .training import Training

DIAGNOSTICS = Searched._fields[1:]
_FIRST_PASS_IN_SPACINGS = 1.5


class CheckEstimator:
    """It uses the composites as they are. `shares` weight the domains at each place."""

    def __init__(self, training: Training, estimation: Estimation) -> None:
        samples, labels = with_gaps_filled(training.composites, training.labels), training.labels
        self._variables, self._method = samples.variables, estimation.method
        table = np.column_stack([variable.values for variable in samples.variables])
        self._floors = np.minimum(table.min(axis=0), 0)
        typed = training.by_domain(estimation.ellipsoids, parse_ellipsoid)
        per_hole = estimation.most_per_hole
        most = 1 if self._method == NEAREST else estimation.most_samples
        least = min(estimation.fewest_samples, most), min(estimation.fewest_holes, most)
        self.by_domain: dict[int, SearchEstimator] = {}
        for domain in np.unique(labels).tolist():
            own, ellipsoid = labels == domain, typed.get(domain) or self._fitted(training, domain)
            self.by_domain[domain] = SearchEstimator(
                samples.coordinates[own],
                samples.hole_groups[own],
                table[own],
                Search(ellipsoid, estimation.passes, most, per_hole, *least),
                training.domain_variograms[domain] if self._method == KRIGING else None,
            )

    def at(
        self, coordinates: Floats, shares: Floats, edges: Floats | None = None, most: int = 0
    ) -> Floats:
        """By variable, of points or of blocks with these `edges`."""
        return self._mixed(coordinates, shares, shares, edges)[0]

    def in_blocks(
        self, centres: Lattice, inside: Flags, shares: Floats, masses: Floats
    ) -> tuple[Floats, dict[str, Floats]]:
        """Also the `DIAGNOSTICS`, which are those of the domain with most of the block's metal."""
        points = centres.origin + np.argwhere(inside) @ centres.steps
        return self._mixed(points, shares, masses, centres.steps)

    def _mixed(
        self, points: Floats, shares: Floats, masses: Floats, edges: Floats | None
    ) -> tuple[Floats, dict[str, Floats]]:
        grades, most = np.zeros((len(self._variables), len(points))), np.full(len(points), -np.inf)
        diagnostics = np.full((len(DIAGNOSTICS), len(points)), np.nan)
        are_densities = np.array([variable.is_density for variable in self._variables])[:, None]
        for domain, estimator in self.by_domain.items():
            if not len(own := np.flatnonzero(shares[:, domain])):
                continue
            estimates, *others = estimator.at(points[own], edges)
            weights = np.where(are_densities, shares[own, domain], masses[own, domain])
            grades[:, own] += (parts := weights * np.maximum(estimates, self._floors).T)
            leads = parts[0] > most[own]
            most[own[leads]], diagnostics[:, own[leads]] = (
                parts[0, leads],
                np.array(others)[:, leads],
            )
        return grades, dict(zip(DIAGNOSTICS, diagnostics, strict=True))

    def _fitted(self, training: Training, domain: int) -> Structure:
        """The variogram's shape, reaching past the next holes. Nearest neighbours take a sphere."""
        shape = Structure("spherical", 1, (1,))
        if self._method != NEAREST and (parts := training.domain_variograms[domain].structures):
            shape = max(parts, key=lambda part: part.sill)
        own = training.composites.subset(training.labels == domain)
        own = own if own.hole_count > 2 else training.composites
        radius = _FIRST_PASS_IN_SPACINGS * np.median(hole_spacing(own, 2, shape.to_unit_range()))
        return replace(shape, ranges=tuple(float(f"{radius * r or 1:.3g}") for r in shape.ranges))
