"""The step in some logarithms between surveys, by generalised least squares where they meet.

Patches are laid along the borders, and each has its own mean. So a step is what all the patches
agree on, beyond what the ground itself does over the same distances.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from ..runtime.arrays import Flags, Floats, Integers

_PER_PATCH, _MOST_PATCHES, _NEIGHBOURS = 110, 40, 8
# In sample spacings: the range of a rough structure, and that of a smooth one with its weight.
_KERNELS = [
    (rough, smooth, weight) for rough in (1, 3, 12) for smooth, weight in ((1, 0), (6, 1), (30, 8))
]
_KERNELS += [(1, 3, 20), (1, 30, 300)]
_NUGGETS = np.geomspace(0.003, 100, 14)
_WIDEST_STEP = 3.0


class Steps(NamedTuple):
    """By survey, against the reference. They are NaN for a survey that meets no other."""

    steps: Floats
    errors: Floats


class Borders:
    """`surveys` number those of samples at distinct places. They serve any element."""

    def __init__(self, places: Floats, surveys: Integers, count: int) -> None:
        self._surveys, self._count, tree = surveys, count, KDTree(places)
        distances, near = tree.query(places, list(range(2, min(_NEIGHBOURS + 1, len(places)) + 1)))
        first, rank = np.nonzero(surveys[near] != surveys[:, None])
        second = near[first, rank]
        links = coo_array((np.ones(len(first)), (surveys[first], surveys[second])), (count, count))
        self.groups = csgraph.connected_components(links, directed=False)[1]
        self.at_border = np.isin(np.arange(len(places)), np.append(first, second))
        middles, self._patches = (places[first] + places[second]) / 2, list[Integers]()
        is_free = np.ones(len(places), dtype=bool)
        pairs = np.minimum(surveys[first], surveys[second]) * count + np.maximum(
            surveys[first], surveys[second]
        )
        turns = np.zeros(count**2)
        order = np.random.default_rng(0).permutation(len(first))
        # Each two surveys that meet take their turn, so that a short border gets a patch too.
        while len(order := order[is_free[first[order]] & is_free[second[order]]]):
            pair = order[turns[pairs[order]].argmin()]
            if len(self._patches) >= _MOST_PATCHES and turns[pairs[pair]] >= 2:
                break
            around = tree.query(middles[pair], min(4 * _PER_PATCH, len(places)))[1]
            own = np.union1d(around[is_free[around]][:_PER_PATCH], [first[pair], second[pair]])
            is_free[own], turns[pairs[pair]] = False, turns[pairs[pair]] + 1
            self._patches.append(own)
        spacing = 2 * float(np.median(distances[first, 0])) if len(first) else 1.0
        self._spectra = [_spectra(places[own] / (spacing or 1)) for own in self._patches]

    def steps(self, logs: Floats, references: Flags) -> Steps:
        """`references` have a step of zero. Each of `groups` needs one."""
        steps, errors = np.where(references, 0.0, np.nan), np.where(references, 0.0, np.nan)
        is_open = ~references & (np.bincount(self._surveys, minlength=self._count) > 0)
        if not self._patches or not is_open.any():
            return Steps(steps, errors)
        # By patch, kernel and nugget: the products of the surveys' flags and the values.
        products, log_determinants, freedom = [], 0.0, -int(is_open.sum())
        for own, (values, vectors) in zip(self._patches, self._spectra, strict=True):
            flags = np.eye(self._count)[self._surveys[own]][:, is_open]
            table = np.column_stack([np.ones(len(own)), flags, logs[own] - logs[own].mean()])
            turned, weights = vectors @ table, 1 / (values[:, None] + _NUGGETS[:, None])
            whole = (turned.mT[:, None] * weights[:, :, None]) @ turned[:, None]
            products.append(
                whole[..., 1:, 1:] - whole[..., 1:, :1] * whole[..., :1, 1:] / whole[..., :1, :1]
            )
            log_determinants += np.log(whole[..., 0, 0]) - np.log(weights).sum(axis=-1)
            freedom += len(own) - 1
        total = np.sum(products, axis=0)
        information = total[..., :-1, :-1] + np.eye(is_open.sum()) * 1e-9
        found = np.linalg.solve(information, total[..., :-1, -1:])[..., 0]
        sills = (total[..., -1, -1] - (found * total[..., :-1, -1]).sum(axis=-1)).clip(1e-12) / max(
            freedom, 1
        )
        costs = freedom * np.log(sills) + log_determinants + np.linalg.slogdet(information)[1]
        best = np.unravel_index(costs.argmin(), costs.shape)
        # A fault or a contact along the border shows as patches that disagree.
        scatter = _disagreement([each[best] for each in products], found[best]) / sills[best]
        variances = np.linalg.inv(information[best]).diagonal() * max(scatter, 1) * sills[best]
        steps[is_open], errors[is_open] = found[best], np.sqrt(variances)
        is_unknown = errors > _WIDEST_STEP
        return Steps(np.where(is_unknown, np.nan, steps), np.where(is_unknown, np.nan, errors))


def _spectra(places: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues of each kernel, and its eigenvectors as rows."""
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    kernels = [
        np.exp(-distances / rough) + weight * (1 + distances / smooth) * np.exp(-distances / smooth)
        for rough, smooth, weight in _KERNELS
    ]
    values, vectors = np.linalg.eigh(np.array(kernels))
    return values.clip(0), vectors.mT


def _disagreement(products: list[Floats], steps: Floats) -> float:
    """The mean square by which each patch's own steps differ from the common ones."""
    squares, freedom = 0.0, -len(steps)
    for own in products:
        information, left = own[:-1, :-1], own[:-1, -1] - own[:-1, :-1] @ steps
        values, vectors = np.linalg.eigh(information)
        is_seen = values > 1e-6
        squares += float(np.sum((left @ vectors)[is_seen] ** 2 / values[is_seen]))
        freedom += int(is_seen.sum())
    return squares / freedom if freedom > 2 else 0.0
