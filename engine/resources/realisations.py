"""Realisations of the whole deposit: the domains' shares of blocks, and the grades in each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..drillholes.runs import Runs, along_holes, even_runs
from ..drillholes.spacing import hole_spacing
from ..geostats.bounds import ensemble_bounds
from ..geostats.declustering import nearest_ground
from ..geostats.variogram import Variogram
from ..parallel import parallel_map
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import Samples
from ..tables.names import listed
from .by_products import with_gaps_filled
from .footprint import BlockFootprint
from .kept_blocks import kept_blocks
from .nearest import Ground, pooled_weights
from .parcels import Parcels
from .shapes.geology import Geology
from .shapes.realised_shapes import RealisedShapes
from .shapes.sheets import NO_SHEET, Layout
from .zone_grades import Targets, ZoneGrades

# Longer samples depend less on the shape of the histogram, and shorter ones show the nugget.
_SUPPORT = 0.4  # of a bench
_MOST_SAMPLES = 60_000
# Under 5%, as realisations that share one model of the shapes leave out the doubt in it.
_TAIL = 0.04
_SHARE_STEPS = np.float32(2**13)


class _Zone(NamedTuple):
    group: int
    is_sheet: bool


class Realisations:
    """`parcels` hold them for a sample of the blocks that favours ore and small domains."""

    def __init__(self, geology: Geology, footprint: BlockFootprint, count: int, seed: int) -> None:
        self._grid, self._count, self._groups = footprint.grid, count, geology.groups
        self._edges, self._floor = self._grid.steps, geology.samples.floor
        self._extent = float(np.ptp(geology.samples.coordinates, axis=0).max())
        rngs = iter(np.random.default_rng(seed).spawn(4))
        blocks, self.block_weights = kept_blocks(geology, footprint, next(rngs))
        self.centres = self._grid.numbered_centres(blocks)
        self.ground = Ground(self.centres, self.block_weights, self._edges)
        self.geometry = geology.geometry.balanced(self.ground)
        self._sheets = self.geometry.sheets.sheets
        self._shapes = RealisedShapes(geology, self._edges, count, next(rngs))
        layout = self.geometry.layout(self.centres, self._edges)
        self.parts, shares = self._shapes.parts(self.centres, layout)
        weights = self.block_weights[self.parts.blocks]
        self.zones = self._fit_zones(geology, weights * self.parts.shares, next(rngs))
        grades = np.empty((len(geology.samples.variables), *shares.shape), dtype=np.float32)
        for zone, members in self._by_zone(self.parts.domains, self.parts.sheets):
            grades[:, members] = self.zones[zone].at_targets
        self.parcels = Parcels(
            blocks[self.parts.blocks], self.parts.domains, weights, shares.T, grades.swapaxes(1, 2)
        )

        self.densities = np.ones(len(self._groups))
        for variable, values in zip(geology.samples.variables, grades, strict=True):
            if variable.is_density:
                volumes = self._by_domain(weights * self.parts.shares)
                masses = self._by_domain(weights * self.parts.shares * values.mean(axis=1))
                self.densities = (masses + 1e-9 * values.mean()) / (volumes + 1e-9)
        self._unseen = geology.unseen_grades(self.parcels.usual_cutoff())

    def stored(self, block_count: int | None = None) -> Parcels:
        """The parcels, standing for exactly so many blocks, and rounded so that they compress."""
        kept = self.parcels.subset(self.parcels.shares.any(axis=0))
        return replace(
            kept,
            weights=kept.weights * (block_count / self.block_weights.sum() if block_count else 1),
            shares=np.round(kept.shares * _SHARE_STEPS) / _SHARE_STEPS,
            grades=_to_four_digits(kept.grades),
        )

    def metal_by_domain(self) -> Floats:
        parcels = self.parcels
        return self._by_domain(parcels.weights * (parcels.shares * parcels.grades[0]).mean(axis=0))

    def variograms(self) -> list[tuple[str, Variogram]]:
        """Of each zone whose first grade varies, with the names of its domains."""
        titles = self.geometry.logs.domains.titles()
        return [
            (
                listed([titles[n] or "All" for n in zone.transforms[0]])
                + ", in sheets" * key.is_sheet,
                own,
            )
            for key, zone in self.zones.items()
            if (own := zone.variogram)
        ]

    def ore_by_support(self, cutoff: float) -> Floats:
        """For each parcel, the share of its domain that a change of support puts above `cutoff`."""
        shares, domains = np.zeros(len(self.parts.domains)), self.parts.domains
        for zone, members in self._by_zone(domains, self.parts.sheets):
            for domain, transform in self.zones[zone].transforms[0].items():
                shares[members & (domains == domain)] = np.mean(transform.by_support >= cutoff)
        return shares

    def bounds(self, centres: Floats, layout: Layout) -> Floats:
        """The first grade's 5th and 95th percentiles in whole blocks."""
        parts, masses = self._shapes.parts(centres, layout)
        masses *= self.densities[parts.domains, None].astype(np.float32)
        metal = np.empty_like(masses)
        for zone, members in self._by_zone(parts.domains, parts.sheets):
            places = self._placed(centres[parts.blocks[members]], parts.sheets[members], True)
            own = self.zones[zone].realise(places, parts.domains[members], 1)[0]
            means = own.mean(axis=1, keepdims=True)
            metal[members] = np.maximum(
                means + self.zones[zone].widening * (own - means), self._floor
            )
        totals = _summing(parts.blocks, len(centres))
        grades = totals @ (metal * masses) / (totals @ masses)
        lower, upper = ensemble_bounds(grades.T, tail=_TAIL)
        unseen = np.where(layout.bodies > 0, self._unseen, -np.inf).max(axis=1)
        return np.array([lower, np.maximum(upper, unseen)])

    def _by_domain(self, by_parcel: Floats) -> Floats:
        return np.bincount(self.parts.domains, by_parcel, len(self._groups)).astype(float)

    def _fit_zones(
        self, geology: Geology, volumes: Floats, rng: np.random.Generator
    ) -> dict[_Zone, ZoneGrades]:
        samples, parts = geology.samples, self.parts
        sheets = self.geometry.sheets.of_sample[geology.runs]
        support = max(_SUPPORT * self._grid.size[2], float(samples.lengths.sum()) / _MOST_SAMPLES)
        runs = even_runs(samples, [geology.labels, sheets], support)
        labels, sheets, merged = geology.labels[runs.firsts], sheets[runs.firsts], runs.merged()
        is_assayed = np.array([~np.isnan(variable.values) for variable in merged.variables])
        merged = replace(runs, source=with_gaps_filled(samples, geology.labels)).merged()
        spacing = float(np.median(hole_spacing(merged, 2)))
        weights = self._weights(merged, labels, sheets, volumes)

        def fit(task: tuple[tuple[_Zone, Flags], np.random.Generator]) -> ZoneGrades:
            (zone, own), own_rng = task
            is_target = self._in_zone(zone, parts.domains, parts.sheets)
            centres = self.centres[parts.blocks[is_target]]
            places = self._placed(centres, parts.sheets[is_target], True)
            targets = Targets(places, parts.domains[is_target], volumes[is_target])
            some = merged.subset(own)
            some = replace(some, coordinates=self._placed(some.coordinates, sheets[own], False))
            edges = self._edges
            if zone.is_sheet:
                thickness = np.mean(np.concatenate([sheet.thicknesses for sheet in self._sheets]))
                edges = np.diag([*self._grid.size[:2], min(thickness, self._grid.size[2])])
            known, commonest = is_assayed[:, own], int(np.bincount(labels[own]).argmax())
            return ZoneGrades(
                some,
                labels[own],
                weights[own],
                known,
                targets,
                edges,
                spacing,
                self._count,
                own_rng,
                None if zone.is_sheet else geology.variograms.get(commonest),
            )

        zones = list(self._by_zone(labels, sheets))
        fitted = parallel_map(fit, list(zip(zones, rng.spawn(len(zones)), strict=True)))
        return {zone: grades for (zone, _), grades in zip(zones, fitted, strict=True)}

    def _weights(
        self, samples: Samples, labels: Integers, sheets: Integers, parts: Floats
    ) -> Floats:
        """They are even over a bench. A sheet's intercepts share out its volume, in its plane."""
        volumes = self.ground.nearest_to(samples, sheets == NO_SHEET)
        for number, sheet in enumerate(self._sheets):
            own, is_part = np.flatnonzero(sheets == number), self.parts.sheets == number
            hits = sheet.framed(samples.coordinates[own])[:, :2]
            ground = sheet.framed(self.centres[self.parts.blocks[is_part]])[:, :2]
            volumes[own] = nearest_ground(hits, ground, parts[is_part])
        steps = along_holes(samples) // self._grid.size[2]
        in_bodies = np.where(sheets == NO_SHEET, labels, -1), np.where(sheets == NO_SHEET, steps, 0)
        pools = Runs.by(samples, sheets, *in_bodies)
        return pooled_weights(volumes, pools, labels, float(self.block_weights.min()))

    def _in_zone(self, zone: _Zone, domains: Integers, sheets: Integers) -> Flags:
        return (self._groups[domains] == zone.group) & ((sheets != NO_SHEET) == zone.is_sheet)

    def _by_zone(self, domains: Integers, sheets: Integers) -> Iterator[tuple[_Zone, Flags]]:
        for key in np.unique(2 * self._groups[domains] + (sheets != NO_SHEET)).tolist():
            zone = _Zone(key // 2, bool(key % 2))
            yield zone, self._in_zone(zone, domains, sheets)

    def _placed(self, points: Floats, sheets: Integers, are_blocks: bool) -> Floats:
        """Sheets are unfolded, so that grades follow them, and laid well apart."""
        places = points.copy()
        for number in np.unique(sheets[sheets != NO_SHEET]):
            own = sheets == number
            places[own] = self._sheets[number].unfolded(
                points[own], are_blocks * self._grid.size[2]
            )
            places[own, 0] += 3 * self._extent * number
        return places


def _to_four_digits(values: Floats) -> Floats:
    fractions, exponents = np.frexp(values)
    return np.ldexp(np.round(fractions * _SHARE_STEPS) / _SHARE_STEPS, exponents)


def _summing(blocks: Integers, count: int) -> csr_array:
    ones = np.ones(len(blocks), dtype=np.float32)
    return csr_array((ones, (blocks, np.arange(len(blocks)))), shape=(count, len(blocks)))
