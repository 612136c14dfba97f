"""Geosoft's binary grids, of version 2."""

from __future__ import annotations

import math
import struct
import zlib
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...runtime import limits
from ...runtime.arrays import Floats

_HEADER, _BLOCK_HEADER, _COMPRESSED = 512, 16, 1024
_KINDS = "uif"


def read_geosoft_grid(path: Path) -> tuple[Floats, tuple[float, ...]]:
    """The values from the top row down, with NaN for blanks, and their geotransform."""
    content = path.read_bytes()
    try:
        size, kind, along, vectors, order, *numbers = struct.unpack_from("<5i7d", content)
        step, gap, x, y, turn, base, factor = numbers
        if (
            min(along, vectors, step, gap) <= 0
            or abs(order) != 1
            or not factor
            or not np.isfinite(numbers).all()
        ):
            raise ValueError("its header is of another format")
        limits.refuse_above(
            limits.MAX_CELLS, along * vectors, f"cells in '{path.name}'", "Clip it."
        )
        stored = np.dtype(f"<{_KINDS[kind]}{size % _COMPRESSED}")
        body = (
            _inflated(content, along * vectors * stored.itemsize)
            if size > _COMPRESSED
            else content[_HEADER:]
        )
        raw = np.frombuffer(body, stored, along * vectors).reshape(vectors, along)
    except InputError:
        raise
    except (struct.error, zlib.error, IndexError, TypeError, ValueError) as error:
        raise InputError(f"'{path.name}' is no Geosoft grid that can be read: {error}.") from None
    if stored.kind == "f":
        is_blank = ~(np.abs(raw) < 1e31)
    else:
        is_blank = (
            np.abs(raw.astype(float)) >= np.iinfo(stored).max
            if stored.kind == "u"
            else raw <= -np.iinfo(stored).max
        )
    values = np.where(is_blank, np.nan, raw / factor + base)
    values, (width, height) = (values, (step, gap)) if order == 1 else (values.T, (gap, step))
    east, north = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    # The origin is the centre of the bottom left cell.
    left, top = -width / 2, (len(values) - 0.5) * height
    corner = x + left * east - top * north, y + left * north + top * east
    return values[::-1], (
        corner[0],
        width * east,
        height * north,
        corner[1],
        width * north,
        -height * east,
    )


def _inflated(content: bytes, most: int) -> bytes:
    (count,) = struct.unpack_from("<i", content, _HEADER + 8)
    offsets = struct.unpack_from(f"<{count}q", content, _HEADER + 16)
    body = bytearray()
    for offset in offsets:
        if len(body) < most:
            body += zlib.decompressobj().decompress(
                memoryview(content)[offset + _BLOCK_HEADER :], most - len(body)
            )
    return bytes(body)
