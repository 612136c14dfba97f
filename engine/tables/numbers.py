"""Numbers as people type them: `1,25`, ` 1.25 `, `1.2E-3`, `1 250,5`."""

import math
import re
import unicodedata

import numpy as np

from ..runtime.arrays import Floats
from .column import Column

_MISSING = {
    *("", "-", "--", "---", "*", "?", "na", "n/a", "#n/a", "nan", "null", "none", "missing"),
    *("nd", "n/d", "ns", "n/s", "nss", "is", "i/s", "ins", "nr", "lnr", "snr"),
    *("notassayed", "notsampled", "notanalysed", "notanalyzed", "nosample", "notdetermined"),
}
BELOW_AN_UNSTATED_LIMIT = (
    r"b\.?(d\.?(l\.?)?|l\.?d\.?)|<\s*(lod|lld|loq|lor|mdl|d\.?l\.?|l\.?d\.?)"
    r"|tr\.?|trace|nil|not detected|below detection"
)
_SAYS_LOW = re.compile(f"{BELOW_AN_UNSTATED_LIMIT}|x")
_DASHES = str.maketrans("−–—’", "---'")
_NUMBER_LIKE = re.compile(r"[-+<>≤≥=\s]*[.,]?\d[\d\s.,']*(?:e[-+]?\d+)?\s*(?:%|pp[mb]|g/t)?")
# With three decimals and few digits before them, the point might separate thousands.
_PLAIN = re.compile(r"-?(?![1-9]\d{0,2}\.\d{3}$)\d+(?:\.\d+)?", re.ASCII)
_EXPONENT = r"(?:e[-+]?\d+)?"


def _written_with(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+)"
    return re.compile(rf"[-+]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}")


_WITH_POINT, _WITH_COMMA = _written_with(".", ","), _written_with(",", ".")
_NO_POINT_GROUPS, _NO_COMMA_GROUPS = str.maketrans("", "", ", '"), str.maketrans(",", ".", ". '")


def tidied(text: str) -> str:
    """Without what spreadsheets add: odd spaces, dashes, apostrophes and currencies."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_DASHES)
    return text.strip().lstrip("'").strip("$€£ ").lower()


def says_missing(text: str) -> bool:
    return tidied(text).replace(".", "").replace(" ", "") in _MISSING


def says_low(text: str) -> bool:
    """That it is below detection, without giving the limit."""
    return bool(_SAYS_LOW.fullmatch(tidied(text)))


def looks_numeric(cell: object) -> bool | None:
    """None if the cell says nothing. A number may have a limit's sign, or a unit."""
    if isinstance(cell, str) and _NUMBER_LIKE.fullmatch(cell):  # most cells, so this is quick
        return True
    if cell is None or says_missing(str(cell)) or says_low(str(cell)):
        return None
    return bool(_NUMBER_LIKE.fullmatch(tidied(str(cell))))


def parse_numbers(column: Column, shown: Column | None = None) -> Floats:
    """NaN where a cell is empty or says "missing". Refusals quote `shown`, if given."""
    # Depths, angles and assays repeat, so each spelling is read once.
    firsts, of_cell = column.distinct()
    column, shown = column.subset(firsts), (shown or column).subset(firsts)
    values = np.full(len(column.cells), np.nan)
    marks: set[str] = set()
    either: dict[int, tuple[float, float]] = {}
    for index, cell in enumerate(column.cells):
        if isinstance(cell, (int, float)):
            values[index] = cell
            continue
        if isinstance(cell, str) and _PLAIN.fullmatch(cell):  # most cells, so this is quick
            values[index] = float(cell)
            marks.update("." * ("." in cell))
            continue
        text = "" if cell is None else tidied(str(cell))
        by_point = _WITH_POINT.fullmatch(text) and float(text.translate(_NO_POINT_GROUPS))
        by_comma = _WITH_COMMA.fullmatch(text) and float(text.translate(_NO_COMMA_GROUPS))
        if by_point is not None and by_comma is not None and by_point != by_comma:
            either[index] = (by_point, by_comma)
        elif by_point is not None:
            values[index] = by_point
            marks.update("." if by_comma is None else "")
        elif by_comma is not None:
            values[index] = by_comma
            marks.add(",")
        elif not says_missing(text):
            raise shown.refusal(index, "is not a number. Correct the cell, or empty it.")
    if either:
        reading = _decimal_mark(shown, marks, list(either), values) == ","
        values[list(either)] = [readings[reading] for readings in either.values()]
    for infinite in np.flatnonzero(np.abs(values) == math.inf):
        raise shown.refusal(int(infinite), "is infinite. Correct the cell, or empty it.")
    return values[of_cell]


def _decimal_mark(column: Column, marks: set[str], unsure: list[int], settled: Floats) -> str:
    """What the rest of the column says about cells such as `1,250` and `1.250`."""
    if len(marks) == 1:
        return marks.pop()
    with_comma = [index for index in unsure if "," in str(column.cells[index])]
    if not marks and not with_comma:
        return "."
    # Among whole numbers that run into the hundreds and stop short of 1000, 1,250 is the next up.
    largest = np.abs(settled[~np.isnan(settled)]).max(initial=0)
    if not marks and with_comma == unsure and 100 <= largest < 1000:
        return "."
    raise column.refusal(
        (with_comma or unsure)[0],
        "is ambiguous: its separator may mark decimals or thousands, and the rest of the column "
        "doesn't settle which. Save the column with decimal points and no thousands separators.",
    )
