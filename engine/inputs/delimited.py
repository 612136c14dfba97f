"""One strict pass over a CSV file, for the faults that QGIS reads past without a word."""

from __future__ import annotations

import csv
from collections import Counter
from itertools import islice
from pathlib import Path

from ..errors import InputError

_DELIMITERS = ",;\t|"
_QUOTE_REMEDY = 'Remove or close the stray quote ("). Ditto and inch marks count as quotes.'


def count_records(
    path: Path, field_count: int, skipped_lines: int = 0, encoding: str = "utf-8-sig"
) -> int | None:
    """The rows below the header that hold anything. It refuses a file that isn't sound.

    The delimiter is the one that gives the `field_count` that QGIS found. None means that the
    file is delimited in some other way.
    """
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        lines = list(islice(file, skipped_lines, None))
    header = next((line for line in lines if line.strip()), "")
    if "\0" in header:
        raise InputError(
            f"'{path.name}' is saved as UTF-16 (Unicode text). Save it as CSV UTF-8, or add it "
            "as a delimited text layer with its encoding set to UTF-16."
        )
    widths = {mark: len(next(csv.reader([header], delimiter=mark), [])) for mark in _DELIMITERS}
    delimiter = min(widths, key=lambda mark: abs(widths[mark] - field_count))
    if widths[delimiter] == 1 and field_count > 1:
        return None
    rows = _rows(path.name, lines, delimiter, skipped_lines)
    if not rows:
        return 0
    (_, names), *records = rows
    usual = Counter(len(cells) for _, cells in records).most_common(1)
    usual_width = usual[0][0] if usual else 0
    if sum(map(bool, names)) == 1 and records:
        raise title_refusal(path.name, header)
    for line, cells in records:
        if len(cells) > len(names) and (any(cells[len(names) :]) or len(cells) != usual_width):
            raise InputError(
                f"In '{path.name}', line {line} has {len(cells)} cells and the header has "
                f"{len(names)}: '{lines[line - skipped_lines - 1].strip()[:80]}'. Put quotes "
                f"round any cell that holds the separator, such as a decimal comma. If "
                f"'{header.strip()[:60]}' is a title above the header, delete it."
            )
    return len(records)


def title_refusal(table: str, title: str) -> InputError:
    return InputError(
        f"'{table}' starts with '{title.strip(_DELIMITERS + chr(10) + chr(13))[:80]}', which looks "
        "like a title above the header row. Delete the rows above the column names, or skip them "
        "when adding the layer."
    )


def _rows(name: str, lines: list[str], delimiter: str, skipped: int) -> list[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    rows, line = [], skipped + 1
    try:
        for cells in reader:
            # Two stray quotes pair up, and swallow the rows between them as one cell.
            spans_lines = reader.line_num + skipped > line
            if spans_lines and any(cell.count(delimiter) >= len(cells) - 1 > 0 for cell in cells):
                raise csv.Error("a quoted cell swallows the next row")
            cells = [cell.strip() for cell in cells]
            if any(cells):
                rows.append((line, cells))
            line = reader.line_num + skipped + 1
    except csv.Error as error:
        raise InputError(f"In '{name}', line {line} is broken ({error}). {_QUOTE_REMEDY}") from None
    return rows
