"""orefield:spatialfolds"""

import numpy as np

from ..map_area import MapArea
from ..runtime.arrays import Floats, Integers
from ..runtime.progress import Progress
from ..validation.folds import spatial_folds
from ..validation.knndm import MAP_POINTS, held_out_distances


def run(
    coordinates: Floats,
    method: str,
    count: int,
    area: MapArea | None,
    block_size: float | None,
    groups: Integers | None,
    seed: int,
    progress: Progress,
) -> Integers:
    """Return each sample's fold, from 1."""
    progress.stage("Making the folds", 0, 1)
    folds = spatial_folds(
        coordinates,
        method,
        count,
        seed,
        map_points=area.spread_points(MAP_POINTS) if area else None,
        block_size=block_size,
        groups=groups,
    )
    sizes = np.bincount(folds)
    progress.note(
        f"{count} folds of {sizes.min():,} to {sizes.max():,} samples. A held-out sample is a "
        f"median {np.median(held_out_distances(coordinates, folds)):.4g} map units from the rest."
    )
    return folds + 1
