"""Reads the units of a block model's grades, and what its blocks weigh."""

import math
from collections.abc import Sequence

import numpy as np

from ....engine.errors import InputError
from ....engine.resources.statement import Commodity, density_among
from ....engine.resources.tonnage import Weighing
from ....engine.samples import DENSITY_UNIT
from ....engine.tables.names import find_field
from ....engine.tables.typed_lists import domains_named, typed_pairs
from ....engine.tables.units import HEAVIEST, LIGHTEST, is_density, is_precious, unit_in_name
from ...framework.request import Request
from .block_model import BlockModel, stated_metres


def model_metres(request: Request, model: BlockModel) -> float | None:
    return (not request.length_unit() and model.metres) or stated_metres(request, model.crs)


def commodities_of(variables: Sequence[BlockModel], given: str = "") -> list[Commodity]:
    """`given` is the first grade's unit, which those with none of their own share."""
    first, *others = variables
    found = [Commodity(first.field, given or first.unit or unit_in_name(first.field) or "")]
    for each in others:
        # Gold beside copper is hardly in its unit.
        shared = given if is_precious(each.field) == is_precious(first.field) else ""
        named = DENSITY_UNIT if is_density(each.field) else unit_in_name(each.field)
        found.append(Commodity(each.field, each.unit or named or shared))
    return found


def read_weighing(
    request: Request,
    model: BlockModel,
    commodities: Sequence[Commodity],
    domains: Sequence[Sequence[str]],
) -> tuple[Weighing, str]:
    """Also the density in words. Domain 0 is none. The volume is NaN if its unit isn't known."""
    weighed, usual = density_among(commodities), request.read("Double", "DENSITY")
    words = commodities[weighed].name if weighed else f"{usual:g} t/m³"
    request.note(f"The density is {words}.")
    densities = np.full(max(len(domains), 1) + 1, np.nan)
    typed = typed_pairs(request.read("String", "DOMAIN_DENSITIES"), "DOMAIN_DENSITIES")
    for name, density in typed.items():
        members = domains_named(name, domains)
        if not LIGHTEST <= density <= HEAVIEST:
            raise InputError(f"No rock weighs {density:g} t/m³ ('{name}'). Check the unit.")
        densities[1:][members] = density
        request.note(f"In {name}, it is {density:g} t/m³.")
    volume = math.prod(model.grid.size) * (model_metres(request, model) or np.nan) ** 3
    words += ", or the one given for a domain" * bool(typed)
    return Weighing(volume, densities, weighed, usual), words


def cut_variable(request: Request, model: BlockModel, commodities: Sequence[Commodity]) -> int:
    field = request.read("String", "FIELD")
    return find_field(model.name, [each.name for each in commodities], field) if field else 0
