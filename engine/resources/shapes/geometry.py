"""Where each domain lies: sheets laid over bodies, chosen between on held-out holes."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from ...drillholes.intercepts import Intercepts
from ...drillholes.runs import touches_next
from ...drillholes.spacing import hole_spacing
from ...runtime.arrays import Flags, Floats
from ...samples import Samples
from ..nearest import Ground
from ..solids.filling import Solids
from .bodies import Bodies, BodyTuning, DomainVariogram, Locate, without_traces
from .domains import UNLOGGED, Domains
from .given import GivenBodies
from .sheets import FieldClass, Layout, Sheets

POINT = np.zeros((3, 3))
_UNTUNED = BodyTuning((), 0.0, (0.0, 1.0))
_MOST_SHEET_CLASSES = 3
_LEAST_ENRICHMENT = 1.5
# A fold leaves few holes to trace a thin sheet by, so the fewer, the more bodies must win by.
# Bodies can follow a thick one, and many sheets can be strung through anything: those must win.
_MARGIN_IN_HOLES, _CLEARLY, _FEW_SHEETS = 3, 0.85, 8
_THIN = 0.4  # of the spacing
_BORROWED_BLOCKS, _BALANCING_STEPS, _MOST_LEEWAY = 3, 30, 0.14


@dataclass(frozen=True)
class GeometryTuning:
    sheeted: tuple[FieldClass, ...]
    variograms: list[DomainVariogram]
    bodies: BodyTuning
    solids: Solids | None = None


class Logs:
    """The logged ones of some samples in hole order."""

    def __init__(self, samples: Samples, domains: Domains, locate: Locate, seed: int) -> None:
        self.all, self.domains, self.locate, self.seed = samples, domains, locate, seed
        self.labels = domains.logged_combinations(samples.domains)
        self.is_logged = self.labels != UNLOGGED
        if not self.is_logged.any():  # as when each field is logged in other holes
            self.labels, self.is_logged = domains.filled_combinations(samples), ~self.is_logged

    def tune(
        self, folds: list[Flags], solids: Solids | None = None
    ) -> tuple[GeometryTuning, list[Floats]]:
        """Also each fold's shares, from a geometry that never saw it, or else from the solids."""
        if solids:
            given = GeometryTuning((), [], _UNTUNED, solids)
            everywhere = Geometry(self, given).shares(self.all.coordinates)
            return given, [everywhere[fold] for fold in folds]
        everything = np.ones(len(self.all), dtype=bool)
        tuning, shares = self._tune_bodies(folds, [self.sheets(~fold, ()) for fold in folds], ())
        sheeted = tuple(
            each
            for each in self._thin_and_rich()
            if (count := len(self.sheets(everything, [each]).sheets))
            and self._is_sheeted(each, count, folds, shares)
        )
        if sheeted:
            by_fold = [self.sheets(~fold, sheeted) for fold in folds]
            return self._tune_bodies(folds, by_fold, sheeted)
        return tuning, shares

    def in_class(self, field: int, number: int) -> Flags:
        return self.is_logged & (self.domains.combinations[self.labels, field] == number)

    def sheets(self, members: Flags, sheeted: Sequence[FieldClass]) -> Sheets:
        combinations = self.domains.combinations
        return Sheets(self.all, self.labels, combinations, members & self.is_logged, sheeted)

    def bodies(self, members: Flags, variograms: list[DomainVariogram], is_final: bool) -> Bodies:
        some, combinations = self.all.subset(members), self.domains.combinations
        return Bodies(
            some, self.labels[members], combinations, variograms, self.locate, self.seed, is_final
        )

    def _tune_bodies(
        self, folds: list[Flags], by_fold: list[Sheets], sheeted: tuple[FieldClass, ...]
    ) -> tuple[GeometryTuning, list[Floats]]:
        outside = self.sheets(np.ones(len(self.all), dtype=bool), sheeted).outside
        labels, fields = self.labels[outside], self.domains.combinations.T
        tuning = GeometryTuning(sheeted, [], _UNTUNED)
        places = [self.all.coordinates[fold] for fold in folds]
        if np.ptp(labels) == 0:
            only = np.eye(len(self.domains.combinations))[labels[:1]]
            shares = [only.repeat(len(some), axis=0) for some in places]
        else:
            some = self.all.subset(outside)
            variograms = [DomainVariogram.of(some, classes[labels]) for classes in fields]
            members = [each.outside if each.outside.any() else outside for each in by_fold]
            trained = [self.bodies(each, variograms, False) for each in members]
            evidence = [bodies.evidence(at) for bodies, at in zip(trained, places, strict=True)]
            scored = np.concatenate([np.flatnonzero(fold) for fold in folds])
            joined = [np.concatenate(part)[outside[scored]] for part in zip(*evidence, strict=True)]
            scored = scored[outside[scored]]
            whole = self.bodies(outside, variograms, False)
            found = whole.tuned_on(joined, self.labels[scored], self.all.lengths[scored])
            tuning = GeometryTuning(sheeted, variograms, found)
            shares = [
                without_traces(bodies.blended(own, found, [0] * len(fields)))
                for bodies, own in zip(trained, evidence, strict=True)
            ]
        return tuning, [
            sheets.over(Layout(own, own[:, 0], sheets.near(at, POINT)))
            for sheets, own, at in zip(by_fold, shares, places, strict=True)
        ]

    def _thin_and_rich(self) -> list[FieldClass]:
        """The classes with most metal, of those that are richer than the rock at their contacts."""
        samples, found = self.all, {}
        above, touches = samples.values - samples.floor, touches_next(samples)
        # With no grade the values are rarities, and a vein may be no rarer than its selvage.
        least = _LEAST_ENRICHMENT if samples.name else 0.5
        for field, names in enumerate(self.domains.names):
            for number in range(len(names)):
                is_own = self.in_class(field, number)
                contacts = np.flatnonzero(touches & np.diff(is_own))
                walls = above[contacts + is_own[contacts]]
                metal, length = (
                    above[is_own] @ samples.lengths[is_own],
                    samples.lengths[is_own].sum(),
                )
                if len(walls) and metal > least * walls.mean() * length:
                    found[field, number] = metal
        return sorted(found, key=lambda each: -found[each])[:_MOST_SHEET_CLASSES]

    def _is_sheeted(
        self, each: FieldClass, count: int, folds: list[Flags], shares: list[Floats]
    ) -> bool:
        misfits, is_own = np.zeros(2), self.in_class(*each)
        for fold, by_bodies in zip(folds, shares, strict=True):
            as_bodies = by_bodies @ (self.domains.combinations[:, each[0]] == each[1])
            as_sheets, sheets = np.zeros(fold.sum()), self.sheets(~fold, [each])
            for near, filled in sheets.near(self.all.coordinates[fold], POINT):
                as_sheets[near.members] += filled
            errors = np.array([as_bodies, np.minimum(as_sheets, 1)]) - is_own[fold]
            misfits += bool(sheets.sheets) * errors**2 @ (self.all.lengths * self.is_logged)[fold]
        lengths = Intercepts.of(self.all, is_own).lengths
        is_thin = lengths @ lengths / lengths.sum() < _THIN * np.median(hole_spacing(self.all, 2))
        if is_thin and count <= _FEW_SHEETS:
            margin = 1 + _MARGIN_IN_HOLES / len(np.unique(self.all.holes[is_own]))
            return bool(misfits[1] <= margin * misfits[0])
        return bool(misfits[1] < _CLEARLY * min(misfits[0], lengths.sum()))


