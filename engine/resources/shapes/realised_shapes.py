"""Realisations of the geometry: each domain's share of each block."""

import numpy as np
from scipy.special import ndtr, ndtri

from ...geostats.gaussian_simulation import mirrored
from ...runtime.arrays import Floats
from .geology import Geology
from .given import GivenBodies
from .sheets import NO_SHEET, Layout, Parts

# Part of the error moves all contacts one way, as the rule that places them may be biased.
_SHARED = 0.25


class RealisedShapes:
    def __init__(
        self, geology: Geology, edges: Floats, count: int, rng: np.random.Generator
    ) -> None:
        self.geometry, self._edges, self._count = geology.geometry, edges, count
        self._sheets = self.geometry.sheets.sheets
        samples, labels, count = geology.samples, geology.labels, len(geology.groups)
        lengths = np.bincount(labels, samples.lengths, count)
        means = np.bincount(labels, samples.lengths * samples.values, count) / (lengths + 1e-300)
        self._ranks = np.argsort(np.argsort(means, kind="stable"))
        self._surfaces = [sheet.simulate(self._count, rng) for sheet in self._sheets]
        bodies = self.geometry.bodies
        if isinstance(bodies, GivenBodies) or bodies.is_certain:
            return
        shifts = _SHARED * rng.standard_normal((self._count + 1) // 2, dtype=np.float32)
        self._shifts = mirrored(shifts, self._count)
        # The contacts that matter most are those of the field that best explains the grade.
        explained = [
            np.sum(
                np.bincount(classes, lengths * means) ** 2
                / (np.bincount(classes, lengths) + 1e-300)
            )
            for classes in self.geometry.logs.domains.combinations.T
        ]
        self._contacts = bodies.simulate(int(np.argmax(explained)), self._count, rng)

    def parts(self, centres: Floats, layout: Layout) -> tuple[Parts, Floats]:
        """Also each part's share of its block, in each realisation."""
        parts, sources = self.geometry.sheets.parts(layout)
        shares = self._bodies(centres, layout)[sources]
        if self._sheets:
            filled = np.zeros((len(centres), self._count), dtype=np.float32)
            for number, (near, _) in enumerate(layout.sheets):
                own = self._sheets[number].realised(self._surfaces[number], near, self._edges)
                filled[near.members] += own
                members = parts.sheets == number
                shares[members] *= own[np.searchsorted(near.members, parts.blocks[members])]
            filled, is_body = filled[parts.blocks], parts.sheets[:, None] == NO_SHEET
            shares *= np.where(is_body, np.maximum(1 - filled, 0), 1 / np.maximum(filled, 1))
        return parts, shares

    def _bodies(self, centres: Floats, layout: Layout) -> Floats:
        """One field of errors picks among each block's domains, which are lined up by grade."""
        blocks, domains = np.nonzero(layout.bodies)
        shares = layout.bodies[blocks, domains, None].astype(np.float32).repeat(self._count, axis=1)
        is_mixed = np.bincount(blocks) > 1
        if self.geometry.bodies.is_certain or not is_mixed.any():
            return shares
        _, errors, variances = self._contacts.parts(centres[is_mixed])
        members = np.flatnonzero(is_mixed[blocks])
        members = members[np.lexsort((self._ranks[domains[members]], blocks[members]))]
        rows, expected = (is_mixed.cumsum() - 1)[blocks[members]], layout.bodies[blocks, domains]
        is_last = np.diff(rows, append=-1) != 0
        limits = ndtri((expected[members].cumsum() - rows).clip(0, 1))[~is_last, None]
        doubt = layout.doubt[is_mixed].clip(0, 0.98)
        errors *= np.sqrt((1 - _SHARED**2) / (variances + 1e-12))[:, None].astype(np.float32)
        errors = (errors + self._shifts) * np.sqrt(doubt / (1 - doubt))[:, None].astype(np.float32)
        limits = (limits / np.sqrt(1 - doubt[rows[~is_last], None])).astype(np.float32)
        below = np.ones((len(members), self._count), dtype=np.float32)
        below[~is_last] = ndtr(limits - errors[rows[~is_last]])
        below[1:] -= below[:-1] * ~is_last[:-1, None]
        shares[members] = below.clip(0)
        return shares
