"""Reads what a grade-tonnage table needs besides the grades: cut-offs, densities and domains."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ..engine import limits
from ..engine.arrays import Floats, Integers
from ..engine.errors import InputError
from ..engine.inputs.names import find_field, folded, listed
from ..engine.inputs.typed_lists import typed_numbers, typed_pairs
from ..engine.resources.tonnage import (
    GRADE_UNITS,
    Curve,
    default_cutoffs,
    grade_tonnage,
    unit_in_name,
)
from .block_models import BlockModel, domain_names
from .crs import metres_per_unit
from .request import Request

LIGHTEST, HEAVIEST = 0.5, 10.0  # t/m³
_NO_DOMAIN = "No domain"


def read_cutoffs(request: Request, model: BlockModel) -> Floats:
    if not request.is_given("CUTOFFS"):
        return default_cutoffs(model.sample())
    given = request.raw("CUTOFFS")
    text = "; ".join(map(str, given)) if isinstance(given, list) else str(given)
    cutoffs = np.unique(typed_numbers(text, "CUTOFFS"))
    limits.refuse_above(limits.MAX_CUTOFFS, len(cutoffs), "cut-offs", "Use fewer.")
    return cutoffs if len(cutoffs) else default_cutoffs(model.sample())


def read_metal_unit(request: Request, model: BlockModel) -> tuple[float, str]:
    """What to multiply tonnes times grade by, and the unit that gives."""
    given = request.choice("GRADE_UNIT")
    if unit := unit_in_name(model.field) if given == "auto" else given:
        request.note(f"{model.field} is taken to be in {unit}.")
        return GRADE_UNITS[unit]
    request.warn(f"'{model.field}' names no unit, so metal is tonnes times grade. Set GRADE_UNIT.")
    return 1.0, "t × grade"


def read_curves(request: Request, model: BlockModel, cutoffs: Floats) -> tuple[list[Curve], float]:
    """Also a block's volume, in cubic metres."""
    stated = {"metres": 1.0, "feet": 0.3048}.get(request.choice("LENGTH_UNIT"))
    if not (metres := stated or metres_per_unit(model.crs)):
        request.warn(
            f"'{model.name}' has no CRS, and is taken to be in metres. If not, set LENGTH_UNIT."
        )
    volume = math.prod(model.grid.size) * (metres or 1) ** 3
    zones = BlockModel.of(request, "DOMAINS") if request.is_given("DOMAINS") else None
    if zones:
        model.require_same_blocks(zones)
        if zones.quantity != "domain":
            raise InputError(f"'{zones.name}' holds no domains. Use the DOMAINS of Grade model.")
    domains = zones.domains if zones else []
    labels = [_NO_DOMAIN, *domain_names(domains)]
    if zones and (field := request.read("String", "DOMAIN_FIELD")):
        place = find_field(zones.name, zones.domain_fields, field)
        labels[1:] = [classes[place] for classes in domains]
    names, groups = np.unique(labels, return_inverse=True)

    def benches() -> Iterator[tuple[Floats, Integers]]:
        for grades, codes in zip(
            model.benches(), zones.benches() if zones else itertools.repeat(None)
        ):
            known = ~np.isnan(grades)
            found = np.zeros(known.sum()) if codes is None else np.nan_to_num(codes[known])
            yield grades[known], found.astype(int)

    tonnes = volume * _densities(request, domains)
    curves = grade_tonnage(benches(), cutoffs, tonnes, names.tolist() if zones else (), groups)
    if not curves:
        raise InputError(f"'{model.name}' has no estimated blocks.")
    return curves, volume


def _densities(request: Request, domains: list[list[str]]) -> Floats:
    """Of blocks with no domain, and then of each domain. The last that is typed for it counts."""
    densities = np.full(len(domains) + 1, request.read("Double", "DENSITY"))
    request.note(f"The density is {densities[0]:g} t/m³.")
    for name, density in typed_pairs(
        request.read("String", "DOMAIN_DENSITIES"), "DOMAIN_DENSITIES"
    ).items():
        members = [folded(name) in map(folded, (*c, *domain_names([c]))) for c in domains]
        if not any(members):
            known = listed(sorted({label for classes in domains for label in classes}))
            raise InputError(
                f"'{name}' is no class of the DOMAINS model. It has: {known or 'none'}."
            )
        if not LIGHTEST <= density <= HEAVIEST:
            raise InputError(f"No rock weighs {density:g} t/m³ ('{name}'). Check the unit.")
        densities[1:][members] = density
        request.note(f"In {name}, it is {density:g} t/m³.")
    return densities
