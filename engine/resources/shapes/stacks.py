"""Sorts intercepts into sheets, as a geologist correlates them from hole to hole.

Sheets that lie one above another bend together. So each hole's whole pattern of intercepts is slid
along the pole until it best fits the sheets that its neighbours have shown.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...drillholes.intercepts import Intercepts
from ...geostats.directions import even_directions
from ...runtime.arrays import Floats, Integers

FEWEST_INTERCEPTS = 4
_POLES, _NEAREST = 400, 12
_MOST_PAIRED = 1500
_USUAL_SLOPE, _TILT = 0.12, 0.25
# In spacings: how far a fold keeps its shape, its height, and how much a sheet leaves its stack.
_FOLD_LENGTH, _FOLD_HEIGHT, _LOOSENESS = 1.6, 0.3, 0.06
_COST_OF_A_NEW_SHEET = 5.0


class Stack(NamedTuple):
    """`frame` has two axes in the plane, and the pole. `sheets` is -1 for a stray intercept."""

    frame: Floats
    sheets: Integers
    spacing: float


def find_stack(intercepts: Intercepts, free: Integers) -> Stack | None:
    """The largest set of like sheets among the `free` intercepts."""
    places, holes = intercepts.middles[free], intercepts.holes[free]
    if len(np.unique(holes)) < FEWEST_INTERCEPTS:
        return None
    places = places - places.mean(axis=0)
    frame = _frame(_likeliest_pole(places, holes))
    for _ in range(2):
        spacing = _spacing(places @ frame[:2].T, holes)
        if not spacing > 0:
            return None
        sheets = _correlated(places @ frame.T / spacing, holes)
        if (sheets < 0).all():
            return None
        kept = sheets >= 0
        centres = np.array([places[sheets == n].mean(axis=0) for n in range(sheets.max() + 1)])
        _, sizes, frame = np.linalg.svd(places[kept] - centres[sheets[kept]], full_matrices=False)
        # Intercepts along one line leave the plane free to turn.
        if sizes[1] < 0.2 * spacing * np.sqrt(kept.sum()):
            return None
        frame = _frame(frame[2])
    numbered = np.full(len(intercepts.holes), -1)
    numbered[free] = sheets
    return Stack(frame, numbered, spacing)


def _frame(pole: Floats) -> Floats:
    pole = pole * np.sign(pole @ [1e-3, 1e-6, 1])
    first = np.cross(pole, np.eye(3)[np.abs(pole).argmin()])
    first /= np.linalg.norm(first)
    return np.array([first, np.cross(pole, first), pole])


def _likeliest_pole(places: Floats, holes: Integers) -> Floats:
    """The direction across which most intercepts lie level with one in a hole nearby."""
    anchors = np.arange(0, len(places), len(places) // _MOST_PAIRED + 1)
    count = min(int(_NEAREST * len(places) / len(np.unique(holes))), len(places), 60)
    partners = KDTree(places).query(places[anchors], count)[1]
    first, second = np.repeat(anchors, count), partners.ravel()
    lags = (places[first] - places[second])[holes[first] != holes[second]]
    lags /= np.maximum(np.linalg.norm(lags, axis=1, keepdims=True), 1e-300)
    poles = even_directions(_POLES)
    return poles[(1 / (1 + (lags @ poles.T / (2 * _USUAL_SLOPE)) ** 2)).sum(axis=0).argmax()]


def _spacing(plan: Floats, holes: Integers) -> float:
    """Between the holes in the plane, where they are wider apart."""
    numbers = np.unique(holes, return_inverse=True)[1]
    centres = np.column_stack(
        [np.bincount(numbers, axis) / np.bincount(numbers) for axis in plan.T]
    )
    return float(np.quantile(KDTree(centres).query(centres, [3])[0], 0.8))


def _correlated(places: Floats, holes: Integers) -> Integers:
    """Each intercept's sheet. `places` are in the frame, and in spacings."""
    by_hole = np.split(np.arange(len(holes)), np.flatnonzero(np.diff(holes)) + 1)
    centres = np.array([places[members, :2].mean(axis=0) for members in by_hole])
    sheets = np.full(len(holes), -1)
    levels: Floats = np.empty(0)
    # The start is a central hole with the most common of the fuller patterns.
    counts = np.array(list(map(len, by_hole)))
    distances = np.linalg.norm(centres - np.median(centres, axis=0), axis=1)
    distances += 1e3 * (counts != np.quantile(counts, 0.75, method="lower"))
    is_waiting = np.ones(len(by_hole), dtype=bool)
    for step in range(len(by_hole)):
        hole = int(np.where(is_waiting, distances, np.inf).argmin())
        members, known = by_hole[hole], np.flatnonzero(sheets >= 0)
        expected: Floats = np.zeros(len(members))
        variance = 1.0
        if step:
            gaps = np.linalg.norm(places[known, :2] - centres[hole], axis=1)
            near = known[np.argsort(gaps, kind="stable")[: _NEAREST + 2 * len(levels)][:40]]
            heights = places[near, 2] - levels[sheets[near]]
            expected, variance = _structure(places[near, :2], heights, places[members, :2])
        sheets[members], levels = _matched(places[members, 2] - expected, variance, levels)
        away = np.linalg.norm(centres - centres[hole], axis=1)
        distances, is_waiting[hole] = np.minimum(distances, away) if step else away, False
    is_sheet = np.bincount(sheets) >= FEWEST_INTERCEPTS
    return np.where(is_sheet[sheets], is_sheet.cumsum()[sheets] - 1, -1)


def _structure(known: Floats, heights: Floats, wanted: Floats) -> tuple[Floats, float]:
    """The stack's kriged height at the `wanted` places, and its variance."""
    places = np.vstack([known, wanted]) - wanted.mean(axis=0)
    lags = np.linalg.norm(places[:, None] - places, axis=2) * (np.sqrt(5) / _FOLD_LENGTH)
    covariance = _FOLD_HEIGHT**2 * (1 + lags + lags**2 / 3) * np.exp(-lags)
    covariance += 100 + _TILT**2 * places @ places.T
    count = len(known)
    among, between = covariance[:count, :count], covariance[:count, count:]
    weights = np.linalg.solve(among + _LOOSENESS**2 / 2 * np.eye(count), between)
    variances = covariance.diagonal()[count:] - (weights * between).sum(axis=0)
    return heights @ weights, float(variances.mean()) + _LOOSENESS**2


def _matched(heights: Floats, variance: float, levels: Floats) -> tuple[Integers, Floats]:
    """The sheet of each intercept of one hole, and the levels with any new sheets added."""
    best, sheets, shift = _COST_OF_A_NEW_SHEET * len(heights), np.full(len(heights), -1), 0.0
    misses = heights[:, None] - levels
    for trial in np.sort(misses[misses**2 < 40 * variance]):
        costs = ((misses - trial) / _LOOSENESS) ** 2 / 4
        nearest = costs.argmin(axis=1)
        own = costs.min(axis=1)
        # A hole has one intercept in each sheet.
        is_matched = (own < _COST_OF_A_NEW_SHEET) & (own <= costs.min(axis=0)[nearest])
        cost = trial**2 / variance / 2 + np.where(is_matched, own, _COST_OF_A_NEW_SHEET).sum()
        if cost < best:
            best, sheets, shift = cost, np.where(is_matched, nearest, -1), trial
    new = heights[sheets < 0] - shift
    sheets[sheets < 0] = len(levels) + np.arange(len(new))
    return sheets, np.append(levels, new)
