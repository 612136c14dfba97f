"""Tonnes, grade and metal above cut-offs."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..inputs.names import folded

ALL_DOMAINS = "All"
# The metal in a tonne of rock of grade 1, and that metal's unit.
GRADE_UNITS = {"percent": (0.01, "t"), "ppm": (1e-6, "t"), "g/t": (1e-3, "kg"), "ppb": (1e-6, "kg")}
_UNIT_NAMES = {
    "percent": "%|pct|perc|percent|pc",
    "ppm": "ppm|mg/?kg",
    "g/t": "g/t|gpt|_g_?t",
    "ppb": "ppb|[uμ]g/?kg",
}
_DEFAULT_CUTOFFS = 20


@dataclass(frozen=True)
class Curve:
    """What is at or above each cut-off. `metal` is tonnes times grade."""

    domain: str
    blocks: Integers
    tonnes: Floats
    metal: Floats

    @property
    def grades(self) -> Floats:
        return self.metal / np.where(self.tonnes > 0, self.tonnes, np.nan)


def unit_in_name(name: str) -> str | None:
    fits = (
        unit for unit, words in _UNIT_NAMES.items() if re.search(rf"({words})[\])]?$", folded(name))
    )
    return next(fits, None)


def default_cutoffs(grades: Floats) -> Floats:
    """Round steps through all but the top of some grades, from zero unless they lie far from it."""
    low, high = float(grades.min()), float(np.quantile(grades, 0.995))
    rough = (high - low) / _DEFAULT_CUTOFFS or abs(high) or 1.0
    decade = 10.0 ** math.floor(math.log10(rough))
    step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= rough)
    first = 0 if 0 <= low < high / 2 else math.floor(low / step)
    return np.array([float(f"{n * step:.10g}") for n in range(first, math.floor(high / step) + 1)])


def grade_tonnage(
    benches: Iterable[tuple[Floats, Integers]],
    cutoffs: Floats,
    block_tonnes: Floats,
    names: Sequence[str] = (),
    groups: Integers | None = None,
) -> list[Curve]:
    """The whole model's curve, and then that of each of `names` that has blocks.

    Each bench gives its blocks' grades and domains. A domain indexes `block_tonnes`, and `groups`,
    which says the name that it counts under. The cut-offs rise.
    """
    # Blocks are stored in 32 bits, where 0.3 is not quite 0.3.
    levels, width = cutoffs.astype(np.float32), len(cutoffs) + 1
    sums = np.zeros((2, len(block_tonnes) * width))
    for grades, domains in benches:
        cells = domains * width + np.searchsorted(levels, grades.astype(np.float32), side="right")
        sums += [np.bincount(cells, weights, sums.shape[1]) for weights in (None, grades)]
    blocks, totals = sums.reshape(2, -1, width)[:, :, :0:-1].cumsum(axis=2)[:, :, ::-1]
    members = [np.ones(len(block_tonnes), dtype=bool), *(groups == n for n in range(len(names)))]
    has_blocks = sums[0].reshape(-1, width).any(axis=1)
    return [
        Curve(
            name,
            (some @ blocks).astype(int),
            some * block_tonnes @ blocks,
            some * block_tonnes @ totals,
        )
        for name, some in zip([ALL_DOMAINS, *names], members)
        if has_blocks[some].any()
    ]
