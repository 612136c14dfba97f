"""A grid's values in a .npy file, so that no grid has to fit in memory."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .arrays import Window


class GridValues(Protocol):
    """A NumPy array or a `GridFile`."""

    def __getitem__(self, window: Window, /) -> NDArray[Any]: ...

    def __setitem__(self, window: Window, values: NDArray[Any], /) -> None: ...


@dataclass(frozen=True)
class GridFile:
    """The file is mapped only during each access: memory stays flat, and Windows can delete it."""

    path: str

    @classmethod
    def create(cls, path: Path, shape: tuple[int, ...], dtype: str) -> GridFile:
        with path.open("wb") as file:
            header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
            size = file.tell() + int(np.prod(shape)) * np.dtype(dtype).itemsize
            file.truncate(size)
            # Writing through a memory map to a full disk kills the process, so claim the space.
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, size)
        return cls(str(path))

    def __getitem__(self, window: Window, /) -> NDArray[Any]:
        return np.array(np.load(self.path, mmap_mode="r")[window])

    def __setitem__(self, window: Window, values: NDArray[Any], /) -> None:
        np.load(self.path, mmap_mode="r+")[window] = values
