"""One strict pass over a CSV file, for the faults that QGIS reads past without a word."""

import csv
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError

DELIMITERS = ",;\t|"
_LINES_LOOKED_AHEAD = 30
_QUOTE_REMEDY = 'Remove or close the stray quote ("). Ditto and inch marks count as quotes.'


class Layout(NamedTuple):
    delimiter: str
    header_line: int  # from 1
    names: list[str]
    rows: list[list[str]]  # those below the header that hold anything
    has_hint: bool  # a first line such as "sep=;", which is meant for Excel


def check_text_table(
    path: Path, field_count: int, skipped_lines: int = 0, encoding: str = "utf-8-sig"
) -> Layout | None:
    """Refuse a file that isn't sound. None means that it is delimited in some other way.

    The delimiter is the one that comes nearest to the `field_count` that QGIS found, if any.
    """
    with path.open(encoding=encoding, errors="replace", newline="") as file:
        lines = list(islice(file, skipped_lines, None))
    if has_hint := "".join(lines[:1]).lower().startswith("sep="):
        lines[0] = ""
    header, *below = list(islice(filter(_content, lines), _LINES_LOOKED_AHEAD)) or [""]
    if "\0" in header:
        raise InputError(
            f"'{path.name}' is saved as UTF-16 (Unicode text). Save it as CSV UTF-8, or add it "
            "as a delimited text layer with its encoding set to UTF-16."
        )
    for number, text in enumerate(lines, skipped_lines + 1):
        if "\0" in text.rstrip("\0\r\n"):
            raise InputError(
                f"In '{path.name}', line {number} holds a NUL character, past which QGIS reads no "
                "cell. Open the file in a spreadsheet, and save it again."
            )
    widths = {mark: _width(header, mark) for mark in DELIMITERS if mark in header}
    if not widths:
        is_spaced = all(len(line.split()) == len(header.split()) > 1 for line in below)
        if not is_spaced and any(mark in line for line in below for mark in DELIMITERS):
            raise title_refusal(path.name, header)
        return None
    delimiter = min(widths, key=lambda mark: abs(widths[mark] - (field_count or len(header))))
    (header_line, names), *records = _rows(path.name, lines, delimiter, skipped_lines) or [(1, [])]
    if sum(map(bool, names)) == 1 and records:
        raise title_refusal(path.name, header)
    usual_widths = [width for width, _ in Counter(len(c) for _, c in records).most_common(1)]
    for line, cells in records:
        if len(cells) > len(names) and (any(cells[len(names) :]) or len(cells) not in usual_widths):
            raise InputError(
                f"In '{path.name}', line {line} has {len(cells)} cells and the header has "
                f"{len(names)}: '{_content(lines[line - skipped_lines - 1])}'. Put quotes round "
                f"any cell that holds the separator, such as a decimal comma. If "
                f"'{_content(header)}' is a title above the header, delete it."
            )
    return Layout(delimiter, header_line, names, [cells for _, cells in records], has_hint)


def title_refusal(table: str, title: str) -> InputError:
    return InputError(
        f"'{table}' starts with '{_content(title)}', which looks like a title above the header "
        "row. Delete the rows above the column names, or skip them when adding the layer."
    )


def _content(line: str) -> str:
    return line.strip(f"{DELIMITERS} \r\n")[:80]


def _width(line: str, delimiter: str) -> int:
    return len(next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter)))


def _rows(name: str, lines: list[str], delimiter: str, skipped: int) -> list[tuple[int, list[str]]]:
    # Strict csv forbids a space after a closing quote, which is harmless at the end of a line.
    trimmed = (line.rstrip(" \r\n") + "\n" for line in lines)
    reader = csv.reader(trimmed, delimiter=delimiter, strict=True)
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
