"""The rows of an exported model. Each column is made when it is asked for, as there may be many."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...runtime.arrays import Floats, Integers
from ...tables.labels import Labels
from ...tables.names import distinct_names
from ..class_rules import CLASSES
from ..stored import CLASS, DIAGNOSTIC, DOMAIN, GRADE, MINOR, SHARE, Page, StoredBlocks
from ..tonnage import Weighing
from .parts import BlockParts

type Values = Floats | Labels
_ROWS_AT_A_TIME = 250_000
_SHAPE = ("size_x", "size_y", "size_z", "rotation")
_DIAGNOSTICS = {"variance": "kriging_variance", "slope": "slope_of_regression", "passes": "pass"}


class Column(NamedTuple):
    """`of_part` says that it differs between the parts of one block."""

    name: str
    values: Callable[[slice], Values]
    of_part: bool = False


class Rows:
    """One for each block or, with `parts`, for each domain's part of it.

    The cut-off applies to the variable `key`, and to its localised grade where there is one.
    """

    def __init__(
        self,
        stored: StoredBlocks,
        further: Sequence[StoredBlocks],
        parts: BlockParts | None,
        weighing: Weighing,
        key: int,
        cutoff: float | None,
    ) -> None:
        self.stored, self.parts = stored, parts
        least = np.float32(-np.inf if cutoff is None else cutoff)  # as the grades are stored
        if parts:
            self._kept = np.flatnonzero(parts.localised[key] >= least).astype(np.int32)
            self.blocks = parts.blocks[self._kept]
        else:
            self.blocks = _blocks_above(stored, (stored.of_kind(GRADE) or stored.pages)[key], least)
        self._weighing = weighing
        shape = zip(_SHAPE, (*stored.grid.size, stored.grid.rotation), strict=True)
        self.placing = [
            *(Column(axis, partial(self._coordinate, n)) for n, axis in enumerate("xyz")),
            *(Column(name, partial(self._constant, value)) for name, value in shape),
        ]
        named = [*self.placing, *self._attributes(further)]
        names = distinct_names([column.name for column in named])
        self.columns = [c._replace(name=n) for c, n in zip(named, names, strict=True)]

    def chunks(self) -> Iterator[dict[str, Values]]:
        for start in range(0, len(self.blocks) or 1, _ROWS_AT_A_TIME):
            some = slice(start, start + _ROWS_AT_A_TIME)
            yield {column.name: column.values(some) for column in self.columns}

    @property
    def chunk_count(self) -> int:
        return max(-(-len(self.blocks) // _ROWS_AT_A_TIME), 1)

    def domains(self, some: slice) -> Integers:
        return self.parts.domains[self._kept[some]] if self.parts else 0 * self.blocks[some]

    def on_page(self, page: Page, some: slice) -> Floats:
        blocks, size = self.blocks[some], int(np.prod(self.stored.grid.shape[1:]))
        first, last = blocks[[0, -1]] // size if len(blocks) else (0, 0)
        return page.values[(slice(first, last + 1),)].ravel()[blocks - first * size]

    def _attributes(self, further: Sequence[StoredBlocks]) -> Iterator[Column]:
        """The first page, those of the further models, and then all the other pages."""
        models, seen = [self.stored, *further], set()
        pages = [(model, model.pages[0]) for model in models]
        pages += [(model, page) for model in models for page in model.pages[1:]]
        for model, page in pages:
            is_own = model is self.stored or model.domains == self.stored.domains
            if (once := page.kind in (DOMAIN, CLASS) and is_own) and page.kind in seen:
                continue
            seen |= {page.kind} if once else set()
            yield from self._of_page(model, page, is_own)
        if parts := self.parts:
            tonnes = self._weighing.volume * parts.shares * parts.densities
            amounts = {"share": parts.shares, "density": parts.densities}
            amounts |= {} if np.isnan(self._weighing.volume) else {"tonnes": tonnes}
            for number, page in enumerate(self.stored.of_kind(GRADE)):
                if number != self._weighing.variable:
                    amounts[f"{page.name}_localised"] = parts.localised[number]
            yield from (Column(n, partial(self._of_parts, v), True) for n, v in amounts.items())

    def _of_page(self, model: StoredBlocks, page: Page, is_own: bool) -> Iterator[Column]:
        read, grades = partial(self.on_page, page), self.stored.of_kind(GRADE)
        if page.kind == DOMAIN:
            codes = self.domains if (of_part := bool(self.parts) and is_own) else read
            for place, field in enumerate(model.fields):
                names = [classes[place] for classes in model.domains]
                yield Column(field, partial(_labelled, codes, names), of_part)
        elif page.kind == CLASS:
            yield Column(CLASS, partial(_labelled, read, CLASSES))
        elif page.kind == GRADE and self.parts and model is self.stored:
            estimates = self.parts.estimates[grades.index(page)]
            yield Column(page.name, partial(self._of_parts, estimates), True)
        elif page.kind in (GRADE, DIAGNOSTIC):
            yield Column(
                _DIAGNOSTICS.get(page.name, page.name) if page.kind != GRADE else page.name, read
            )
        elif page.kind == SHARE and not self.parts:
            yield Column(f"share_{page.name}", read)
        elif page.kind not in (SHARE, MINOR):
            yield Column(f"{page.name}_{page.kind}", read)

    def _of_parts(self, values: Floats, some: slice) -> Floats:
        return values[self._kept[some]]

    def _coordinate(self, axis: int, some: slice) -> Floats:
        grid, blocks = self.stored.grid, self.blocks[some]
        places = np.full(len(blocks), grid.corner[axis] + grid.steps[:, axis].sum() / 2)
        for count, step in zip(grid.shape[::-1], grid.steps[::-1, axis], strict=True):
            blocks, index = np.divmod(blocks, count)
            places += index * step
        return places.round(6)

    def _constant(self, value: float, some: slice) -> Floats:
        return np.full(len(self.blocks[some]), float(value))


def _labelled(codes: Callable[[slice], np.ndarray], names: Sequence[str], some: slice) -> Labels:
    return Labels(codes(some).astype(np.float32) - 1, names)


def _blocks_above(stored: StoredBlocks, page: Page, least: np.float32) -> Integers:
    benches = (page.values[(slice(n, n + 1),)] for n in range(stored.grid.shape[0]))
    found = [n * bench.size + np.flatnonzero(bench >= least) for n, bench in enumerate(benches)]
    return np.concatenate(found, dtype=np.int32, casting="same_kind")
