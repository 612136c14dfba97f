"""Cuts ground into compact boxes of equal weight."""

from collections.abc import Iterator

import numpy as np

from ..runtime.arrays import Floats, Integers


def panels(
    places: Floats, weights: Floats, count: int, others: Floats | None = None
) -> Iterator[tuple[Integers, Integers]]:
    """For each of at most `count` boxes, its members among `places` and among the `others`."""
    others = np.empty((0, 3)) if others is None else others
    waiting = [(np.arange(len(places)), np.arange(len(others), dtype=np.int32), count)]
    while waiting:
        own, theirs, count = waiting.pop()
        mass = weights[own]
        if count > 1 and mass.any():
            mean = np.average(places[own], axis=0, weights=mass)
            axis = int(np.argmax(mass @ (places[own] - mean) ** 2))
            levels, of_place = np.unique(places[own, axis], return_inverse=True)
            if len(shares := np.bincount(of_place, mass).cumsum()[:-1] / mass.sum()):
                last = int(np.abs(shares - count // 2 / count).argmin())
                cut, first = levels[last : last + 2].mean(), round(count * shares[last])
                is_low, are_low = places[own, axis] < cut, others[theirs, axis] < cut
                first = min(max(first, 1), count - 1)
                waiting.append((own[is_low], theirs[are_low], first))
                waiting.append((own[~is_low], theirs[~are_low], count - first))
                continue
        yield own, theirs
