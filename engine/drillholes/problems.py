"""The faults found in drill-hole tables, and what was done about each."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..runtime.arrays import Flags, Floats, Integers
from .drill_tables import Rows

_COLUMNS = {
    "hole_id": str,
    "problem": str,
    "action": str,
    "table": str,
    "row": int,
    "depth_from": float,
    "depth_to": float,
}


class Problems:
    def __init__(self, hole_names: tuple[str, ...]) -> None:
        self._names = (*hole_names, "")
        self._found: list[tuple[Any, ...]] = []

    def add(
        self,
        rows: Rows,
        members: Flags | Integers,
        problem: str,
        action: str,
        starts: Floats | None = None,
        ends: Floats | None = None,
    ) -> None:
        for i in np.flatnonzero(members) if members.dtype == bool else members:
            depths = [np.nan if column is None else column[i] for column in (starts, ends)]
            hole = self._names[rows.holes[i]]
            self._found.append((hole, problem, action, rows.table, rows.numbers[i], *depths))

    def columns(self) -> dict[str, NDArray[Any]]:
        found = sorted(self._found, key=lambda problem: (problem[0], *problem[3:5]))
        return {
            name: np.array([problem[place] for problem in found], dtype=kind)
            for place, (name, kind) in enumerate(_COLUMNS.items())
        }

    def summary(self) -> list[str]:
        """A sentence for each kind of problem in each table."""
        kinds = [problem[1:4] for problem in self._found]
        examples = dict(zip(reversed(kinds), reversed(self._found), strict=True))
        return [
            f"'{kind[2]}': {kind[0]}, in {count:,} row{'s' * (count > 1)} such as data row "
            f"{examples[kind][4]} ({examples[kind][0] or 'no id'}). {kind[1]}."
            for kind, count in Counter(kinds).items()
        ]
