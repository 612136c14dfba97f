"""From composites straight to tonnes, for a script that needs no block model."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..drillholes.spacing import local_reach
from ..errors import InputError
from ..resources.block_grid import DEFAULT_METRES, BlockArea, plan_blocks
from ..resources.first_statement import first_statement
from ..resources.footprint import BlockFootprint
from ..resources.parcels import REALISATIONS
from ..resources.realisations import Realisations
from ..samples import Samples
from ..tables.units import METRES_IN, USUAL_DENSITY
from .grade_model import GradeModel
from .protocols import RECOMMENDED
from .splits import checked_holes


def grade_tonnage(
    composites: Samples,
    cutoffs: Sequence[float],
    length_unit: str,
    density: float = USUAL_DENSITY,
    block_size: float | None = None,
    seed: int = 0,
) -> list[dict[str, Any]]:
    """The rows that Grade and tonnage writes for a default model. `length_unit` is "m" or "ft".

    A density among the composites' further variables takes the place of `density`.
    """
    if not (metres := METRES_IN.get(length_unit)):
        raise InputError(f"The unit of length is 'm' or 'ft', not '{length_unit}'.")
    samples = checked_holes(composites, RECOMMENDED)
    points, reach = samples.coordinates, local_reach(samples)
    grid = plan_blocks(
        points, float(reach.distances.max()), block_size, default_size=DEFAULT_METRES / metres
    ).below(float(points[:, 2].max()))
    footprint = BlockFootprint(samples, BlockArea(grid, reach))
    geology = GradeModel(seed=seed).fit_geology(samples)
    parcels = Realisations(geology, footprint, REALISATIONS, seed).parcels
    titles, levels = geology.geometry.logs.domains.titles(), np.unique(cutoffs).astype(float)
    statement = first_statement(samples, grid, metres, parcels, [], titles, levels, density)
    return statement.rows(math.prod(grid.size) * metres**3, by_domain=False)
