"""Writes rows as CSV or Parquet."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

from ...tables.files.spreadsheet_safety import as_inert_text
from ...tables.labels import Labels
from .rows import Values


def write_table(
    path: Path, chunks: Iterable[Mapping[str, Values]], about: Mapping[str, str]
) -> None:
    is_csv, rest = path.suffix.lower() == ".csv", iter(chunks)
    first = next(rest)
    safe = as_inert_text if is_csv else str
    tables = (
        pa.table([_array(values, safe) for values in chunk.values()], list(map(safe, chunk)))
        for chunk in itertools.chain([first], rest)
    )
    table = next(tables)
    texts = [
        *first,
        *(n for each in first.values() if isinstance(each, Labels) for n in each.names),
    ]
    quoting = "needed" if re.search('[,;"\r\n]', "".join(texts)) else "none"
    with path.open("wb") as file:
        if is_csv:
            options = csv.WriteOptions(quoting_style=quoting, quoting_header=quoting)
            writer = csv.CSVWriter(file, table.schema, write_options=options)
        else:
            writer = parquet.ParquetWriter(file, table.schema.with_metadata(dict(about)))
        with writer:
            for each in itertools.chain([table], tables):
                writer.write_table(each)


def _array(values: Values, safe: Callable[[str], str]) -> pa.Array:
    if not isinstance(values, Labels):
        return pa.array(values, mask=np.isnan(values))
    codes = pa.array(np.nan_to_num(values.codes).astype(np.int32), mask=np.isnan(values.codes))
    return pa.array(list(map(safe, values.names)), pa.string()).take(codes)
