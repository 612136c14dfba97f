"""Sums a block model's file, with the cut-offs, units, densities and domains asked for."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....engine.errors import InputError
from ....engine.grades.estimation import METHODS
from ....engine.resources.parcels import Parcels, usual_cutoff
from ....engine.resources.statement import CHECK_ESTIMATE, NO_REALISATIONS, Commodity, Statement
from ....engine.resources.stored import CLASS, GRADE, domain_titles
from ....engine.resources.tonnage import Tally, default_cutoffs
from ....engine.runtime import limits
from ....engine.runtime.arrays import Floats
from ....engine.tables.names import find_field
from ....engine.tables.typed_lists import typed_numbers
from ...framework.request import Request
from .block_model import BlockModel
from .mining_limits import MiningLimits
from .weighing import commodities_of, cut_variable, model_metres, read_weighing

_NO_DOMAIN = "No domain"
_FEWEST_SAMPLED = 300


class TonnageReader:
    """`volume` is a block's, in cubic metres."""

    def __init__(self, request: Request) -> None:
        self._request, self._model = request, BlockModel.of(request, "INPUT")
        model = self._model
        model.require_grades()
        if not model_metres(request, model):
            raise InputError(
                f"'{model.name}' has no CRS, so its blocks may be in metres or in feet, which "
                "differ 35 times in tonnes. Set LENGTH_UNIT, or give the holes a CRS."
            )
        self._variables, self._parcels = [model, *model.pages(GRADE)], model.parcels()
        self._zones = self._read_zones()
        self.by_domain = bool(self._zones or request.is_given("DOMAIN_FIELD"))
        self._named = model if self._parcels else self._zones

    def statement(self) -> Statement:
        request, model, parcels = self._request, self._model, self._parcels
        commodities = self._commodities()
        cut = cut_variable(request, model, commodities)
        cutoffs, headline = self._cutoffs(cut)
        domains = self._named.domains if self._named else []
        weighing, density = read_weighing(request, model, commodities, domains)
        self.volume, is_diluted = weighing.volume, request.read("Boolean", "DILUTED")
        tally, mined = (
            Tally(cutoffs, weighing, cut, is_diluted and bool(parcels)),
            MiningLimits(request, model),
        )
        cautions = self._cautions(parcels and mined.within(parcels))
        for part in [parcels] if parcels else self._benches():
            if len(part.blocks):
                tally.add(mined.within(part))
        if not (curves := tally.curves(labels := self._labels())):
            raise InputError(
                f"'{model.name}' has no estimated blocks {' and '.join(mined.words)}".strip() + "."
            )
        by_class = tally.curves_by_class(labels)
        if not by_class and request.read("Boolean", "BY_CLASS"):
            raise InputError(f"'{model.name}' has no classes. Build it again with Grade model.")
        count = len(parcels.shares) if parcels else 0
        return Statement(
            commodities,
            cut,
            cutoffs,
            headline,
            curves,
            model.grid.size,
            density,
            count * (count > 1),
            model.checks,
            cautions,
            is_diluted or not parcels,
            by_class=by_class,
            class_rules=model.class_rules,
            limits=mined.words,
        )

    def _cautions(self, parcels: Parcels | None) -> list[str]:
        if self._model.format == 1:
            return [f"{NO_REALISATIONS}It is of an older format: composite, and build it again."]
        if not parcels:
            return [f"{NO_REALISATIONS}Grade model makes them under its recommended protocol."]
        if len(parcels.shares) == 1:
            method = METHODS.get(self._model.method, "another method").lower()
            return [NO_REALISATIONS + CHECK_ESTIMATE.format(method)]
        if np.count_nonzero(parcels.weights) < _FEWEST_SAMPLED and parcels.weights.max() > 1.5:
            return [
                "The limits hold few of the blocks whose realisations are kept, so the figures are "
                "rough. Build a model with an extent just round the limits."
            ]
        return []

    def _read_zones(self) -> BlockModel | None:
        if not self._request.is_given("DOMAINS"):
            return None
        zones, model = BlockModel.of(self._request, "DOMAINS"), self._model
        model.require_same_blocks(zones)
        if zones.quantity != "domain":
            raise InputError(f"'{zones.name}' holds no domains. Use the DOMAINS of Grade model.")
        if self._parcels and zones.domains != model.domains:
            # Those of another run can only label whole blocks.
            codes = np.concatenate(
                [np.nan_to_num(b).ravel().astype(np.int16) for b in zones.benches()]
            )
            self._parcels = replace(self._parcels, domains=codes[self._parcels.blocks].astype(int))
            model.domains, model.domain_fields = zones.domains, zones.domain_fields
        return zones

    def _labels(self) -> list[str]:
        """Of blocks with no domain, and then of each domain. There are none without domains."""
        named, field = self._named, self._request.read("String", "DOMAIN_FIELD")
        if not named or not named.domains:
            return []
        if not field:
            return [_NO_DOMAIN, *domain_titles(named.domains)]
        place = find_field(named.name, named.domain_fields, field)
        return [_NO_DOMAIN, *(classes[place] for classes in named.domains)]

    def _commodities(self) -> list[Commodity]:
        request = self._request
        given = request.choice("GRADE_UNIT").replace("auto", "")
        found = commodities_of(self._variables, given)
        for each in found:
            if not each.unit:
                remedy = "Add one to its name." if given else "Set GRADE_UNIT."
                request.warn(
                    f"'{each.name}' names no unit, so metal is tonnes times grade. {remedy}"
                )
            elif not each.is_density:
                request.note(f"{each.name} is taken to be in {each.unit}.")
        return found

    def _cutoffs(self, cut: int) -> tuple[Floats, int]:
        """Also the one that the report opens with."""
        text = self._request.listed("CUTOFFS")
        if len(cutoffs := np.unique(typed_numbers(text, "CUTOFFS")) if text else np.empty(0)):
            limits.refuse_above(limits.MAX_CUTOFFS, len(cutoffs), "cut-offs", "Use fewer.")
            return cutoffs, int(np.argmax(cutoffs > 0))
        if self._parcels:
            grades = self._parcels.grades[cut, 0][self._parcels.shares[0] > 0.01]
            usual = self._parcels.usual_cutoff(cut)
            cutoffs = default_cutoffs(grades, 3 * usual)
        else:
            grades = self._variables[cut].sample()
            cutoffs, usual = default_cutoffs(grades), usual_cutoff(grades, np.ones(len(grades)))
        return cutoffs, int(np.abs(cutoffs - usual).argmin())

    def _benches(self) -> Iterator[Parcels]:
        classes, size = self._model.pages(CLASS), math.prod(self._model.grid.shape[1:])
        for number, grades in enumerate(zip(*(v.benches() for v in self._variables), strict=True)):
            yield Parcels.of_estimates(
                number * size,
                np.array(grades),
                self._zones.bench(number) if self._zones else None,
                classes[0].bench(number) if classes else None,
            )
