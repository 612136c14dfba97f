"""How widely a survey is spaced, told from the gaps between its samples."""

from typing import NamedTuple

import numpy as np
from osgeo import ogr

from ...engine.runtime.arrays import Flags, Floats, Integers

# In usual gaps. Samples that are strewn at random leave none this wide by chance.
WIDEST_FILLED_GAP = 2.5

_MOST_PLACES = 10_000
_FINEST_LATTICE = 4096
_USUAL_SHARE_OF_GROUND = 0.75
# Gaps are counted by their area over their radius squared, so a round lake is about 3.
_GAPS_THAT_MAY_BE_VOIDS = 15
_GAPS_OF_A_PATTERN = 8

_WKB_HEADER = [("is_little_endian", "u1"), ("kind", "<u4")]
_WKB_POINT = np.dtype([*_WKB_HEADER, ("place", "<f8", 2)])
_WKB_COLLECTION = np.dtype([*_WKB_HEADER, ("count", "<u4")])
_WKB_TRIANGLE = np.dtype([*_WKB_HEADER, ("counts", "<u4", 2), ("ring", "<c16", 4)])


class Pattern(NamedTuple):
    """Samples, and the radius of the usual empty circle among them."""

    places: Floats
    gap: float


def find_patterns(samples: Floats) -> list[Pattern]:
    """First the whole survey's, and then those of any parts that are spaced far more widely.

    Between lines of samples the gaps are many and alike. Bays and lakes are few, and are set aside.
    """
    places = _thinned(samples)
    corners = _delaunay(places)
    areas, radii = _areas_and_radii(places[corners])
    counts, longest = areas / radii**2, float(np.ptp(places, axis=0).max())

    def usual_gap(members: Flags) -> float:
        if not areas[members].any():
            return longest
        return min(_usual_radius(areas[members], radii[members]), longest)

    patterns = [Pattern(samples, usual_gap(areas > 0))]
    while True:
        filled = radii <= WIDEST_FILLED_GAP * patterns[-1].gap
        around = np.bincount(corners[filled].ravel(), counts[filled].repeat(3), len(places))
        between_strays = ~filled & (around < 1)[corners].all(axis=1)
        are_most = 2 * len(np.unique(corners[between_strays])) > len(places)
        if counts[between_strays].sum() < _GAPS_OF_A_PATTERN and not are_most:
            return patterns
        gap = usual_gap(between_strays)
        narrow = radii <= WIDEST_FILLED_GAP * gap
        joined = narrow & np.isin(corners, corners[between_strays & narrow]).any(axis=1)
        if gap <= patterns[-1].gap or not joined.any():
            return patterns
        patterns.append(Pattern(places[np.unique(corners[joined])], gap))


def _usual_radius(areas: Floats, radii: Floats) -> float:
    """By area, so that crowded infill has little say."""
    order = np.argsort(radii)
    counted = np.cumsum((areas / radii**2)[order])
    kept = counted.searchsorted(max(counted[-1] - _GAPS_THAT_MAY_BE_VOIDS, counted[-1] / 2)) + 1
    ground = np.cumsum(areas[order][:kept])
    return float(radii[order][ground.searchsorted(_USUAL_SHARE_OF_GROUND * ground[-1])])


def _thinned(samples: Floats) -> Floats:
    """One sample from each square of the finest lattice that leaves few enough."""
    corner, longest = samples.min(axis=0), np.ptp(samples, axis=0).max()
    places, side = samples, float(_FINEST_LATTICE)
    while True:
        columns, rows = ((places - corner) * side / longest).astype(np.int64).T
        places = places[np.unique(rows * 2 * _FINEST_LATTICE + columns, return_index=True)[1]]
        if len(places) <= _MOST_PLACES:
            return places
        side /= max(np.sqrt(len(places) / _MOST_PLACES), 1.2)


def _delaunay(places: Floats) -> Integers:
    """The corners of each triangle. Through WKB, as an object for each would take far longer."""
    points = np.empty(len(places), _WKB_POINT)
    points["is_little_endian"], points["kind"], points["place"] = 1, ogr.wkbPoint, places
    header = np.array((1, ogr.wkbMultiPoint, len(places)), _WKB_COLLECTION)
    triangles = ogr.CreateGeometryFromWkb(header.tobytes() + points.tobytes())
    wkb = triangles.DelaunayTriangulation().ExportToWkb(ogr.wkbNDR)
    corners = np.frombuffer(wkb, _WKB_TRIANGLE, offset=header.nbytes)["ring"][:, :3]
    keys = places[:, 0] + 1j * places[:, 1]
    order = np.argsort(keys)
    return order[keys[order].searchsorted(corners)]


def _areas_and_radii(triangles: Floats) -> tuple[Floats, Floats]:
    """The radius is that of the circle through the corners, in which no sample lies."""
    sides = triangles - np.roll(triangles, 1, axis=1)
    areas = np.abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 2
    with np.errstate(divide="ignore"):
        return areas, np.linalg.norm(sides, axis=2).prod(axis=1) / (4 * areas)
