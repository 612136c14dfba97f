"""Grids that a job makes as it finds that it needs them."""

from collections.abc import Mapping
from pathlib import Path

from .grid_file import GridFile


class ScratchGrids(dict[str, GridFile]):
    def __init__(self, given: Mapping[str, GridFile], folder: str, shape: tuple[int, ...]) -> None:
        super().__init__(given)
        self._folder, self._shape = folder, shape

    def __missing__(self, key: str) -> GridFile:
        self[key] = GridFile.create(Path(self._folder, f"{key}.npy"), self._shape, "float32")
        return self[key]
