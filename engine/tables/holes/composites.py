"""Reads composites for a grade model."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...covariate import Covariate
from ...errors import InputError
from ...runtime import limits
from ...runtime.arrays import Flags, Floats
from ...samples import DENSITY_UNIT, Samples, Variable
from ..assay_table import as_assays
from ..column import Column
from ..labels import domain_classes, grouped, groups_of
from ..locations import Locations, Reading, read_locations
from ..names import bare, listed
from ..numbers import parse_numbers
from ..surveys import read_assays, read_variable
from ..table import CellTable, Source
from ..typed_lists import typed_names
from ..units import HEAVIEST, LIGHTEST, is_density
from . import drill_columns as roles
from .hole_ids import HoleIds


def read_composites(
    source: Source,
    field: str,
    domain_fields: Sequence[str] = (),
    other_fields: Sequence[str] = (),
    hole_field: str = "",
    reading: Reading | None = None,
    groups: Mapping[str, str] | None = None,
) -> tuple[Samples, list[str]]:
    """The composites of a grade, with any further grades or density, and the holes' names.

    With no `field`, they are all the composites, with values of zero. `groups` put logged codes
    together, as `read_code_groups` gives them.

    >>> table = {"hole": ["A", "b ", "B"], "x": [0, 9, 9], "y": [5, 5, 5], "z": [3, 3, 1]}
    >>> samples, holes = read_composites(table | {"Cu": [1, 2, 3]}, "Cu")
    >>> samples.holes.tolist(), holes
    ([0, 1, 1], ['A', 'b'])
    """
    reading = reading or Reading()
    table = as_assays(CellTable.of(source), reading)
    names, hole = table.names, hole_field or table.field_for(roles.HOLE)
    domain_fields = list(dict.fromkeys(typed_names(domain_fields, names)))
    limits.refuse_above(limits.MAX_DOMAIN_FIELDS, len(domain_fields), "domain fields", "Use fewer.")
    by_index = {table.field_index(name): name for name in typed_names(other_fields, names)}
    grade = [field] * bool(field)
    further = [name for index, name in by_index.items() if index != table.field_index(field)]
    limits.refuse_above(limits.MAX_OTHER_FIELDS, len(further), "further fields", "Use fewer.")
    fields = [*grade, *further, hole, *domain_fields]
    if len(used := set(map(table.field_index, fields))) < len(fields):
        raise InputError(f"The grade, hole and domain fields must all differ: {listed(fields)}.")
    spare = [name for index, name in enumerate(names) if index not in used]
    measures = [next(filter(role.fits, spare), "") for role in (roles.FROM, roles.TO, roles.LENGTH)]
    measures = measures[2:] if measures[2] else measures[:2] if all(measures[:2]) else []
    unassayed = [name for name in spare if bare(name) == "unassayed"][:1]
    located = read_locations(table, fields + measures + unassayed, reading, with_elevation=True)
    known = np.ones(len(located.records), dtype=bool)
    variable, known = read_assays(located, reading) if field else (Variable("", 0.0 * known), known)
    others = [_other(located, reading, n + 1, known) for n in range(len(further))]
    ids, *rest = (
        c.subset(located.records[known].tolist())
        for c in located.columns[len(others) + len(grade) :]
    )
    hole_ids = HoleIds(ids)
    holes = hole_ids.of(ids)
    if (holes < 0).any():
        raise ids.refusal(int(holes.argmin()), "names no hole. Fill it in.")
    reading.log.note(f"They are from {len(hole_ids.names):,} holes, named in '{ids.name}'.")
    if not domain_fields and (likely := list(filter(roles.is_geological, names))):
        reading.log.note(f"No domain field is used. These may be worth trying: {listed(likely)}.")
    domains = [
        _domain(grouped(column, groups or {}, reading.log), holes)
        for column in rest[: len(domain_fields)]
    ]
    samples = Samples(
        variable.name,
        located.coordinates[known],
        variable.values,
        reading.projection.unit,
        holes=holes,
        lengths=_lengths(rest[len(domain_fields) :][: len(measures)], len(holes)),
        unassayed=np.nan_to_num(parse_numbers(rest[-1])) if unassayed else np.empty(0),
        domains=np.array([codes for _, codes in domains]).reshape(-1, len(holes)).T,
        fields=tuple(covariate for covariate, _ in domains),
    )
    return samples.with_variables([variable, *others]), hole_ids.names


def read_code_groups(source: Source) -> dict[str, str]:
    """From a table with a column of logged codes, and one of their groups: by default, the last."""
    table = CellTable.of(source)
    if len(table.names) < 2:
        raise InputError(f"'{table.name}' needs a column of codes, and one of their groups.")
    named = (n for n in table.names[::-1] if re.search("gr(ou|u)p|domain|dominio", bare(n)))
    group = next(named, table.names[-1])
    rest = [name for name in table.names if name != group]
    code = next((name for name in rest if re.search("c[oó]d", bare(name))), rest[0])
    return groups_of(*table.read_columns([code, group]))


def _other(located: Locations, reading: Reading, number: int, known: Flags) -> Variable:
    """A further grade or a density, at the composites that have the first grade."""
    everywhere, first = read_variable(located, reading, number), located.columns[0].name
    variable = everywhere.subset(known)
    has_value = ~np.isnan(variable.values)
    if not has_value.any():
        raise InputError(
            f"In '{located.columns[0].table}', no row has both '{first}' and '{variable.name}'."
        )
    if unused := np.sum(~np.isnan(everywhere.values)) - has_value.sum():
        reading.log.note(f"{unused:,} rows have {variable.name} and no {first}, and are left out.")
    if not has_value.all():
        reading.log.note(
            f"Where {variable.name} is missing, it is estimated from {first} and nearby."
        )
    if not is_density(variable.name):
        return variable
    if np.nanmedian(variable.values) > 1000 * LIGHTEST:
        reading.log.note(f"{variable.name} is taken to be in kg/m³.")
        variable = replace(variable, values=variable.values / 1000)
    for bad in np.flatnonzero((variable.values < LIGHTEST) | (variable.values > HEAVIEST)):
        record = int(located.records[known][bad])
        raise located.columns[number].refusal(
            record, "is no rock's density in t/m³. Empty the cell."
        )
    return replace(variable, unit=DENSITY_UNIT)


def _domain(column: Column, holes: np.ndarray) -> tuple[Covariate, Floats]:
    codes, names = domain_classes(column)
    remedy = "A domain field holds classes, such as rock types."
    limits.refuse_above(limits.MAX_CLASSES, len(names), f"classes in '{column.name}'", remedy)
    if len(np.unique(holes[~np.isnan(codes)])) < 2:
        raise InputError(f"In '{column.table}', '{column.name}' is logged in fewer than 2 holes.")
    return Covariate(column.name.strip(), True, names), codes


def _lengths(columns: list[Column], count: int) -> Floats:
    """From a length, or a from and a to. Where there is none, the usual one."""
    numbers = list(map(parse_numbers, columns))
    lengths = (
        numbers[1] - numbers[0] if len(numbers) == 2 else numbers[0] if numbers else np.ones(count)
    )
    return np.where(
        lengths > 0, lengths, np.median(lengths[lengths > 0]) if (lengths > 0).any() else 1
    )