class Geometry:
    def __init__(self, logs: Logs, tuning: GeometryTuning) -> None:
        self.logs, self.tuning = logs, tuning
        self.sheets = logs.sheets(np.ones(len(logs.all), dtype=bool), tuning.sheeted)
        self.bodies: Bodies | GivenBodies = (
            GivenBodies(tuning.solids, logs.all, logs.domains)
            if tuning.solids
            else logs.bodies(self.sheets.outside, tuning.variograms, True)
        )
        self._odds = np.ones(len(logs.domains.combinations))

    def layout(self, centres: Floats, edges: Floats = POINT) -> Layout:
        """Of blocks whose three edges are the rows of `edges`."""
        shares, doubt = self.bodies.shares(centres, self.tuning.bodies, edges)
        shares = shares if self.bodies.is_certain else without_traces(shares * self._odds)
        return Layout(shares, doubt, self.sheets.near(centres, edges))

    def shares(self, centres: Floats, edges: Floats = POINT) -> Floats:
        return self.sheets.over(self.layout(centres, edges))

    def balanced(self, ground: Ground) -> Geometry:
        """With each body as large, over these blocks, as the ground nearest to its samples.

        That volume is right on average for any shape, where smoothing shrinks or swells bodies.
        """
        balanced = copy(self)
        if self.bodies.is_certain:
            return balanced
        (centres, weights, edges), used = ground, self.sheets.outside
        nearest = ground.nearest_to(self.logs.all, used)
        wanted = np.bincount(self.logs.labels[used], nearest[used], len(self._odds))
        shares, odds = self.bodies.shares(centres, self.tuning.bodies, edges)[0], self._odds.copy()
        is_mixed = shares.max(axis=1) < 0.999
        settled = weights[~is_mixed] @ without_traces(shares[~is_mixed])
        # Infill round rich holes swells the nearest volume a little, so bodies that held-out holes
        # bore out keep some of their own.
        close, wide = np.quantile(hole_spacing(self.logs.all, 2), [0.2, 0.8])
        unevenness = np.clip(2 * (1 - close / (wide or 1)) - 0.4, 0, 1)
        leeway = _MOST_LEEWAY * unevenness * self.tuning.bodies.kappa**2
        own = settled + weights[is_mixed] @ without_traces(shares[is_mixed])
        slack = leeway * np.minimum(wanted, wanted.sum() - wanted)
        wanted = np.clip(own, wanted - slack, wanted + slack)
        borrowed = _BORROWED_BLOCKS * weights.min()
        # Dropping traces makes a faint body's volume jump, so a step halves once it overshoots.
        steps, last = np.ones(len(odds)), np.zeros(len(odds))
        for _ in range(_BALANCING_STEPS):
            found = settled + weights[is_mixed] @ without_traces(shares[is_mixed] * odds)
            gaps = np.log((wanted + borrowed) / (found + borrowed))
            steps, last = np.where(gaps * last < 0, steps / 2, np.minimum(1.2 * steps, 1)), gaps
            odds = np.clip(odds * np.exp(steps * gaps), 0.02, 50)
        balanced._odds = odds
        return balanced
