"""Rows that are no samples: a certificate's units and limits, controls, and superseded assays."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..runtime.arrays import Flags
from .column import Column
from .names import bare, listed
from .units import unit_named

_SAMPLE_TYPE = re.compile(
    "(samp|sample|smp|qc|qaqc)(type|category|class|kind)|qaqc|qc|tipo(de)?(muestra|amostra)|medium"
)
_SUPERSEDED = re.compile("(is)?(super[sc]eded|rejected|obsolete|excluded?|deleted)")
_CURRENT = re.compile("(is)?(current|preferred)")
_CONTROL = re.compile(
    r"(field|coarse|pulp|lab|qc)?(std|standard|crm|srm|blank|blk|est[aá]ndar|blanco|padr[aã]o|branco)\d*"
)
_YES, _NO = re.compile("10?|true|t|yes|y|x|super[sc]eded"), re.compile("00?|false|f|no|n")
_MEDIA = re.compile("soil|rock|stream|till|lag|veg|water|calcrete")
_CAPTION = re.compile(
    "(lower|upper|l|u)?(detection|detectionlimits?|limits?|dl)|lod|lld|lor|mdl|loq"
    "|(analytical|analysis)?(units?|methods?|scheme)(code|symbol)?|description|analyte"
)
_LOWER_LIMIT = re.compile("(lower|l)?(detection|detectionlimits?|limits?|dl)|lod|lld|lor|mdl")
_TOTAL = re.compile("(grand)?totals?|sum|mean|average|median|count|maximum|minimum")
CAPTION_ROWS = 8


def is_sample_type(name: str) -> bool:
    return bool(_SAMPLE_TYPE.fullmatch(bare(name)))


def says_what_rows_are(name: str) -> bool:
    return any(kind.fullmatch(bare(name)) for kind in (_SAMPLE_TYPE, _SUPERSEDED, _CURRENT))


def are_left_out(column: Column) -> Flags:
    """Standards and blanks, or assays that later ones replace."""
    name, (firsts, of_cell) = bare(column.name), column.distinct()
    mark = (
        _CONTROL if _SAMPLE_TYPE.fullmatch(name) else _YES if _SUPERSEDED.fullmatch(name) else _NO
    )
    marked = [bool(mark.fullmatch(bare(str(column.cells[first])))) for first in firsts]
    return np.array(marked, dtype=bool)[of_cell]


def totals_at_the_end(first: Column) -> int:
    """How many of the last rows are labelled, in the first column, as a spreadsheet's sums."""
    last = [bool(_TOTAL.fullmatch(bare(str(cell)))) for cell in first.cells[-CAPTION_ROWS:]]
    return len(last) - last.index(True) if any(last) else 0


def mixed_media(column: Column) -> str:
    """The kinds of material that a column of sample types names, if there are several."""
    found = {match[0] for cell in set(column.cells) if (match := _MEDIA.search(bare(str(cell))))}
    return (
        listed(sorted(found))
        if len(found) > 1 and _SAMPLE_TYPE.fullmatch(bare(column.name))
        else ""
    )


def detection_limits(caption_rows: Sequence[Sequence[object]]) -> dict[int, float]:
    """Each field's lower limit, where a row under the header gives it."""
    limits: dict[int, float] = {}
    for row in caption_rows:
        texts = [str(cell or "").strip().replace(",", ".") for cell in row]
        if _LOWER_LIMIT.fullmatch(bare(next(filter(None, texts), ""))):
            limits |= {
                i: float(text) for i, text in enumerate(texts) if re.fullmatch(r"\d*\.?\d+", text)
            }
    return limits


def captions(first_rows: Sequence[Sequence[object]]) -> tuple[int, dict[int, str]]:
    """How many rows under the header give methods, units or limits, and each field's unit."""
    count = 0
    units: dict[int, str] = {}
    for number, row in enumerate(first_rows, 1):
        texts = {place: str(cell) for place, cell in enumerate(row) if cell not in (None, "")}
        named = {place: unit for place, text in texts.items() if (unit := unit_named(text))}
        has_number = any(re.fullmatch(r"[-<>\d.,]+", text.strip()) for text in texts.values())
        is_labelled = any(_CAPTION.fullmatch(bare(text)) for text in list(texts.values())[:1])
        if is_labelled or (named and not has_number):
            count = number
            units |= named
        elif has_number:
            break
    return count, units
