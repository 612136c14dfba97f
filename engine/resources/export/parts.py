"""Each domain's part of each block, with grades that add up to the statement's tonnes."""

import numpy as np

from ...runtime.arrays import Floats, Integers
from ...runtime.progress import SILENT, Progress
from ..parcels import Parcels
from ..stored import CLASS, GRADE, MINOR, SHARE, Page, StoredBlocks
from ..tonnage import Weighing
from .localisation import Localisation

_LEAST_SHARE = 2.0**-11
_FITTING_STEPS = 10


class BlockParts:
    """They are in the order of their `blocks`. `estimates` and `localised` are by variable.

    With a `key` variable the others follow it. With none, each is localised on its own.
    """

    def __init__(
        self,
        stored: StoredBlocks,
        parcels: Parcels,
        weighing: Weighing,
        key: int | None,
        progress: Progress = SILENT,
    ) -> None:
        benches = [_of_bench(stored, number) for number in range(stored.grid.shape[0])]
        self.blocks, self.domains, self.shares, classes, self.estimates = (
            np.concatenate(part, axis=-1) for part in zip(*benches, strict=True)
        )
        del benches
        kinds = len(weighing.typed)
        groups = classes.astype(np.int16) * kinds + self.domains
        of_parcel = (parcels.classes if len(parcels.classes) else 0) * kinds + parcels.domains
        self.localised, expected = self.estimates.copy(), self.estimates.copy()
        self.densities = weighing.densities(self.domains, self.estimates).astype(np.float32)
        self._fit_shares(groups, kinds, of_parcel, parcels.shares.mean(axis=0) * parcels.weights)
        present = np.intersect1d(np.flatnonzero(np.bincount(groups)), of_parcel)
        for number, group in enumerate(present):
            progress.update(number / len(present))
            own, theirs = np.flatnonzero(groups == group), parcels.subset(of_parcel == group)
            found = Localisation(stored.grid, self.blocks[own], self.shares[own], theirs, weighing)
            self.densities[own], self.localised[:, own] = found.of(self.estimates[:, own], key)
            expected[:, own] = found.panel_means
        self._share_out(expected, weighing.variable)

    def _fit_shares(
        self, groups: Integers, kinds: int, of_parcel: Integers, volumes: Floats
    ) -> None:
        """The realisations give a domain a little more or less than its expected volume."""
        mixed = np.flatnonzero(self.shares < 1 - _LEAST_SHARE)
        if not len(mixed):
            return
        size = (max(groups.max(), of_parcel.max()) // kinds + 1) * kinds
        wanted, found = (
            np.bincount(of_parcel, volumes, size),
            np.bincount(groups, self.shares, size),
        )
        own, shares = groups[mixed], self.shares[mixed].astype(float)
        blocks = np.unique(self.blocks[mixed], return_inverse=True)[1]
        wanted -= found - np.bincount(own, shares, size)
        # The largest domain of each class takes up the difference.
        is_free = (
            found.reshape(-1, kinds) == found.reshape(-1, kinds).max(axis=1)[:, None]
        ).ravel()
        totals, odds = np.bincount(blocks, shares), np.ones(size)
        for _ in range(_FITTING_STEPS):
            fitted = shares * odds[own]
            fitted *= (totals / np.bincount(blocks, fitted))[blocks]
            ratios = wanted / np.maximum(np.bincount(own, fitted, size), 1e-12)
            odds = np.where(is_free, 1, np.clip(odds * ratios, 0.5, 2))
        self.shares[mixed] = fitted.round(5)

    def _share_out(self, expected: Floats, density: int | None) -> None:
        """A block's estimate goes to its parts in the ratio of their domains' grades nearby."""
        mixed = np.flatnonzero(self.shares < 1 - _LEAST_SHARE)
        blocks = np.unique(self.blocks[mixed], return_inverse=True)[1]
        for number, (estimates, usual) in enumerate(zip(self.estimates, expected, strict=True)):
            masses = self.shares[mixed] * (1 if number == density else self.densities[mixed])
            means = (np.bincount(blocks, masses * usual[mixed]) / np.bincount(blocks, masses))[
                blocks
            ]
            estimates[mixed] *= np.divide(usual[mixed], means, np.ones(len(mixed)), where=means > 0)


def _of_bench(stored: StoredBlocks, number: int) -> tuple[np.ndarray, ...]:
    def flat(page: Page) -> Floats:
        return page.values[(slice(number, number + 1),)].ravel()

    grades = np.array(list(map(flat, stored.of_kind(GRADE))))
    known, pages = np.flatnonzero(~np.isnan(grades[0])), stored.of_kind(SHARE)
    shares = np.array([flat(page)[known] for page in pages] or [np.ones(len(known))])
    codes = np.array([stored.titles.index(page.name) + 1 for page in pages] or [1], np.int16)
    codes = codes[:, None].repeat(len(known), axis=1)
    for minor in (np.nan_to_num(flat(page)[known]) for page in stored.of_kind(MINOR)):
        shares = np.vstack([shares, (1 - shares.sum(axis=0)) * (minor > 0)])
        codes = np.vstack([codes, minor.astype(np.int16)])
    places, kinds = np.nonzero(shares.T > _LEAST_SHARE)
    cells = known[places]
    classes = sum((flat(page)[cells] for page in stored.of_kind(CLASS)), np.zeros(len(cells)))
    return (
        (number * grades.shape[1] + cells).astype(np.int32),
        codes[kinds, places],
        shares[kinds, places].astype(np.float32),
        classes.astype(np.int8),
        grades[:, cells].astype(np.float32),
    )
