"""Tells samples that lie down drill holes from those of a surface survey."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...runtime.arrays import Floats, Integers
from ..column import Column
from ..numbers import parse_numbers
from .drill_columns import DEPTH, ELEVATION, FROM

_LEAST_DIP = math.radians(35)  # steeper than a hillside that a line of soils can run down
_STRAIGHT = math.cos(math.radians(8))
_LEAST_SHARE = 0.25
_MOST_PROBES, _FEWEST_PROBES, _MOST_DISTANCES = 200, 24, 5_000_000
_WIDEST_RUN = 0.1  # of the survey's length; elevations in a smaller unit make any slope steep


def vertical_fields(fields: Sequence[str]) -> list[str]:
    return [name for name in fields if any(role.fits(name) for role in (ELEVATION, FROM, DEPTH))]


def evidence_of_holes(
    places: Floats, own_z: Floats, columns: Sequence[Column], records: Integers
) -> str:
    """What shows that many samples lie in steep, straight runs of three or more, or else "".

    `columns` are those of `vertical_fields`, and `records` has each place's row in them.
    """
    if _lie_in_runs(places, own_z, math.tan(_LEAST_DIP)):
        return "their Z values"
    for column in columns:
        try:
            levels = parse_numbers(column)[records]
        except InputError:
            continue
        # A depth is measured along the hole, and so is a distance along a level trench.
        rise = math.tan(_LEAST_DIP) if ELEVATION.fits(column.name) else 1 / math.cos(_LEAST_DIP)
        if _lie_in_runs(places, levels, rise):
            return f"the values of '{column.name}'"
    return ""


def _lie_in_runs(places: Floats, levels: Floats, least_rise: float) -> bool:
    known = np.isfinite(levels)
    if not known.any() or not np.ptp(levels[known]):
        return False
    points = np.column_stack([places, levels])[known]
    widest = _WIDEST_RUN * float(np.ptp(places, axis=0).max())
    count = min(max(_MOST_DISTANCES // len(points), _FEWEST_PROBES), _MOST_PROBES)
    probes = np.random.default_rng(0).permutation(len(points))[:count]
    in_runs = [_is_in_a_run(points - points[probe], least_rise, widest) for probe in probes]
    return bool(np.mean(in_runs) * known.mean() >= _LEAST_SHARE)


def _is_in_a_run(offsets: Floats, least_rise: float, widest: float) -> bool:
    """Whether a sample and its two nearest neighbours are on one steep line. Repeats are one."""
    squares = np.einsum("ij,ij->i", offsets, offsets)
    squares[squares == 0] = np.inf
    first = offsets[squares.argmin()]
    ties = np.flatnonzero(squares == squares.min())
    squares[ties[(offsets[ties] == first).all(axis=1)]] = np.inf
    if np.isinf(squares.min()):
        return False
    second = offsets[squares.argmin()]
    across = math.hypot(*second[:2])
    is_straight = abs(first @ second) > _STRAIGHT * np.linalg.norm(first) * np.linalg.norm(second)
    return bool(is_straight and abs(second[2]) > least_rise * across and across <= widest)
