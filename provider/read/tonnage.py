"""Sums a block model's file, with the cut-offs, units, densities and domains asked for."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...engine.errors import InputError
from ...engine.resources.parcels import usual_cutoff
from ...engine.resources.statement import NO_REALISATIONS, Commodity, Statement
from ...engine.resources.tonnage import Tally, default_cutoffs, tally_benches, tally_parcels
from ...engine.runtime import limits
from ...engine.runtime.arrays import Floats, Integers
from ...engine.samples import DENSITY_UNIT
from ...engine.tables.names import find_field, folded, listed
from ...engine.tables.typed_lists import typed_numbers, typed_pairs
from ...engine.tables.units import HEAVIEST, LIGHTEST, is_density, is_precious, unit_in_name
from ..framework.request import Request
from ..write.block_models import BlockModel, domain_names, stated_metres

_NO_DOMAIN = "No domain"
_NO_GRADES = {"lower": "a lower bound", "upper": "an upper bound", "share": "a domain's share"}


class TonnageReader:
    """`volume` is a block's, in cubic metres."""

    def __init__(self, request: Request) -> None:
        self._request, self._model = request, BlockModel.of(request, "INPUT")
        model = self._model
        if model.quantity != "grade":
            held = _NO_GRADES.get(model.quantity, f"a {model.quantity}")
            raise InputError(
                f"'{model.name}' holds {held}, not a grade. Give the block model itself, which "
                "also yields the range of the tonnes."
            )
        is_stated = bool(request.length_unit())
        if not (metres := (not is_stated and model.metres) or stated_metres(request, model.crs)):
            raise InputError(
                f"'{model.name}' has no CRS, so its blocks may be in metres or in feet, which "
                "differ 35 times in tonnes. Set LENGTH_UNIT, or give the holes a CRS."
            )
        self.volume = math.prod(model.grid.size) * metres**3
        self._variables, self._parcels = [model, *model.others()], model.parcels()
        self._zones = self._read_zones()
        self.by_domain = bool(self._zones or request.is_given("DOMAIN_FIELD"))
        self._named = model if self._parcels else self._zones

    def statement(self) -> Statement:
        request, model, parcels = self._request, self._model, self._parcels
        commodities = self._commodities()
        field = request.read("String", "FIELD")
        cut = find_field(model.name, [each.name for each in commodities], field) if field else 0
        cutoffs, headline = self._cutoffs(cut)
        weighed = next((n for n, each in enumerate(commodities) if each.is_density), None)
        density = (
            commodities[weighed].name if weighed else f"{request.read('Double', 'DENSITY'):g} t/m³"
        )
        request.note(f"The density is {density}.")
        typed, is_diluted = self._typed_densities(), request.read("Boolean", "DILUTED")
        usual = 1.0 if weighed else request.read("Double", "DENSITY")
        block_tonnes = self.volume * np.where(np.isnan(typed), usual, typed)
        if parcels:
            tonnes = block_tonnes[parcels.domains]
            if weighed:
                tonnes = tonnes * np.where(
                    np.isnan(typed)[parcels.domains], parcels.grades[weighed], 1
                )
            tally = tally_parcels(
                parcels, parcels.grades[cut], cutoffs, tonnes, len(typed), is_diluted
            )
        else:
            tally = self._tally_estimates(cut, cutoffs, block_tonnes, weighed, np.isnan(typed))
        if not (curves := tally.curves(self._labels())):
            raise InputError(f"'{model.name}' has no estimated blocks.")
        statement = Statement(
            commodities,
            cut,
            cutoffs,
            headline,
            curves,
            model.grid.size,
            density + ", or the one given for a domain" * (not np.isnan(typed).all()),
            len(parcels.shares) if parcels else 0,
            model.checks,
            is_diluted=is_diluted or not parcels,
        )
        return statement if parcels else replace(statement, cautions=[self._caution()])

    def _caution(self) -> str:
        if self._model.format == 1:
            return f"{NO_REALISATIONS}It is of an older format: composite, and build it again."
        return f"{NO_REALISATIONS}Grade model makes them under its recommended protocol."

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
            return [_NO_DOMAIN, *domain_names(named.domains)]
        place = find_field(named.name, named.domain_fields, field)
        return [_NO_DOMAIN, *(classes[place] for classes in named.domains)]

    def _commodities(self) -> list[Commodity]:
        request, first = self._request, self._model.field
        given = request.choice("GRADE_UNIT").replace("auto", "")
        found: list[Commodity] = []
        for name in (each.field for each in self._variables):
            if found and is_density(name):
                found.append(Commodity(name, DENSITY_UNIT))
                continue
            # Gold beside copper is hardly in its unit.
            shared = given if is_precious(name) == is_precious(first) else ""
            if unit := (unit_in_name(name) or shared) if found else (given or unit_in_name(name)):
                request.note(f"{name} is taken to be in {unit}.")
            else:
                remedy = "Add one to its name." if given else "Set GRADE_UNIT."
                request.warn(f"'{name}' names no unit, so metal is tonnes times grade. {remedy}")
            found.append(Commodity(name, unit or ""))
        return found

    def _cutoffs(self, cut: int) -> tuple[Floats, int]:
        """Also the one that the report opens with."""
        given = self._request.raw("CUTOFFS") if self._request.is_given("CUTOFFS") else ""
        text = "; ".join(map(str, given)) if isinstance(given, list) else str(given)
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

    def _typed_densities(self) -> Floats:
        """Of blocks with no domain, and then of each domain, or NaN. The last typed counts."""
        request, domains = self._request, self._named.domains if self._named else []
        densities = np.full(max(len(domains), 1) + 1, np.nan)
        typed = typed_pairs(request.read("String", "DOMAIN_DENSITIES"), "DOMAIN_DENSITIES")
        for name, density in typed.items():
            members = [folded(name) in map(folded, (*c, *domain_names([c]))) for c in domains]
            if not any(members):
                known = listed(sorted({label for classes in domains for label in classes}))
                raise InputError(
                    f"'{name}' is no class of the model's domains. They have: {known or 'none'}."
                )
            if not LIGHTEST <= density <= HEAVIEST:
                raise InputError(f"No rock weighs {density:g} t/m³ ('{name}'). Check the unit.")
            densities[1:][members] = density
            request.note(f"In {name}, it is {density:g} t/m³.")
        return densities

    def _tally_estimates(
        self,
        cut: int,
        cutoffs: Floats,
        block_tonnes: Floats,
        weighed: int | None,
        is_open: np.ndarray,
    ) -> Tally:
        def benches() -> Iterator[tuple[Floats, Integers, Floats | None]]:
            zones = self._zones.benches() if self._zones else itertools.repeat(None)
            for *grades, codes in zip(*(v.benches() for v in self._variables), zones, strict=False):
                domains = np.nan_to_num(
                    np.zeros_like(grades[0]) if codes is None else codes
                ).astype(int)
                densities = np.where(is_open[domains], grades[weighed], 1) if weighed else None
                yield np.array(grades), domains, densities

        return tally_benches(benches(), cut, cutoffs, block_tonnes, len(self._variables))
