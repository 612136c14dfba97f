"""orefield:spatialfolds"""

import numpy as np

from ..contract.maps import FoldsSpec
from ..runtime.arrays import Integers
from ..runtime.progress import Progress
from ..validation.folds import spatial_folds
from ..validation.knndm import MAP_POINTS, held_out_distances


def run(spec: FoldsSpec, progress: Progress) -> Integers:
    progress.stage("Making the folds", 0, 1)
    folds = spatial_folds(
        spec.coordinates,
        spec.method,
        spec.count,
        spec.seed,
        map_points=spec.area.spread_points(MAP_POINTS) if spec.area else None,
        block_size=spec.block_size,
        groups=spec.groups,
    )
    sizes = np.bincount(folds)
    progress.note(
        f"{spec.count} folds of {sizes.min():,} to {sizes.max():,} samples. A held-out sample is a "
        f"median {np.median(held_out_distances(spec.coordinates, folds)):.4g} map units "
        "from the rest."
    )
    return folds + 1
