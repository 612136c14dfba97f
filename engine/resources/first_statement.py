"""The tonnes of a model that has just been made. By default, round a usual cut-off."""

import math
from collections.abc import Sequence

import numpy as np

from ..runtime.arrays import Floats
from ..runtime.grid_file import GridValues
from ..samples import Samples
from ..tables.units import USUAL_DENSITY
from .block_grid import BlockGrid
from .parcels import Parcels, usual_cutoff
from .statement import NO_REALISATIONS, Commodity, Statement
from .tonnage import tally_benches, tally_parcels

_AROUND_THE_USUAL = np.array([0, 0.5, 1, 1.5, 2, 3])


def first_statement(
    samples: Samples,
    grid: BlockGrid,
    metres: float | None,
    parcels: Parcels | None,
    estimates: Sequence[GridValues],
    domains: Sequence[str],
    cutoffs: Floats | None = None,
    density: float = USUAL_DENSITY,
) -> Statement:
    """From the `parcels`, or else from the `estimates` of each variable."""
    commodities = [Commodity(each.name, each.unit) for each in samples.variables]
    weighed = next((n for n, each in enumerate(commodities) if each.is_density and metres), None)
    tonnes = math.prod(grid.size) * (metres or 1) ** 3
    tonnes *= density if metres and weighed is None else 1
    usual = parcels.usual_cutoff() if parcels else usual_cutoff(samples.values, samples.lengths)
    if cutoffs is None:
        cutoffs = np.unique([float(f"{usual * factor:.3g}") for factor in _AROUND_THE_USUAL])
    if parcels:
        by_parcel = tonnes * (np.ones(1) if weighed is None else parcels.grades[weighed])
        tally = tally_parcels(
            parcels, parcels.grades[0], cutoffs, by_parcel, len(domains) or 1, False
        )
    else:
        benches = (
            np.concatenate([e[(slice(n, n + 1),)] for e in estimates]) for n in range(grid.shape[0])
        )
        parts = ((b, None, None if weighed is None else b[weighed]) for b in benches)
        tally = tally_benches(parts, 0, cutoffs, np.array([tonnes]), len(estimates))
    return Statement(
        commodities,
        0,
        cutoffs,
        int(np.searchsorted(cutoffs, usual)),
        tally.curves(domains if parcels else ()),
        grid.size,
        f"an assumed {density} t/m³" if weighed is None else commodities[weighed].name,
        len(parcels.shares) if parcels else 0,
        cautions=[] if parcels else [f"{NO_REALISATIONS}Use the recommended protocol for tonnes."],
        is_weighed=bool(metres),
    )
