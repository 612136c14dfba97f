"""Domains that the user has drawn as solids."""

from dataclasses import replace

import numpy as np

from ...covariate import Covariate
from ...errors import InputError
from ...runtime.arrays import Flags, Floats
from ...runtime.progress import SILENT, Progress
from ...samples import Samples
from ...tables.names import bare, listed
from ..solids.filling import Solids
from .domains import UNLOGGED, Domains

FIELD, OUTSIDE = "Solid", "Outside the solids"
# Fewer composites than this are strays, which must not speak for all the ground outside.
_LEAST_SHARE_OUTSIDE = 0.05


def within_solids(samples: Samples, solids: Solids, progress: Progress = SILENT) -> Samples:
    """With the solid of each as its only domain. A log that names the solids is believed."""
    names = (*(solid.name for solid in solids.solids), OUTSIDE)
    codes, keys = solids.at(samples.coordinates), list(map(bare, names))
    if (codes == len(names) - 1).all():
        raise InputError("No composite lies in any solid. Check the solids' coordinates and unit.")
    for field, logged in zip(samples.fields, samples.domains.T, strict=True):
        named = np.array([keys.index(k) if k in keys else -1 for k in map(bare, field.class_names)])
        if not (named >= 0).any():
            progress.warn(f"The solids take the place of {field.name}, which names none of them.")
            continue
        progress.note(f"Where {field.name} names a solid, the composite belongs to that solid.")
        own = np.append(named, -2)[np.nan_to_num(logged, nan=-1).astype(int)]
        codes[(own == -1) & np.isin(codes, named)] = len(names) - 1
        codes[own >= 0] = own[own >= 0]
    coded = replace(samples, domains=codes[:, None] * 1.0, fields=(Covariate(FIELD, True, names),))
    is_outside = codes == len(names) - 1
    if samples.lengths @ is_outside < _LEAST_SHARE_OUTSIDE * samples.lengths.sum():
        coded = coded.subset(~is_outside)
    if empty := [
        names[n] for n in np.setdiff1d(range(len(names)), coded.domains[:, 0]).astype(int)
    ]:
        progress.note(f"These have too few composites, and aren't estimated: {listed(empty)}.")
    return coded


def is_sampled(samples: Samples, solids: Solids, edges: Floats, centres: Floats) -> Flags:
    """Whether each block has some part in a solid that has composites."""
    sampled = np.unique(samples.domains[:, 0]).astype(int)
    return np.asarray(solids.shares(centres, edges)[:, sampled].any(axis=1))


class GivenBodies:
    """It answers as `Bodies` does, with no doubt. Unsampled ground has no share."""

    is_certain = True

    def __init__(self, solids: Solids, samples: Samples, domains: Domains) -> None:
        self._solids, codes = solids, np.arange(len(solids.solids) + 1.0)
        labels = domains.logged_combinations(codes[:, None])
        is_known = np.isin(codes, samples.domains[:, 0]) & (labels != UNLOGGED)
        self._to_domains = np.eye(len(domains.combinations))[labels] * is_known[:, None]

    def shares(self, points: Floats, tuning: object, edges: Floats) -> tuple[Floats, Floats]:
        shares = self._solids.shares(points, edges) @ self._to_domains
        # A held-out hole may be alone in its solid.
        shares[~shares.any(axis=1), 0] = 1
        return shares, np.zeros(len(points))
