"""A hole's path by minimum curvature: a circular arc from each survey station to the next."""

import numpy as np

from ..runtime.arrays import Floats, Integers

_DEGREES_PER_VERTEX = 1.0
_NUDGE = 0.1
_APART, _AT_ONCE = 2.0**20, 50_000


def directions(azimuths: Floats, dips: Floats) -> Floats:
    """Unit vectors of (east, north, up), from degrees. Here dips are positive downwards."""
    azimuths, dips = np.radians(azimuths), np.radians(dips)
    level = np.cos(dips)
    return np.column_stack([level * np.sin(azimuths), level * np.cos(azimuths), -np.sin(dips)])


def doglegs(headings: Floats) -> Floats:
    """The angle between each unit vector and the next, in radians. It is exact for tiny ones."""
    before, after = headings[:-1], headings[1:]
    apart, together = np.linalg.norm([after - before, after + before], axis=2)
    return 2 * np.arctan2(apart, together)


class _Arcs:
    """Each leg runs from one station to the next, and turns by its angle."""

    _depths: Floats
    _headings: Floats
    _angles: Floats
    _stations: Floats

    def _on(self, legs: Integers, depths: Floats) -> Floats:
        return self._stations[legs] + self._along(legs, depths - self._depths[legs])

    def _along(self, legs: Integers, distances: Floats) -> Floats:
        """The chord from each leg's start. It points along the arc's heading at half the way."""
        angles = self._angles[legs] / np.pi  # in half turns, as np.sinc takes them
        half = distances / (self._depths[legs + 1] - self._depths[legs]) / 2
        before, after, whole = np.sinc([(1 - half) * angles, half * angles, angles])
        heading = ((1 - half) * before / whole)[:, None] * self._headings[legs]
        heading += (half * after / whole)[:, None] * self._headings[legs + 1]
        return heading * (distances * after)[:, None]


class HolePath(_Arcs):
    """It runs straight from the collar to the first station, and on from the last.

    >>> path = HolePath(np.zeros(3), np.array([0.0]), directions(np.array([90]), np.array([30])))
    >>> path.at(np.array([100.0])).round(1).tolist()
    [[86.6, 0.0, -50.0]]
    """

    def __init__(self, collar: Floats, depths: Floats, headings: Floats) -> None:
        """The stations' depths rise, and there is at least one."""
        self._depths = np.concatenate([[min(depths[0], 0) - 1], depths, depths[-1:] + 1])
        self._headings = np.concatenate([headings[:1], headings, headings[-1:]])
        self._angles = doglegs(self._headings)
        legs = np.arange(len(self._angles))
        steps = self._along(legs, np.diff(self._depths))
        self._stations = np.concatenate([np.zeros((1, 3)), steps.cumsum(axis=0)])
        self._stations += collar - self.at(np.zeros(1))

    def at(self, depths: Floats) -> Floats:
        return self._on(np.searchsorted(self._depths[1:-1], depths, side="right"), depths)

    def vertices(self, end: float) -> Floats:
        """Points from the collar to `end`, close enough to draw the arcs."""
        turned = np.concatenate([[0], np.degrees(self._angles).cumsum()])
        bends = np.interp(np.arange(0, turned[-1], _DEGREES_PER_VERTEX)[1:], turned, self._depths)
        depths = np.concatenate([[0, end], self._depths[1:-1], bends])
        return self.at(np.unique(depths.clip(0, end)))


class HolePaths(_Arcs):
    """Many holes, by their rising numbers, for finding places in all of them at once."""

    def __init__(self, paths: dict[int, HolePath]) -> None:
        self.of = paths
        self._depths = np.concatenate([path._depths for path in paths.values()])
        self._headings = np.concatenate([path._headings for path in paths.values()])
        self._stations = np.concatenate([path._stations for path in paths.values()])
        self._angles = doglegs(self._headings)
        counts = np.array([len(path._depths) for path in paths.values()])
        self._keys = self._key(np.repeat(list(paths), counts), self._depths)
        self._is_last = np.isin(np.arange(counts.sum()), counts.cumsum() - 1)

    def at(self, holes: Integers, depths: Floats) -> Floats:
        legs = np.searchsorted(self._keys, self._key(holes, depths), side="right") - 1
        legs -= self._is_last[legs]
        parts = (slice(first, first + _AT_ONCE) for first in range(0, len(legs), _AT_ONCE))
        return np.concatenate([self._on(legs[part], depths[part]) for part in parts])

    def places_and_headings(self, holes: Integers, depths: Floats) -> tuple[Floats, Floats]:
        places = self.at(holes, depths)
        return places, (self.at(holes, depths + _NUDGE) - places) / _NUDGE

    @staticmethod
    def _key(holes: Integers, depths: Floats) -> Floats:
        """Lays the holes end to end."""
        return holes * _APART + np.minimum(depths, _APART / 2)
