"""The variogram model, which owns anisotropy. docs/mapping.md fixes the conventions."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Floats

SHAPES = ("spherical", "exponential", "gaussian")


@dataclass(frozen=True)
class Structure:
    """One nested part of a variogram.

    `sill` is partial. `ranges` are practical ranges: along the azimuth, across it, and vertical.
    A range that is left out equals the one before it. The azimuth runs clockwise from north, and
    the dip is that of the first axis, positive downwards. The roll turns the second axis up
    round the first. All three are in degrees.
    """

    shape: str
    sill: float
    ranges: tuple[float, ...]
    azimuth: float = 0.0
    dip: float = 0.0
    roll: float = 0.0

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            raise InputError(f"'{self.shape}' is no variogram shape. Use {', '.join(SHAPES)}.")
        if not 0 <= self.sill < math.inf:
            raise InputError(f"A variogram's sill can't be {self.sill:g}.")
        if not 1 <= len(self.ranges) <= 3 or not all(0 < r < math.inf for r in self.ranges):
            raise InputError(f"'{self.shape}' needs one to three ranges, each above zero.")
        if not math.isfinite(self.azimuth + self.dip + self.roll):
            raise InputError("A variogram's angles must be finite.")

    @classmethod
    def stretched(cls, shape: str, sill: float, to_unit_range: Floats) -> Structure:
        """The structure, longest range first, that has this `to_unit_range` up to a rotation."""
        _, shrinks, axes = np.linalg.svd(to_unit_range)
        first = axes[2] if axes[2, 2] <= 0 else -axes[2]
        azimuth = math.degrees(math.atan2(first[0], first[1])) % 360
        dip = math.degrees(math.asin(min(-first[2], 1)))
        _, across, up = cls(shape, sill, (1,), azimuth, dip).to_unit_range() @ axes[1]
        roll = (math.degrees(math.atan2(up, across)) + 90) % 180 - 90
        return cls(shape, sill, tuple((1 / shrinks[::-1]).tolist()), azimuth, dip, roll)

    @property
    def is_isotropic(self) -> bool:
        return len(set(self.ranges)) == 1

    def ellipsoid(self, digits: int = 3) -> str:
        """Its ranges and angles, as they are typed."""
        arguments = [_figure(length, digits) for length in self.ranges]
        angles = {"azimuth": self.azimuth} if len(self.ranges) > 1 else {}
        angles |= {name: angle for name in ("dip", "roll") if (angle := getattr(self, name))}
        return ", ".join(arguments + [f"{n}={_figure(a, digits)}" for n, a in angles.items()])

    def to_unit_range(self) -> Floats:
        """The 3 x 3 matrix that takes an (east, north, up) lag to where every range is 1."""
        azimuth, dip = math.radians(self.azimuth), math.radians(self.dip)
        east, north = math.sin(azimuth), math.cos(azimuth)
        level, down = math.cos(dip), math.sin(dip)
        axes = [
            [east * level, north * level, -down],
            [north, -east, 0.0],
            [east * down, north * down, level],
        ]
        ranges = (self.ranges + self.ranges[-1:] * 2)[:3]
        cos, sin = math.cos(math.radians(self.roll)), math.sin(math.radians(self.roll))
        return (
            np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]]) @ axes / np.array(ranges)[:, None]
        )


@dataclass(frozen=True)
class Variogram:
    """A nugget and any number of nested structures. `str` gives the text that `kriging` takes."""

    nugget: float = 0.0
    structures: tuple[Structure, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.nugget < math.inf:
            raise InputError(f"A variogram's nugget can't be {self.nugget:g}.")
        if self.sill <= 0:
            raise InputError("The variogram's sills add up to zero. Give at least one above zero.")

    @property
    def sill(self) -> float:
        return self.nugget + sum(structure.sill for structure in self.structures)

    @property
    def is_isotropic(self) -> bool:
        return all(structure.is_isotropic for structure in self.structures)

    def scaled(self, factor: float) -> Variogram:
        """The same shape, with every sill multiplied."""
        structures = tuple(replace(part, sill=part.sill * factor) for part in self.structures)
        return Variogram(self.nugget * factor, structures)

    def to_search_space(self) -> Floats:
        """The matrix after which "nearest" means "most alike", by the largest structure."""
        if self.is_isotropic:
            return np.eye(3)
        largest = max(self.structures, key=lambda structure: structure.sill)
        return largest.to_unit_range() * largest.ranges[0]

    def __str__(self) -> str:
        return self.text(6)

    def text(self, digits: int) -> str:
        terms = [f"{_figure(self.nugget, digits)} nugget"] if self.nugget else []
        terms += [
            f"{_figure(s.sill, digits)} {s.shape}({s.ellipsoid(digits)})" for s in self.structures
        ]
        return " + ".join(terms)


def _figure(number: float, digits: int) -> str:
    return f"{float(f'{number:.{digits}g}'):.6g}"
