"""Reads the samples: their places, the assays of one field, and the groups they are in."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..engine.arrays import Flags, Floats
from ..engine.covariate import Covariate
from ..engine.errors import InputError
from ..engine.inputs.assays import parse_variable
from ..engine.inputs.column import Column
from ..engine.inputs.labels import label_classes
from ..engine.inputs.qualifiers import qualifier_fields
from ..engine.samples import Samples, Variable
from .crs import Crs, length_unit
from .locations import Frame, Locations, has_places, read_locations
from .request import Request
from .table import Table


def read_samples(request: Request) -> tuple[Samples, Frame]:
    return read_grouped_samples(request, [])[:2]


def read_grouped_samples(
    request: Request, group_fields: list[str], need_places: bool = True
) -> tuple[Samples, Frame, list[tuple[Covariate, Floats]]]:
    """Where places aren't needed and the table has none, the coordinates have no columns."""
    table, field = Table(request, "INPUT"), request.read("String", "FIELD")
    qualifiers = qualifier_fields(table.fields.names(), table.field_index(field))
    fields = [field, *qualifiers, *group_fields]
    if need_places or has_places(request, table):
        located = read_locations(request, table, fields)
    else:
        columns = table.read_columns(fields)
        count = len(columns[0].cells)
        located = Locations(np.empty((count, 0)), np.arange(count), columns, Frame(Crs(), Crs()))
    first_group = 1 + len(qualifiers)
    variable, known = read_assays(request, table, located, located.columns[1:first_group])
    groups = []
    for labels in located.columns[first_group:]:
        codes, names = label_classes(labels)
        groups.append((Covariate(labels.name, True, names), codes[located.records][known]))
    unit = length_unit(located.frame.working)
    samples = Samples(variable.name, located.coordinates[known], variable.values, unit)
    return samples.with_variables([variable]), located.frame, groups


def read_assays(
    request: Request, table: Table, located: Locations, qualifiers: Sequence[Column] = ()
) -> tuple[Variable, Flags]:
    """The values of the first column that are known, and which points have one."""
    variable = read_variable(request, table, located, 0, qualifiers)
    known = ~np.isnan(variable.values)
    request.note(f"{known.sum():,} samples of {variable.name} are read from '{table.name}'.")
    return variable.subset(known), known


def read_variable(
    request: Request,
    table: Table,
    located: Locations,
    number: int,
    qualifiers: Sequence[Column] = (),
) -> Variable:
    """One of the columns, at every point."""
    records, of_point = np.unique(located.records, return_inverse=True)
    column, *marks = (c.subset(records.tolist()) for c in (located.columns[number], *qualifiers))
    variable, notes = parse_variable(column, request.choice("NEGATIVES"), marks)
    for note in notes:
        request.note(note)
    if np.isnan(variable.values).all():
        raise InputError(f"In '{table.name}', field '{column.name}' holds no values.")
    return variable.subset(of_point)
