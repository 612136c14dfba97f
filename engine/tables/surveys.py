"""Reads a survey: its places, the assays of one field, and the groups they are in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..covariate import Covariate
from ..errors import InputError
from ..runtime.arrays import Flags, Floats
from ..samples import Samples, Variable
from .assay_table import as_assays
from .assays import parse_variable
from .column import Column
from .holes.down_holes import evidence_of_holes, vertical_fields
from .labels import label_classes
from .locations import Locations, Reading, has_places, read_locations
from .qualifiers import qualifier_fields
from .row_kinds import mixed_media, says_what_rows_are
from .table import CellTable, Source


class Survey(NamedTuple):
    samples: Samples
    groups: list[tuple[Covariate, Floats]]
    evidence_of_holes: str  # empty for surface samples


def read_samples(source: Source, field: str, reading: Reading | None = None) -> Samples:
    """A survey from a CSV file or a data frame, read by the same rules as in QGIS.

    >>> samples = read_samples({"Easting": [0, 50], "Northing": [9, 9], "Cu": ["<5", "7,5"]}, "cu")
    >>> samples.values.tolist(), samples.censored.tolist()
    ([2.5, 7.5], [-1, 0])
    """
    samples, _, evidence = read_survey(CellTable.of(source), field, reading or Reading())
    refuse_holes(samples.name, evidence)
    return samples


def refuse_mixed_media(kinds: Sequence[Column]) -> None:
    for column in kinds:
        if media := mixed_media(column):
            raise InputError(
                f"In '{column.table}', '{column.name}' shows samples of several materials: "
                f"{media}. Their backgrounds differ, so filter the layer to one."
            )


def refuse_holes(name: str, evidence: str) -> None:
    if evidence:
        raise InputError(
            f"The samples of {name} lie down drill holes, as {evidence} show. This "
            "algorithm works in plan, so it would mix all their depths. To model them in three "
            "dimensions, use Grade model (orefield:grademodel). For a plan map, first filter the "
            "layer to one bench or horizon, or reduce each hole to one point with Aggregate."
        )


def read_survey(
    table: CellTable,
    field: str,
    reading: Reading,
    group_fields: Sequence[str] = (),
    need_places: bool = True,
) -> Survey:
    """Where places aren't needed and the table has none, the coordinates have no columns."""
    table = as_assays(table, reading)
    names, index = table.names, table.field_index(field)
    qualifiers = qualifier_fields(names, index)
    fields = [field, *qualifiers, *group_fields]
    if need_places or has_places(table, reading):
        verticals = vertical_fields(names[:index] + names[index + 1 :])
        kinds = list(filter(says_what_rows_are, names)) if need_places else []
        located = read_locations(table, fields + verticals + kinds, reading)
        refuse_mixed_media(located.columns[len(fields + verticals) :])
    else:
        columns, count = table.read_columns(fields), table.count
        located = Locations(np.empty((count, 0)), np.arange(count), columns, np.full(count, np.nan))
    first_group = 1 + len(qualifiers)
    variable, known = read_assays(located, reading, located.columns[1:first_group])
    places, records, groups = located.coordinates[known], located.records[known], []
    for labels in located.columns[first_group : len(fields)]:
        codes, classes = label_classes(labels)
        groups.append((Covariate(labels.name, True, classes), codes[records]))
    levels = [c for c in located.columns[len(fields) :] if not says_what_rows_are(c.name)]
    evidence = evidence_of_holes(places, located.own_z[known], levels, records)
    samples = Samples(variable.name, places, variable.values, reading.projection.unit)
    return Survey(samples.with_variables([variable]), groups, evidence)


def read_assays(
    located: Locations, reading: Reading, qualifiers: Sequence[Column] = ()
) -> tuple[Variable, Flags]:
    """The values of the first column that are known, and which points have one."""
    variable = read_variable(located, reading, 0, qualifiers)
    known, source = ~np.isnan(variable.values), located.columns[0].table
    reading.log.note(f"{known.sum():,} samples of {variable.name} are read from '{source}'.")
    return variable.subset(known), known


def read_variable(
    located: Locations, reading: Reading, number: int, qualifiers: Sequence[Column] = ()
) -> Variable:
    """One of the columns, at every point."""
    records, of_point = np.unique(located.records, return_inverse=True)
    column, *marks = (c.subset(records.tolist()) for c in (located.columns[number], *qualifiers))
    variable, notes = parse_variable(column, reading.negatives, marks)
    for note in notes:
        reading.log.note(note)
    if np.isnan(variable.values).all():
        raise InputError(f"In '{column.table}', field '{column.name}' holds no values.")
    return variable.subset(of_point)
