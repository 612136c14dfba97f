"""A column of cells as the user's file holds them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Integers

UNDECODABLE = "\ufffd"
ENCODING_REMEDY = (
    "has letters that were read in the wrong encoding. Set the layer's encoding (Layer "
    "Properties, Source; often windows-1252), or save the file as UTF-8."
)


@dataclass(frozen=True)
class Column:
    """A cell is text, a number or None. `rows` number the cells' records, from 1."""

    table: str
    name: str
    cells: Sequence[object]
    rows: Sequence[int]
    unit: str = ""  # if the table states it apart from the name
    limit: float = 0.0  # of detection, likewise

    def subset(self, members: Sequence[int]) -> Column:
        cells, rows = [self.cells[i] for i in members], [self.rows[i] for i in members]
        return replace(self, cells=cells, rows=rows)

    def distinct(self) -> tuple[list[int], Integers]:
        """Where each different cell first stands, and which of them each cell is."""
        places: dict[object, int] = {}
        first = [places.setdefault(cell, place) for place, cell in enumerate(self.cells)]
        firsts = list(places.values())
        return firsts, np.searchsorted(firsts, first)

    def legible(self) -> Column:
        """The column, unless some of its letters were lost in reading."""
        for cell in dict.fromkeys(self.cells):
            if isinstance(cell, str) and UNDECODABLE in cell:
                raise self.refusal(self.cells.index(cell), ENCODING_REMEDY)
        return self

    def refusal(self, index: int, problem: str) -> InputError:
        return InputError(
            f"In '{self.table}', field '{self.name}', data row {self.rows[index]}: "
            f"'{str(self.cells[index])[:60]}' {problem}"
        )
