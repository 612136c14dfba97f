"""A hole's path by minimum curvature: a circular arc from each survey station to the next."""

import numpy as np

from ..arrays import Floats, Integers

_DEGREES_PER_VERTEX = 1.0
_NUDGE = 0.1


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


class HolePath:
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
        legs = np.searchsorted(self._depths[1:-1], depths, side="right")
        return self._stations[legs] + self._along(legs, depths - self._depths[legs])

    def vertices(self, end: float) -> Floats:
        """Points from the collar to `end`, close enough to draw the arcs."""
        turned = np.concatenate([[0], np.degrees(self._angles).cumsum()])
        bends = np.interp(np.arange(0, turned[-1], _DEGREES_PER_VERTEX)[1:], turned, self._depths)
        depths = np.concatenate([[0, end], self._depths[1:-1], bends])
        return self.at(np.unique(depths.clip(0, end)))

    def _along(self, legs: np.ndarray, distances: Floats) -> Floats:
        """The chord from each leg's start. It points along the arc's heading at half the way."""
        angles = self._angles[legs] / np.pi  # in half turns, as np.sinc takes them
        half = distances / np.diff(self._depths)[legs] / 2
        shares = np.array([1 - half, half])
        weights = shares * np.sinc(shares * angles) / np.sinc(angles)
        heading = weights[0, :, None] * self._headings[legs]
        heading += weights[1, :, None] * self._headings[legs + 1]
        return heading * (distances * np.sinc(half * angles))[:, None]


def places_and_headings(
    paths: dict[int, HolePath], holes: Integers, depths: Floats
) -> tuple[Floats, Floats]:
    """Where each depth of each hole is, and which way the hole points there."""
    order, found = np.argsort(holes, kind="stable"), np.empty((2, len(holes), 3))
    for rows in np.split(order, np.flatnonzero(np.diff(holes[order])) + 1):
        both = np.append(depths[rows], depths[rows] + _NUDGE)
        found[:, rows] = paths[holes[rows[0]]].at(both).reshape(2, -1, 3)
    return found[0], (found[1] - found[0]) / _NUDGE
