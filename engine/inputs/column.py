"""A column of cells as the user's file holds them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError


@dataclass(frozen=True)
class Column:
    """A cell is text, a number or None. `rows` number the cells' records, from 1."""

    table: str
    name: str
    cells: Sequence[object]
    rows: Sequence[int]

    def subset(self, members: Sequence[int]) -> Column:
        cells, rows = [self.cells[i] for i in members], [self.rows[i] for i in members]
        return Column(self.table, self.name, cells, rows)

    def refusal(self, index: int, problem: str) -> InputError:
        return InputError(
            f"In '{self.table}', field '{self.name}', data row {self.rows[index]}: "
            f"'{str(self.cells[index])[:60]}' {problem}"
        )
