"""All the sheets of a deposit, laid over its bodies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...drillholes.intercepts import Intercepts
from ...runtime.arrays import Flags, Floats, Integers
from ...samples import Samples
from .sheet import Near, Sheet
from .stacks import find_stack

NO_SHEET = -1
_MOST_STACKS, _MOST_SHEETS = 3, 30
_MOST_INTERCEPTS_PER_HOLE = 8
_THICKEST = 0.6  # in spacings
_LEAST_SHARE_IN_SHEETS = 0.6
FieldClass = tuple[int, int]


class Parts(NamedTuple):
    """The part of a block that one domain is expected to fill, as a body or in one sheet."""

    blocks: Integers
    domains: Integers
    sheets: Integers
    shares: Floats


class Layout(NamedTuple):
    """The bodies' shares of some blocks as if there were no sheets, and then each sheet's."""

    bodies: Floats
    doubt: Floats
    sheets: list[tuple[Near, Floats]]


class Sheets:
    """The sheets of some classes, in some of the holes. `of_sample` numbers them."""

    def __init__(
        self,
        samples: Samples,
        labels: Integers,
        combinations: Integers,
        members: Flags,
        sheeted: Sequence[FieldClass],
    ) -> None:
        """`labels` are the samples' domains, and `combinations` each domain's classes."""
        used = np.flatnonzero(members)
        samples = samples.subset(used)
        self.sheets: list[Sheet] = []
        self.classes: list[FieldClass] = []
        self.of_sample = np.full(len(members), NO_SHEET)
        self.swaps: list[Integers] = []
        for field, number in sheeted:
            is_free = (combinations[labels[used], field] == number) & (
                self.of_sample[used] == NO_SHEET
            )
            for sheet, own in _find_sheets(samples, is_free):
                self.of_sample[used[own]] = len(self.sheets)
                self.sheets.append(sheet)
                self.classes.append((field, number))
                self.swaps.append(_swaps(combinations, field, labels[used[own]]))
        self.outside = members & (self.of_sample == NO_SHEET)

    def near(self, points: Floats, edges: Floats) -> list[tuple[Near, Floats]]:
        return [sheet.near(points, edges) for sheet in self.sheets]

    def parts(self, layout: Layout) -> tuple[Parts, Integers]:
        """The bodies' parts come first. Also, for each part, the one of those that it comes from.

        Within a sheet, the other fields keep the classes that the bodies have there.
        """
        blocks, domains = np.nonzero(layout.bodies)
        shares, filled = layout.bodies[blocks, domains], np.zeros(len(layout.bodies))
        for near, own in layout.sheets:
            filled[near.members] += own
        no_sheet, sources = np.full(len(blocks), NO_SHEET), [np.arange(len(blocks))]
        found = [Parts(blocks, domains, no_sheet, shares * np.maximum(1 - filled, 0)[blocks])]
        for number, (near, own) in enumerate(layout.sheets):
            by_block = np.zeros(len(filled))
            by_block[near.members] = own / np.maximum(filled[near.members], 1)
            sources.append(some := np.flatnonzero(by_block[blocks]))
            swapped, within = self.swaps[number][domains[some]], by_block[blocks[some]]
            found.append(Parts(blocks[some], swapped, 0 * some + number, shares[some] * within))
        return Parts(*map(np.concatenate, zip(*found, strict=True))), np.concatenate(sources)

    def over(self, layout: Layout) -> Floats:
        """Each domain's share of each block."""
        parts, shares = self.parts(layout)[0], np.zeros(layout.bodies.shape)
        np.add.at(shares, (parts.blocks, parts.domains), parts.shares)
        return shares


def _find_sheets(samples: Samples, is_inside: Flags) -> list[tuple[Sheet, Flags]]:
    """Each with its samples. There are none unless thin sheets explain most of the class."""
    if not is_inside.any() or is_inside.all():
        return []
    intercepts, found = Intercepts.of(samples, is_inside), []
    if len(intercepts.holes) > _MOST_INTERCEPTS_PER_HOLE * len(np.unique(intercepts.holes)):
        return []
    is_free = np.ones(len(intercepts.holes), dtype=bool)
    for _ in range(_MOST_STACKS):
        if not (stack := find_stack(intercepts, np.flatnonzero(is_free))):
            break
        across = intercepts.lengths * np.abs(intercepts.headings @ stack.frame[2])
        for number in range(stack.sheets.max() + 1):
            if np.median(across[own := stack.sheets == number]) < _THICKEST * stack.spacing:
                found.append((stack, number))
                is_free &= ~own
    explained = intercepts.lengths[~is_free].sum() / intercepts.lengths.sum()
    if explained < _LEAST_SHARE_IN_SHEETS or len(found) > _MOST_SHEETS:
        return []
    return [
        (
            Sheet(samples, intercepts, *each),
            is_inside & (each[0].sheets == each[1])[intercepts.of_sample],
        )
        for each in found
    ]


def _swaps(combinations: Integers, field: int, labels: Integers) -> Integers:
    """For each domain, the one in a sheet with these `labels` that is most like it."""
    counts = np.bincount(labels, minlength=len(combinations))
    others = np.delete(combinations, field, axis=1)
    alike = (others[:, None] == others).sum(axis=2) + counts / (counts.sum() + 1)
    return np.where(counts > 0, alike, -1).argmax(axis=1)
