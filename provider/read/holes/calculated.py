"""A block model's new attribute, worked out for its blocks and for its realisations."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ....engine.errors import InputError
from ....engine.resources.statement import PER_TONNE, Commodity
from ....engine.resources.stored import DOMAIN, GRADE, Page, StoredBlocks
from ....engine.runtime.arrays import Floats
from ....engine.samples import DENSITY_UNIT
from ....engine.tables.analytes import element_of, equivalent_of
from ....engine.tables.names import folded, listed
from ....engine.tables.units import HEAVIEST, LIGHTEST, is_density, unit_in_name
from ...framework.job import Job
from ...framework.request import Request
from ...write.holes.block_models import block_layout
from .block_model import BlockModel
from .expression import Expression
from .weighing import commodities_of


def with_attribute(request: Request, job: Job, model: BlockModel) -> StoredBlocks:
    stored, name = model.stored(), request.read("String", "NAME").strip()
    grades = stored.of_kind(GRADE)
    names = [*(page.name for page in grades), *stored.fields, "x", "y", "z"]
    if not name or folded(name) in map(folded, names):
        raise InputError(f"'{name}' is no new name. '{model.name}' has: {listed(names)}.")
    expression = Expression(request.read("String", "EXPRESSION"), model.name, names)
    if expression.used & set(stored.fields) and not stored.of_kind(DOMAIN):
        raise InputError(
            f"'{model.name}' doesn't hold its domains. Build it again, as recommended."
        )
    unit = request.choice("UNIT").replace("auto", "") or _unit_of(name, model)
    request.note(f"The unit of {name} is taken to be: {unit or 'unknown'}.")

    def worked_out(
        blocks: np.ndarray, grade: Callable[[int], Floats], domains: Callable[[], np.ndarray]
    ) -> Floats:
        attributes = {p.name: grade(n) for n, p in enumerate(grades) if p.name in expression.used}
        if expression.used & set("xyz") - set(attributes):
            attributes = (
                dict(zip("xyz", stored.grid.numbered_centres(blocks).T, strict=True)) | attributes
            )
        for place, field in enumerate(stored.fields):
            if field in expression.used:
                labels = np.array(["", *(classes[place] for classes in stored.domains)])
                attributes[field] = labels[domains().astype(int)]
        return _checked(expression.of(attributes), name, unit)

    values, size = job.grid_file(block_layout(stored.grid)), int(np.prod(stored.grid.shape[1:]))
    for number, bench in enumerate(model.benches()):
        known, window = ~np.isnan(bench), (slice(number, number + 1),)
        if known.any():
            bench[known] = worked_out(
                number * size + np.flatnonzero(known),
                lambda n: grades[n].values[window][0][known],  # noqa: B023
                lambda: stored.of_kind(DOMAIN)[0].values[window][0][known],  # noqa: B023
            )
        values[window] = bench[None]
    others = [page for page in stored.pages if page.kind != GRADE]
    stored = replace(stored, pages=[*grades, Page(GRADE, name, values, unit), *others])
    if not (parcels := stored.parcels):
        return stored
    added = worked_out(
        parcels.blocks, lambda n: parcels.grades[n].astype(float), lambda: parcels.domains
    )
    added = np.broadcast_to(added.astype(np.float32), parcels.shares.shape)
    return replace(
        stored, parcels=replace(parcels, grades=np.vstack([parcels.grades, added[None]]))
    )


def _unit_of(name: str, model: BlockModel) -> str:
    """An equivalent grade is in its own metal's unit."""
    if is_density(name):
        return DENSITY_UNIT
    if folded(name).startswith(("nsr", "value")):
        return PER_TONNE
    grades: list[Commodity] = commodities_of([model, *model.pages(GRADE)])
    alike = (each.unit for each in grades if element_of(each.name) == (equivalent_of(name) or None))
    return unit_in_name(name) or next(alike, "")


def _checked(values: Floats, name: str, unit: str) -> Floats:
    if not (np.abs(values) < np.finfo(np.float32).max).all():
        raise InputError(
            f"In some blocks {name} has no value, as when zero is divided by or has its logarithm "
            "taken. Give those blocks one with if()."
        )
    if unit == DENSITY_UNIT and not LIGHTEST <= values.min() <= values.max() <= HEAVIEST:
        raise InputError(
            f"{name} runs from {values.min():.3g} to {values.max():.3g}, which is no rock's "
            "density in t/m³. Hold it with clamp(), or check the unit."
        )
    return values
