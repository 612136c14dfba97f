"""Which columns of the assay and geology tables are grades, and which are domains."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ..analytes import element_of
from ..column import Column
from ..names import listed, named_field
from ..numbers import looks_numeric
from ..restated import is_ore_grade
from .drill_columns import is_clerical, is_geological, places_a_hole

_FEW_CLASSES = 50
_LEAST_ROWS_PER_CLASS = 5


def grade_fields(table: str, columns: Sequence[Column], named: Sequence[str]) -> list[Column]:
    """Those named, or else all that mostly hold numbers."""
    chosen = [
        column
        for column in columns
        if (column.name in named if named else is_numeric(column) and not is_clerical(column.name))
    ]
    if not named:
        chosen = [column for column in chosen if not places_a_hole(column.name)]
        # The ore-grade repeats are in their element's first column already.
        firsts = {element_of(column.name) for column in chosen if not is_ore_grade(column.name)}
        chosen = [
            c for c in chosen if not (is_ore_grade(c.name) and element_of(c.name) in firsts - {""})
        ]
    if not chosen:
        fields = listed([column.name for column in columns])
        raise InputError(f"'{table}' has no grades among its fields ({fields}). Set GRADE_FIELDS.")
    return chosen


def domain_fields(tables: Sequence[Sequence[Column]], named: Sequence[str]) -> list[list[Column]]:
    """For the assay table and then each geology table: those named, or else its classes."""
    fields = [[column.name for column in columns] for columns in tables]
    for name in named:
        if not any(named_field(names, name) for names in fields):
            raise InputError(
                f"No table has the field '{name}' (DOMAIN_FIELDS). There are: "
                f"{listed([name for names in fields[::-1] for name in names])}."
            )
    if named:
        return [
            [c for c in columns if c.name in [named_field(names, name) for name in named]]
            for columns, names in zip(tables, fields, strict=True)
        ]
    assays, *logs = tables
    in_assays = [c for c in assays if is_geological(c.name) and holds_classes(c)]
    return [in_assays, *map(_classes_of_log, logs)]


def is_numeric(column: Column) -> bool:
    verdicts = [looks_numeric(cell) for cell in set(column.cells)]
    return verdicts.count(True) > verdicts.count(False)


def holds_classes(column: Column) -> bool:
    """Text that repeats, or a few whole numbers. Free text would end a composite at every row."""
    labels = set(column.cells) - {None, ""}
    if is_clerical(column.name) or not labels:
        return False
    if is_numeric(column):
        are_codes = all(str(label).strip().removesuffix(".0").isdigit() for label in labels)
        return are_codes and len(labels) <= _FEW_CLASSES
    return bool(len(labels) <= np.maximum(_FEW_CLASSES, len(column.cells) / _LEAST_ROWS_PER_CLASS))


def _classes_of_log(columns: Sequence[Column]) -> list[Column]:
    """Whole numbers may be recoveries or intensities, so they need a name or to be all there is."""
    classes = list(filter(holds_classes, columns))
    chosen = [c for c in classes if is_geological(c.name) or not is_numeric(c)] or classes
    if not chosen:
        table = f" '{columns[0].table}'" if columns else ""
        raise InputError(
            f"The geology table{table} has no field of classes besides its hole and depths. "
            "Name one in DOMAIN_FIELDS, or leave the table out."
        )
    return chosen
