"""A closed surface of triangles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...runtime import limits
from ...runtime.arrays import Floats, Integers

_DECIMALS = 4


@dataclass(frozen=True)
class Solid:
    """Each row of `triangles` numbers three `vertices`."""

    name: str
    vertices: Floats
    triangles: Integers

    @classmethod
    def welded(cls, name: str, corners: Floats) -> Solid:
        """From loose triangles, by triangle, corner and axis."""
        limits.refuse_above(
            limits.MAX_TRIANGLES, len(corners), f"triangles in '{name}'", "Simplify it."
        )
        points = np.ascontiguousarray(corners.reshape(-1, 3).round(_DECIMALS) + 0.0)
        _, firsts, numbers = np.unique(points.view("V24"), return_index=True, return_inverse=True)
        triangles = numbers.reshape(-1, 3)
        has_area = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
        return cls(name, points[firsts], triangles[has_area])

    @classmethod
    def joined(cls, name: str, parts: Sequence[Solid]) -> Solid:
        starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
        triangles = [part.triangles + start for part, start in zip(parts, starts, strict=False)]
        return cls(name, np.vstack([part.vertices for part in parts]), np.vstack(triangles))

    @property
    def corners(self) -> Floats:
        return self.vertices[self.triangles]

    @property
    def volume(self) -> float:
        """It is negative if the triangles face inwards."""
        return float(np.linalg.det(self.corners - self.vertices[0]).sum() / 6)

    @property
    def is_oriented(self) -> bool:
        """Whether neighbouring triangles all face the same side."""
        starts, ends = self.triangles.ravel(), np.roll(self.triangles, 1, axis=1).ravel()
        count = len(self.vertices)
        return np.array_equal(np.sort(starts * count + ends), np.sort(ends * count + starts))

    def require_closed(self, source: str) -> None:
        """Each edge must be shared by an even number of triangles."""
        if not len(self.triangles) or not np.isfinite(self.vertices).all():
            raise InputError(f"In '{source}', '{self.name}' has no triangles with an x, y and z.")
        ends = np.sort([self.triangles, np.roll(self.triangles, 1, axis=1)], axis=0)
        edges, uses = np.unique(ends[0] * len(self.vertices) + ends[1], return_counts=True)
        if len(loose := edges[uses % 2 == 1]):
            x, y, z = self.vertices[loose[0] // len(self.vertices)]
            raise InputError(
                f"In '{source}', the solid '{self.name}' is not closed: {len(loose):,} edges are "
                f"open, as at {x:.2f}, {y:.2f}, {z:.2f}. Close it in the program that made it."
            )


def fanned(ring: Sequence[Sequence[float]]) -> list[Sequence[Sequence[float]]]:
    """The triangles of a flat face. Where they overlap, they cancel."""
    return [(ring[0], ring[n], ring[n + 1]) for n in range(1, len(ring) - 1)]
