"""Reads the samples: their places, and the assays of one field."""

from __future__ import annotations

import numpy as np

from ..engine.errors import InputError
from ..engine.inputs.assays import parse_assays
from ..engine.samples import Samples
from .crs import length_unit
from .locations import Frame, read_locations
from .request import Request
from .table import Table


def read_samples(request: Request) -> tuple[Samples, Frame]:
    table = Table(request, "INPUT")
    located = read_locations(request, table, [request.read("String", "FIELD")])
    records, of_point = np.unique(located.records, return_inverse=True)
    column = located.columns[0].subset(records.tolist())
    values, notes = parse_assays(column, request.choice("NEGATIVES"))
    for note in notes:
        request.note(note)
    values = values[of_point]
    known = ~np.isnan(values)
    if not known.any():
        raise InputError(f"In '{table.name}', field '{column.name}' holds no values.")
    request.note(f"{known.sum():,} samples of {column.name} are read from '{table.name}'.")
    unit = length_unit(located.frame.working)
    samples = Samples(column.name.strip(), located.coordinates[known], values[known], unit)
    return samples, located.frame
