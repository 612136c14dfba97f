"""Tonnes, grade and metal above cut-offs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..geostats.bounds import ensemble_bounds
from ..runtime.arrays import Floats, Integers
from .parcels import Parcels

ALL_DOMAINS = "All"
_DEFAULT_CUTOFFS = 20


@dataclass(frozen=True)
class Curve:
    """What is at or above each cut-off. `metals` are tonnes times grade, with a row per variable.

    With realisations, the figures are their means, and each range has a low and a high row.
    Parts of blocks add up to `blocks`.
    """

    domain: str
    blocks: Floats
    tonnes: Floats
    metals: Floats
    tonnes_range: Floats
    metal_ranges: Floats

    @property
    def metal(self) -> Floats:
        return self.metals[0]

    @property
    def grades(self) -> Floats:
        return self.metals / np.where(self.tonnes > 0, self.tonnes, np.nan)


def default_cutoffs(grades: Floats, at_least: float = -np.inf) -> Floats:
    """Round steps through all but the top of some grades, from zero unless they lie far from it."""
    low, high = float(grades.min()), max(float(np.quantile(grades, 0.995)), at_least)
    rough = (high - low) / _DEFAULT_CUTOFFS or abs(high) or 1.0
    decade = 10.0 ** math.floor(math.log10(rough))
    step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= rough)
    first = 0 if 0 <= low < high / 2 else math.floor(low / step)
    return np.array([float(f"{n * step:.10g}") for n in range(first, math.floor(high / step) + 1)])


class Tally:
    """Sums by realisation, domain and cut-off, for `curves`. The cut-offs rise."""

    def __init__(
        self, cutoffs: Floats, domains: int, variables: int, realisations: int = 1
    ) -> None:
        # Grades are stored in 32 bits, where 0.3 is not quite 0.3.
        self._levels = cutoffs.astype(np.float32)
        self._sums = np.zeros((realisations, 2 + variables, domains, len(cutoffs) + 1))

    def add(
        self,
        cut: Floats,
        domains: Integers,
        blocks: Floats,
        tonnes: Floats,
        grades: Sequence[Floats] | Floats,
        realisation: int = 0,
    ) -> None:
        """Some blocks or parts of blocks. The cut-off applies to `cut`."""
        sums = self._sums[realisation]
        steps = np.searchsorted(self._levels, cut.astype(np.float32), side="right")
        cells = domains * sums.shape[2] + steps
        for total, weights in zip(
            sums, [blocks, tonnes, *(tonnes * g for g in grades)], strict=True
        ):
            total += np.bincount(cells, weights, total.size).reshape(total.shape)

    def curves(self, labels: Sequence[str] = ()) -> list[Curve]:
        """The whole model's, and then one for each of the domains' `labels` that has blocks."""
        above = self._sums[..., :0:-1].cumsum(axis=-1)[..., ::-1]
        has_blocks = self._sums[:, 0].any(axis=(0, 2))
        members = [(name, np.array(labels) == name) for name in sorted(set(labels))]
        return [
            _curve(name, above[:, :, some].sum(axis=2))
            for name, some in [(ALL_DOMAINS, np.ones(len(has_blocks), dtype=bool)), *members]
            if has_blocks[some].any()
        ]


def tally_parcels(
    parcels: Parcels,
    cut: Floats,
    cutoffs: Floats,
    block_tonnes: Floats,
    domains: int,
    diluted: bool,
) -> Tally:
    """`cut` is what the cut-off applies to, and `block_tonnes` what a whole block would weigh.

    Both are by realisation and parcel. If `diluted`, whole blocks are taken or left.
    """
    tally = Tally(cutoffs, domains, len(parcels.grades), len(parcels.shares))
    masses = parcels.shares * block_tonnes
    cut = parcels.whole_blocks(cut, masses) if diluted else cut
    for number, shares in enumerate(parcels.shares):
        blocks, tonnes = shares * parcels.weights, masses[number] * parcels.weights
        tally.add(cut[number], parcels.domains, blocks, tonnes, parcels.grades[:, number], number)
    return tally


def tally_benches(
    benches: Iterable[tuple[Floats, Integers | None, Floats | None]],
    cut: int,
    cutoffs: Floats,
    block_tonnes: Floats,
    variables: int,
) -> Tally:
    """Of single estimates. Each bench gives its grades by variable, its domains, and its densities.

    A block's tonnes are its domain's `block_tonnes`, times its density if it has one.
    """
    tally = Tally(cutoffs, len(block_tonnes), variables)
    for grades, codes, densities in benches:
        known = ~np.isnan(grades[0])
        domains = np.zeros(known.sum(), int) if codes is None else codes[known]
        tonnes = block_tonnes[domains] * (1 if densities is None else densities[known])
        tally.add(grades[cut][known], domains, np.ones(len(domains)), tonnes, grades[:, known])
    return tally


def _curve(name: str, sums: Floats) -> Curve:
    means = sums.mean(axis=0)
    ranges = ensemble_bounds(sums).swapaxes(0, 1)
    ranges = ranges if len(sums) > 1 else np.full(ranges.shape, np.nan)
    return Curve(name, means[0], means[1], means[2:], ranges[1], ranges[2:])
