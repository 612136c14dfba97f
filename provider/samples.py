"""Reads the samples: their places, the assays of one field, and the groups they are in."""

from __future__ import annotations

import numpy as np

from ..engine.arrays import Flags, Floats
from ..engine.covariate import Covariate
from ..engine.errors import InputError
from ..engine.inputs.assays import parse_assays
from ..engine.inputs.labels import label_classes
from ..engine.samples import Samples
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
    table, fields = Table(request, "INPUT"), [request.read("String", "FIELD"), *group_fields]
    if need_places or has_places(request, table):
        located = read_locations(request, table, fields)
    else:
        columns = table.read_columns(fields)
        count = len(columns[0].cells)
        located = Locations(np.empty((count, 0)), np.arange(count), columns, Frame(Crs(), Crs()))
    values, known = read_assays(request, table, located)
    groups = []
    for labels in located.columns[1:]:
        codes, names = label_classes(labels)
        groups.append((Covariate(labels.name, True, names), codes[located.records][known]))
    unit = length_unit(located.frame.working)
    samples = Samples(located.columns[0].name.strip(), located.coordinates[known], values, unit)
    return samples, located.frame, groups


def read_assays(request: Request, table: Table, located: Locations) -> tuple[Floats, Flags]:
    """The values of the first column that are known, and which points have one."""
    records, of_point = np.unique(located.records, return_inverse=True)
    column = located.columns[0].subset(records.tolist())
    values, notes = parse_assays(column, request.choice("NEGATIVES"))
    for note in notes:
        request.note(note)
    known = ~np.isnan(values[of_point])
    if not known.any():
        raise InputError(f"In '{table.name}', field '{column.name}' holds no values.")
    request.note(f"{known.sum():,} samples of {column.name} are read from '{table.name}'.")
    return values[of_point][known], known
