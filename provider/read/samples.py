"""Reads the samples: their places, the assays of one field, and the groups they are in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...engine.covariate import Covariate
from ...engine.errors import InputError
from ...engine.runtime.arrays import Flags, Floats
from ...engine.samples import Samples, Variable
from ...engine.tables.assays import parse_variable
from ...engine.tables.column import Column
from ...engine.tables.down_holes import evidence_of_holes, vertical_fields
from ...engine.tables.labels import label_classes
from ...engine.tables.qualifiers import qualifier_fields
from ..framework.crs import Crs, length_unit
from ..framework.request import Request
from .locations import Frame, Locations, has_places, read_locations
from .table import Table


class Survey(NamedTuple):
    samples: Samples
    frame: Frame
    groups: list[tuple[Covariate, Floats]]
    evidence_of_holes: str  # empty for surface samples


def read_samples(request: Request) -> tuple[Samples, Frame]:
    """For work in plan, which would mix the levels of drill holes."""
    samples, frame, _, evidence = read_survey(request)
    if evidence:
        raise InputError(
            f"The samples of {samples.name} lie down drill holes, as {evidence} show. This "
            "algorithm works in plan, so it would mix all their depths. To model them in three "
            "dimensions, use Grade model (orefield:grademodel). For a plan map, first filter the "
            "layer to one bench or horizon, or reduce each hole to one point with Aggregate."
        )
    return samples, frame


def read_survey(
    request: Request, group_fields: Sequence[str] = (), need_places: bool = True
) -> Survey:
    """Where places aren't needed and the table has none, the coordinates have no columns."""
    table, field = Table(request, "INPUT"), request.read("String", "FIELD")
    names, index = table.fields.names(), table.field_index(field)
    qualifiers = qualifier_fields(names, index)
    fields = [field, *qualifiers, *group_fields]
    if need_places or has_places(request, table):
        verticals = vertical_fields(names[:index] + names[index + 1 :])
        located = read_locations(request, table, fields + verticals)
    else:
        columns = table.read_columns(fields)
        count, nowhere = len(columns[0].cells), Frame(Crs(), Crs())
        no_z = np.full(count, np.nan)
        located = Locations(np.empty((count, 0)), np.arange(count), columns, nowhere, no_z)
    first_group = 1 + len(qualifiers)
    variable, known = read_assays(request, table, located, located.columns[1:first_group])
    places, records, groups = located.coordinates[known], located.records[known], []
    for labels in located.columns[first_group : len(fields)]:
        codes, classes = label_classes(labels)
        groups.append((Covariate(labels.name, True, classes), codes[records]))
    levels = located.columns[len(fields) :]
    evidence = evidence_of_holes(places, located.own_z[known], levels, records)
    samples = Samples(variable.name, places, variable.values, length_unit(located.frame.working))
    return Survey(samples.with_variables([variable]), located.frame, groups, evidence)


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
