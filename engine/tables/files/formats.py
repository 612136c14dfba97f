"""The trade's text tables: delimited ones with titles, GSLIB, Geosoft XYZ and H1000 templates."""

from __future__ import annotations

import csv
import re
from itertools import islice
from pathlib import Path

from ...errors import InputError
from ...runtime import limits
from ..numbers import looks_numeric
from .delimited import DELIMITERS, check_text_table
from .headers import ROWS_SEARCHED, Rows, titles_above, without_footer

# QGIS opens none of these as a table.
FOREIGN_ENDINGS = (".txt", ".dat", ".xyz", ".out", ".gslib", ".gsl", ".eas", ".prn")
_LINE_MARK = re.compile(r"(line|tie|base|test|trend|special|random)\s+(\S+)", re.IGNORECASE)


def read_rows(path: Path) -> Rows:
    """The header, and then the rows that hold anything."""
    head = _lines(path, ROWS_SEARCHED)
    if any(line.startswith("H1000") for line in _lines(path, 5 * ROWS_SEARCHED)):
        rows = _template(path)
    elif "".join(head).lstrip().startswith("/"):
        rows = _geosoft_xyz(path)
    elif re.fullmatch(r"\s*\d+(\s+[-+.\deE]+)*\s*", "".join(head[1:2])) and _has_gslib_names(head):
        rows = _gslib(path)
    elif layout := check_text_table(path, 0, titles_in(path)):
        rows = without_footer([layout.names, *layout.rows])
    else:
        rows = _spaced(path)
    limits.refuse_above(limits.MAX_SAMPLES, len(rows) - 1, f"rows in '{path.name}'", "Use parts.")
    return rows


def titles_in(path: Path) -> int:
    """How many lines of a delimited file stand above its header."""
    head = [
        line[: csv.field_size_limit()].replace("\0", "") for line in _lines(path, ROWS_SEARCHED)
    ]
    if "".join(head[:1]).lower().startswith("sep="):
        return 0
    by_mark = [
        [[c.strip() for c in next(csv.reader([line], delimiter=mark), [])] for line in head]
        for mark in DELIMITERS
    ]
    # The right mark parts every line, where a decimal comma parts only those with numbers.
    return titles_above(max(by_mark, key=lambda rows: sum(len(row) > 1 for row in rows)))


def _lines(path: Path, most: int | None = None) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return [line.rstrip("\n") for line in islice(file, most)]


def _checked(path: Path, names: list[str], numbered: list[tuple[int, list[str]]]) -> Rows:
    """Spaces part the cells, so one too few would shift all that follow it."""
    for number, cells in numbered:
        if len(cells) != len(names):
            raise InputError(
                f"In '{path.name}', line {number} has {len(cells)} values, and there are "
                f"{len(names)} columns. Give each column a value, with -9999 for a missing one."
            )
    return [names, *(cells for _, cells in numbered)]


def _split(lines: list[str], first: int) -> list[tuple[int, list[str]]]:
    return [
        (n, cells) for n, line in enumerate(lines[first:], first + 1) if (cells := line.split())
    ]


def _has_gslib_names(head: list[str]) -> bool:
    count = int(head[1].split()[0][:6])
    names = head[2 : 2 + count]
    return bool(names) and not any(looks_numeric(name) or not name.strip() for name in names)


def _gslib(path: Path) -> Rows:
    lines = _lines(path)
    count = int(lines[1].split()[0][:6])
    # Programs line a remark up after the name.
    names = [re.split(r"\s{2,}|\t", line.strip())[0] for line in lines[2 : 2 + count]]
    return _checked(path, names, _split(lines, 2 + count))


def _spaced(path: Path) -> Rows:
    (_, names), *numbered = _split(_lines(path), 0) or [(1, [])]
    if not numbered or any(map(looks_numeric, names)):
        raise InputError(f"'{path.name}' has no row of column names above its values. Add one.")
    return _checked(path, names, numbered)


def _geosoft_xyz(path: Path) -> Rows:
    """The names are in the last comment that has one for each value."""
    comments, survey_line = [], ""
    numbered: list[tuple[int, list[str]]] = []
    for number, cells in _split([line.replace(",", " ") for line in _lines(path)], 0):
        if cells[0].startswith("/"):
            comments += [" ".join(cells).lstrip("/").split()] * (not numbered)
        elif mark := _LINE_MARK.fullmatch(" ".join(cells)):
            survey_line = mark[2]
        else:
            numbered.append((number, [*cells, survey_line]))
    width = len(numbered[0][1]) - 1 if numbered else 0
    named = [
        words
        for words in comments
        if len(words) == width and all(re.search(r"[^\W_]", w) for w in words)
    ]
    if not width or not named:
        raise InputError(
            f"'{path.name}' has no comment that names its columns, such as '/ X Y Cu'."
        )
    return _checked(path, [*named[-1], "Survey_line"], numbered)


def _template(path: Path) -> Rows:
    """Australia's, in which H1000 has the names, H1001 the units and each D a sample."""
    lines = _lines(path)
    mark = "\t" if any(line.startswith("H1000\t") for line in lines) else ","
    by_code: dict[str, Rows] = {}
    try:
        for code, *cells in filter(None, csv.reader(lines, delimiter=mark, strict=True)):
            by_code.setdefault(code.strip(), []).append([cell.strip() for cell in cells])
    except csv.Error as error:
        raise InputError(f"'{path.name}' has a stray quote ({error}). Remove it.") from None
    if len(by_code.get("H1000", [])) != 1:
        raise InputError(f"'{path.name}' must have one line H1000, with tabs between its names.")
    names, units = by_code["H1000"][0], by_code.get("H1001", [[]])[0]
    # A length's unit goes into its name, where the readers of depths look for it.
    names = [
        f"{name}_ft" if unit.lower() in ("ft", "feet") else name
        for name, unit in zip(names, [*units, *[""] * len(names)], strict=False)
    ]
    return [names, *[["Units", *units[1:]]] * any(units), *by_code.get("D", [])]
