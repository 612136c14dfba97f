"""The variogram shapes, compiled, and covariances between points.

Compiled code takes points as `axes`: three contiguous rows of x, y and z. Two-dimensional points
have z = 0, which is why one solver serves both.
"""

import math
from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Flags, Floats
from ..runtime.compiled import compiled, inlined
from .variogram import SHAPES, Structure, Variogram

_SPHERICAL, _EXPONENTIAL, _GAUSSIAN, _NUGGET = range(len(SHAPES) + 1)
_TAYLOR_TERMS = tuple(1 / math.factorial(power) for power in range(8, -1, -1))
# Without a nugget, a Gaussian structure makes the kriging system numerically singular.
_GAUSSIAN_NUGGET_FLOOR = 1e-7
# Points nearer than this share of the samples' extent differ by rounding alone.
_SAME_POINT = 1e-9


class Covariance(NamedTuple):
    """Covariance with a target, which is a point or the average of the points of a block."""

    terms: Floats  # a row per structure: shape, sill, and the matrix that makes its ranges 1
    offsets: Floats  # axes of the target's points, from its centre
    variance: float  # the target's covariance with itself


def as_axes(points: Floats) -> Floats:
    axes = np.zeros((3, len(points)))
    axes[: points.shape[1]] = points.T
    return axes


def point_covariance(variogram: Variogram, from_search_space: Floats, extent: float) -> Covariance:
    terms = [_term(part, part.sill, from_search_space) for part in variogram.structures]
    gaussian_sill = sum(part.sill for part in variogram.structures if part.shape == "gaussian")
    nugget = max(variogram.nugget, _GAUSSIAN_NUGGET_FLOOR * gaussian_sill)
    terms.append([_NUGGET, nugget, *(np.eye(3) / (_SAME_POINT * extent)).ravel()])
    table = np.array(terms, dtype=float)
    return Covariance(table, np.zeros((3, 1)), float(table[:, 1].sum()))


def block_covariance(point: Covariance, offsets: Floats) -> Covariance:
    """The nugget averages out over a block, so it is left out."""
    block = Covariance(point.terms[:-1].copy(), offsets, 0.0)
    within = covariance_matrix(block, np.zeros((3, 1)), offsets)
    return block._replace(variance=float(within.mean()))


def semivariances(variogram: Variogram, lags: Floats) -> Floats:
    """The variogram's value at each lag: a row of (east, north) or (east, north, up)."""
    covariance = point_covariance(variogram, np.eye(3), float(np.abs(lags).max()) or 1.0)
    at_lags = covariance_matrix(covariance, np.zeros((3, 1)), as_axes(lags))
    return covariance.variance - at_lags[0]


def unit_semivariances(structure: Structure, lag_axes: Floats) -> Floats:
    """One structure's curve, scaled to a sill of 1."""
    origin = np.zeros((3, 1))
    covariance = Covariance(np.array([_term(structure, 1.0, np.eye(3))]), origin, 1.0)
    return 1.0 - covariance_matrix(covariance, origin, lag_axes)[0]


def _term(structure: Structure, sill: float, from_search_space: Floats) -> list[float]:
    matrix = structure.to_unit_range() @ from_search_space
    return [SHAPES.index(structure.shape), sill, *matrix.ravel()]


def smooth_across(covariance: Covariance, points: Floats, half_size: Floats, radii: float) -> Flags:
    """Which points' covariances have no kink in or near a box that is centred on the origin.

    Every shape has a kink at the point itself, which must be `radii` times the box's radius away.
    The spherical shape has another at its range.
    """
    reach = half_size + np.abs(covariance.offsets).max(axis=1, keepdims=True)
    corners = reach * np.array([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 1, -1]])
    smooth = np.ones(points.shape[1], dtype=bool)
    for term in covariance.terms:
        matrix = term[2:].reshape(3, 3)
        radius = np.linalg.norm(matrix @ corners, axis=0).max()
        distances = np.linalg.norm(matrix @ points, axis=0)
        smooth &= distances > radii * radius
        if term[0] == _SPHERICAL:
            smooth &= np.abs(distances - 1) > radius
    return smooth


def covariance_matrix(covariance: Covariance, rows: Floats, columns: Floats) -> Floats:
    matrix = np.empty((rows.shape[1], columns.shape[1]))
    rows, columns = np.ascontiguousarray(rows), np.ascontiguousarray(columns)
    _fill_matrix(covariance.terms, covariance.offsets, rows, columns, matrix)
    return matrix


@compiled
def _fill_matrix(
    terms: Floats, offsets: Floats, rows: Floats, columns: Floats, matrix: Floats
) -> None:
    for row in range(rows.shape[1]):
        fill_covariances(terms, offsets, rows, row, columns, columns.shape[1], matrix[row])


@compiled
def fill_covariances(
    terms: Floats,
    offsets: Floats,
    centres: Floats,
    centre: int,
    points: Floats,
    count: int,
    out: Floats,
) -> None:
    """Fill `out` with the covariances between one of `centres` and the first `count` points."""
    for i in range(count):
        out[i] = 0.0
    for offset in range(offsets.shape[1]):
        x = centres[0, centre] + offsets[0, offset]
        y = centres[1, centre] + offsets[1, offset]
        z = centres[2, centre] + offsets[2, offset]
        for term in range(terms.shape[0]):
            shape, sill = terms[term, 0], terms[term, 1] / offsets.shape[1]
            first = (terms[term, 2], terms[term, 3], terms[term, 4])
            second = (terms[term, 5], terms[term, 6], terms[term, 7])
            third = (terms[term, 8], terms[term, 9], terms[term, 10])
            # A loop per shape, as a branch inside one loop would stop it from vectorising.
            if shape == _SPHERICAL:
                for i in range(count):
                    h = min(math.sqrt(_squared_lag(first, second, third, points, i, x, y, z)), 1.0)
                    out[i] += sill * (1.0 - h * (1.5 - 0.5 * h * h))
            elif shape == _EXPONENTIAL:
                for i in range(count):
                    h = math.sqrt(_squared_lag(first, second, third, points, i, x, y, z))
                    out[i] += sill * _decay(3.0 * h)
            elif shape == _GAUSSIAN:
                for i in range(count):
                    out[i] += sill * _decay(
                        3.0 * _squared_lag(first, second, third, points, i, x, y, z)
                    )
            else:
                for i in range(count):
                    dx, dy, dz = points[0, i] - x, points[1, i] - y, points[2, i] - z
                    out[i] += sill * ((dx * dx + dy * dy + dz * dz) * first[0] ** 2 < 1.0)


_Row = tuple[float, float, float]


@inlined
def _squared_lag(
    first: _Row, second: _Row, third: _Row, points: Floats, i: int, x: float, y: float, z: float
) -> float:
    dx, dy, dz = points[0, i] - x, points[1, i] - y, points[2, i] - z
    u = first[0] * dx + first[1] * dy + first[2] * dz
    v = second[0] * dx + second[1] * dy + second[2] * dz
    w = third[0] * dx + third[1] * dy + third[2] * dz
    return u * u + v * v + w * w


@inlined
def _decay(x: float) -> float:
    """exp(-x) to 1e-14 in plain arithmetic, which vectorises where a call to exp doesn't."""
    step = min(x, 40.0) * (-1 / 64)
    root = 0.0
    for coefficient in _TAYLOR_TERMS:
        root = root * step + coefficient
    for _ in range(6):
        root *= root
    return root
