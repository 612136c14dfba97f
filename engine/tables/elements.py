"""Reads a survey with all its elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..covariate import Covariate
from ..errors import InputError
from ..runtime import limits
from ..runtime.arrays import Integers
from ..samples import Samples, Variable
from .analytes import element_of, is_measurement, names_an_element
from .assay_table import as_assays
from .assays import parse_variable
from .column import Column
from .holes.down_holes import evidence_of_holes, vertical_fields
from .holes.drill_columns import is_clerical
from .holes.interval_fields import is_numeric
from .labels import label_classes
from .locations import Reading, coordinate_fields, has_places, read_locations
from .names import coordinate_pairs, listed
from .qualifiers import qualifier_fields
from .restated import is_ore_grade
from .row_kinds import says_what_rows_are
from .surveys import refuse_holes, refuse_mixed_media
from .table import CellTable, Source
from .typed_lists import typed_names


class Elements(NamedTuple):
    """A sample for each of the table's `rows`, from 1. It has NaN for any value or place it lacks.

    `labels` are the columns of `samples.fields` as they were typed.
    """

    samples: Samples
    rows: Integers
    labels: list[Column]


def read_elements(
    source: Source,
    fields: Sequence[str] = (),
    group_fields: Sequence[str] = (),
    reading: Reading | None = None,
    need_places: bool = True,
) -> Elements:
    """The `fields`, or else every element. Without places, the coordinates have no columns.

    >>> table = {"x": [0, 9], "y": [0, 0], "Cu_ppm": ["<5", 8], "Zn_ppm": ["", 3], "Year": [1, 2]}
    >>> [(each.name, each.values.tolist()) for each in read_elements(table).samples.variables]
    [('Cu_ppm', [2.5, 8.0]), ('Zn_ppm', [nan, 3.0])]
    """
    reading = reading or Reading()
    table = as_assays(CellTable.of(source), reading)
    names, is_placed = table.names, need_places or has_places(table, reading)
    named = list(dict.fromkeys(names[table.field_index(n)] for n in typed_names(fields, names)))
    chosen = named or _elements_of(table, reading, group_fields, is_placed)
    limits.refuse_above(limits.MAX_ELEMENTS, len(chosen), "fields", "Choose fewer (FIELDS).")
    marks = {name: qualifier_fields(names, names.index(name)) for name in chosen}
    kinds = [name for name in names if need_places and says_what_rows_are(name)]
    levels = [name for name in vertical_fields(names) if need_places and name not in chosen]
    wanted = list(
        dict.fromkeys([*chosen, *sum(marks.values(), []), *group_fields, *kinds, *levels])
    )
    if is_placed:
        located = read_locations(table, wanted, reading)
        columns = dict(zip(wanted, located.columns, strict=True))
        places = np.full((table.count, 2), np.nan)
        places[located.records[::-1]] = located.coordinates[::-1]
        if need_places:
            refuse_mixed_media([columns[name] for name in kinds])
            heights = [columns[name] for name in levels]
            evidence = evidence_of_holes(
                located.coordinates, located.own_z, heights, located.records
            )
            refuse_holes(f"'{table.name}'", evidence)
    else:
        columns = dict(zip(wanted, table.read_columns(wanted), strict=True))
        places = np.empty((table.count, 0))
    found = (
        _variable(columns[n], [columns[m] for m in marks[n]], reading, bool(named)) for n in chosen
    )
    if not (variables := list(filter(None, found))):
        raise InputError(f"'{table.name}' has no assays among its fields: {listed(names)}.")
    reading.log.note(
        f"{table.count:,} samples are read, with {listed([v.name for v in variables])}."
    )
    labels = [columns[name] for name in group_fields]
    groups = list(map(label_classes, labels))
    samples = Samples(
        "",
        places,
        variables[0].values,
        reading.projection.unit,
        domains=np.array([codes for codes, _ in groups]).reshape(-1, table.count).T,
        fields=tuple(
            Covariate(c.name, True, own) for c, (_, own) in zip(labels, groups, strict=True)
        ),
    )
    return Elements(samples.with_variables(variables), np.array(columns[chosen[0]].rows), labels)


def _elements_of(
    table: CellTable, reading: Reading, group_fields: Sequence[str], is_placed: bool
) -> list[str]:
    """If no field is named like an element, all that may be measurements."""
    names = table.names
    pair = coordinate_fields(table, reading) if is_placed else None
    taken = {*(pair or ()), *group_fields, *(n for each in coordinate_pairs(names) for n in each)}
    taken |= {
        m
        for index in range(len(names))
        for m in qualifier_fields(names, index)
        if not element_of(m)
    }
    free = [name for name in names if name not in taken]
    firsts = {element_of(name) for name in free if not is_ore_grade(name)} - {""}
    elements = [
        n
        for n in filter(names_an_element, free)
        if not (is_ore_grade(n) and element_of(n) in firsts)
    ]
    if not (found := elements or [n for n in free if not (is_clerical(n) or is_measurement(n))]):
        raise InputError(f"'{table.name}' has no assays among its fields: {listed(names)}.")
    return found


def _variable(
    column: Column, marks: list[Column], reading: Reading, is_named: bool
) -> Variable | None:
    """One that nobody named is left out if it can't be used."""
    if not is_named and not is_numeric(column):
        return None
    try:
        variable, notes = parse_variable(column, reading.negatives, marks)
        if np.isnan(variable.values).all():
            raise InputError(f"In '{column.table}', field '{column.name}' holds no values.")
    except InputError as reason:
        if is_named:
            raise
        reading.log.warn(f"{column.name} is left out. {reason}")
        return None
    for note in notes:
        reading.log.note(note)
    return variable
