"""Finds the header below a certificate's titles, and the last sample above its footer."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..analytes import element_of
from ..holes import drill_columns as roles
from ..names import bare, coordinate_pairs
from ..numbers import looks_numeric

type Rows = list[list[str]]

ROWS_SEARCHED = 60
SAMPLE_ID = re.compile("(samp|sample|smp|site|station|muestra|amostra)(id|no|nr|num|number|name)?")
# So many usual names make a row the header, whatever stands below it.
SURELY_A_HEADER = 2
_ROLES = (roles.HOLE, roles.FROM, roles.TO, roles.DEPTH, roles.AZIMUTH, roles.DIP, roles.ELEVATION)


def usual_names(cells: Sequence[str]) -> int:
    """How many of the cells name an element, a coordinate or a part of a drill hole."""
    cells = [cell for cell in cells if cell]
    places = {name for pair in coordinate_pairs(cells) for name in pair}
    known = (
        cell in places
        or element_of(cell)
        or SAMPLE_ID.fullmatch(bare(cell))
        or any(r.fits(cell) for r in _ROLES)
        for cell in cells
    )
    return sum(map(bool, known))


def titles_above(rows: Rows) -> int:
    """How many rows stand above the header, or 0 if the first that holds anything is the header."""
    filled = [number for number, row in enumerate(rows[:ROWS_SEARCHED]) if any(row)]
    if not filled or usual_names(rows[filled[0]]) >= SURELY_A_HEADER:
        return 0
    scores = {n: usual_names(rows[n]) * (not any(map(looks_numeric, rows[n]))) for n in filled}
    best, first = max(filled, key=scores.__getitem__), filled[0]
    width, first_width = (sum(map(bool, rows[number])) for number in (best, first))
    is_plain = scores[best] >= SURELY_A_HEADER or (scores[best] and first_width == 1 < width)
    return best if is_plain and width >= first_width else 0


def without_footer(rows: Rows) -> Rows:
    """A footer's lines are each one cell of text."""
    end = len(rows)
    while (
        end > 1 and sum(map(bool, rows[end - 1])) < 2 and not any(map(looks_numeric, rows[end - 1]))
    ):
        end -= 1
    return rows[:end]
