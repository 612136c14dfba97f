"""Writes version 1 of the Open Mining Format: compressed arrays, and then an index in JSON."""

import json
import math
import struct
import uuid
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...runtime import limits
from ...runtime.arrays import Flags
from ...runtime.progress import SILENT, Progress
from ...tables.labels import Labels
from ..stored import DOMAIN, GRADE
from .rows import Rows, Values

_START = b"\x84\x83\x82\x81" + b"OMF-v0.9.0".ljust(32, b"\0")
_ALL = slice(None)
_VALUES_AT_A_TIME = 2**20


def write_omf(path: Path, rows: Rows, about: str, progress: Progress = SILENT) -> None:
    """A regular block model, and the rows again as points, which no program can misplace."""
    grid = rows.stored.grid
    remedy = "Export CSV or Parquet, or build the model in parts."
    limits.refuse_above(limits.MAX_TABLE_BLOCKS, math.prod(grid.shape), "cells for OMF", remedy)
    (benches, _, _), (down, south, east) = grid.shape, grid.steps
    with path.open("wb") as file:
        file.write(_START + bytes(24))
        index = _Index(file)
        geometry = index.add(
            "VolumeGridGeometry",
            origin=(grid.corner + benches * down + grid.shape[1] * south).tolist(),
            axis_u=(east / grid.size[0]).tolist(),
            axis_v=(-south / grid.size[1]).tolist(),
            axis_w=[0.0, 0.0, 1.0],
            **{
                f"tensor_{a}": [s] * n
                for a, s, n in zip("uvw", grid.size, grid.shape[::-1], strict=True)
            },
        )
        data = [index.data(name, values, "cells") for name, values in _by_cell(rows)]
        elements = [index.element("VolumeElement", "Blocks", "volume", geometry, data)]
        if len(rows.blocks):
            places = np.empty((len(rows.blocks), 3))
            for axis, column in enumerate(rows.placing[:3]):
                places[:, axis] = np.asarray(column.values(_ALL))
            vertices = index.array("Vector3Array", places)
            del places
            geometry, data = index.add("PointSetGeometry", origin=[0.0] * 3, vertices=vertices), []
            for number, column in enumerate(rows.columns[3:]):
                progress.update(number / len(rows.columns))
                data.append(index.data(column.name, column.values(_ALL), "vertices"))
            elements.append(index.element("PointSetElement", "Rows", "point", geometry, data))
        project = index.add(
            "Project", name=path.stem, description=about, elements=elements, origin=[0.0] * 3
        )
        place = file.tell()
        file.write(json.dumps(index.entries).encode())
        file.seek(len(_START))
        file.write(uuid.UUID(project).bytes + struct.pack("<Q", place))


def _by_cell(rows: Rows) -> Iterator[tuple[str, Values]]:
    """East is slowest and up is fastest. What differs by part has an attribute for each domain."""
    stored, domains = rows.stored, rows.domains(_ALL)
    benches, lines, _ = stored.grid.shape
    bench, line, place = np.unravel_index(rows.blocks, stored.grid.shape)
    cells = (place * lines + lines - 1 - line) * benches + benches - 1 - bench
    del bench, line, place

    def spread(values: Values, members: Flags | slice = _ALL) -> Values:
        dense = np.full(math.prod(stored.grid.shape), np.nan, dtype=np.float32)
        dense[cells[members]] = (values.codes if isinstance(values, Labels) else values)[members]
        return Labels(dense, values.names) if isinstance(values, Labels) else dense

    is_split = bool(rows.parts and stored.domains)
    grades = {page.name: page for page in stored.of_kind(GRADE)}
    for column in rows.columns[len(rows.placing) :]:
        if not (is_split and column.of_part):
            yield column.name, spread(column.values(_ALL))
        elif column.name in grades:
            yield column.name, spread(rows.on_page(grades[column.name], _ALL))
        elif not isinstance(values := column.values(_ALL), Labels):
            for number in np.flatnonzero(np.bincount(domains)):
                yield (
                    f"{column.name} ({stored.titles[number - 1]})",
                    spread(values, domains == number),
                )
    for page in stored.of_kind(DOMAIN) if is_split else ():
        yield "Largest domain", spread(Labels(rows.on_page(page, _ALL) - 1, stored.titles))


class _Index:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._now = file, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self.entries: dict[str, dict[str, Any]] = {}

    def add(self, kind: str, **content: Any) -> str:
        key, dates = str(uuid.uuid4()), {"date_created": self._now, "date_modified": self._now}
        self.entries[key] = dates | content | {"__class__": kind}
        return key

    def element(self, kind: str, name: str, subtype: str, geometry: str, data: list[str]) -> str:
        content = {"subtype": subtype, "geometry": geometry, "data": data, "color": [37, 99, 168]}
        return self.add(kind, name=name, description="", **content)

    def data(self, name: str, values: Values, location: str) -> str:
        about = {"name": name, "description": "", "location": location}
        if not isinstance(values, Labels):
            return self.add("ScalarData", **about, array=self.array("ScalarArray", values))
        names, numbers = np.unique(values.names, return_inverse=True)
        codes = np.append(numbers, -1).astype(np.int16)[
            np.nan_to_num(values.codes, nan=-1).astype(np.int16)
        ]
        legend = self.add(
            "Legend",
            name=name,
            description="",
            values=self.add("StringArray", array=names.tolist()),
        )
        return self.add(
            "MappedData", **about, legends=[legend], array=self.array("ScalarArray", codes)
        )

    def array(self, kind: str, values: np.ndarray) -> str:
        start, dtype = self._file.tell(), "<f8" if values.dtype.kind == "f" else "<i8"
        packer = zlib.compressobj(1)
        for part in np.array_split(values, len(values) // _VALUES_AT_A_TIME + 1):
            self._file.write(packer.compress(part.astype(dtype).tobytes()))
        self._file.write(packer.flush())
        place = {"start": start, "dtype": dtype, "length": self._file.tell() - start}
        return self.add(kind, array=place)
