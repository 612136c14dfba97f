"""The training image, laid out so that one run of memory holds many far-apart candidates.

The image is cut into 256 tiles, which are stacked with the tile as the last axis. Comparing a node
with one place in all the tiles is then a few vector instructions. Neighbouring places would be as
quick, but are so alike that they would count as few candidates.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import distance_transform_edt

from ..runtime.arrays import Floats, Integers

BATCH = 256
COPIES = (1, 4, 16)  # of an image, which share the batch
# Values are whole numbers up to this, so that sixteen bits hold a distance.
LEVELS = 2**14 - 1


class InterleavedImage:
    def __init__(self, coded: Floats, guide: Floats | None, reach: int) -> None:
        """`coded` is by copy, row and column, with NaN for no data. The copies share the `guide`.

        Beyond the image and in its gaps, nodes see a mirror image and the nearest known cell.
        Refusing such places would starve the simulation of whatever lies near an edge.
        """
        side, is_gap = math.isqrt(BATCH // len(coded)), np.isnan(coded)
        size = -(-np.array(coded.shape[1:]) // side)
        tops, lefts = np.linspace(0, coded.shape[1:] - size, side).round().astype(int).T

        def stacked(image: np.ndarray, margin: int) -> np.ndarray:
            padded = np.pad(image, [(0, 0), (margin, margin), (margin, margin)], "symmetric")
            tiles = sliding_window_view(padded, tuple(size + 2 * margin), (1, 2))[
                :, tops[:, None], lefts
            ]
            return np.ascontiguousarray(np.moveaxis(tiles.reshape(BATCH, *tiles.shape[-2:]), 0, -1))

        nearest = distance_transform_edt(is_gap[0], return_distances=False, return_indices=True)
        self.values: Integers = stacked(coded[:, nearest[0], nearest[1]].astype(np.int16), reach)
        self.row_step = self.values.shape[1] * BATCH
        places = np.arange(self.values.size, step=BATCH).reshape(self.values.shape[:2])
        self.starts = places[reach:-reach, reach:-reach].ravel()
        # The rest are by place and slot. They are read at the candidate alone, and need no margin.
        self.sources = stacked(
            np.arange(coded.size, dtype=np.int32).reshape(coded.shape), 0
        ).reshape(-1, BATCH)
        self.places = np.empty(coded.size, dtype=np.int32)  # where each of the image's cells is
        self.places[self.sources] = np.arange(len(self.sources))[:, None]
        guides = np.broadcast_to(0 if guide is None else guide, coded.shape)
        self.guides = np.where(is_gap, -1, guides).astype(np.int16).ravel()[self.sources]
        self.usable = np.flatnonzero((self.guides >= 0).any(axis=1))
        self.known_share = (self.guides[self.usable] >= 0).mean()
