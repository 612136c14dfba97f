"""Samples of one or many variables, in two or three dimensions, and a run's report."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from .covariate import Covariate
from .runtime.arrays import Flags, Floats, Integers

BELOW_LIMIT, ABOVE_LIMIT = -1, 1
# Those that geochemists quote, and class their dot maps by.
PERCENTILES = (25, 50, 75, 90, 95, 98)
DENSITY_UNIT = "t/m³"
Members = Flags | Integers | slice
_BY_SAMPLE = ("coordinates", "holes", "twins", "lengths", "unassayed", "domains")


def _no_integers() -> Integers:
    return np.empty(0, dtype=np.int64)


def _no_floats() -> Floats:
    return np.empty(0)


@dataclass(frozen=True)
class Variable:
    """NaN is missing. `censored` is empty, or has `BELOW_LIMIT`, 0 or `ABOVE_LIMIT` for each.

    A value below its limit is half the limit, and one above it is the limit.
    """

    name: str
    values: Floats
    unit: str = ""
    censored: Integers = field(default_factory=_no_integers)

    @property
    def is_density(self) -> bool:
        return self.unit == DENSITY_UNIT

    def subset(self, members: Members) -> Variable:
        return replace(self, values=self.values[members], censored=_some(self.censored, members))


@dataclass(frozen=True)
class Samples:
    """Places in `length_unit`, with a value of the variable `name` at each.

    `others` are further variables, which may have gaps. So may the first, in a survey of many.
    `domains` has a column of class numbers for each of `fields`, with NaN where unlogged. The
    remaining arrays are empty unless the samples come from drill holes. Holes with one number in
    `twins` are held out together. `unassayed` is the part of each length that was taken as barren.

    >>> samples = Samples("Cu", np.array([[0, 0], [5, 5.0]]), np.array([12, 80.0]))
    >>> samples.subset(samples.is_above(50)).coordinates.tolist()
    [[5.0, 5.0]]
    """

    name: str
    coordinates: Floats
    values: Floats
    length_unit: str = "map units"
    unit: str = ""
    censored: Integers = field(default_factory=_no_integers)
    others: tuple[Variable, ...] = ()
    holes: Integers = field(default_factory=_no_integers)
    twins: Integers = field(default_factory=_no_integers)
    lengths: Floats = field(default_factory=_no_floats)
    unassayed: Floats = field(default_factory=_no_floats)
    domains: Floats = field(default_factory=_no_floats)
    fields: tuple[Covariate, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def variables(self) -> tuple[Variable, ...]:
        return Variable(self.name, self.values, self.unit, self.censored), *self.others

    @property
    def floor(self) -> float:
        """The least that an estimate can be: zero, unless some values are negative."""
        return min(float(self.values.min()), 0.0)

    @property
    def hole_groups(self) -> Integers:
        return self.twins if len(self.twins) else self.holes

    @property
    def hole_count(self) -> int:
        """Twins count as one."""
        return len(np.unique(self.hole_groups))

    @property
    def is_assayed(self) -> Flags:
        if not len(self.unassayed):
            return np.ones(len(self), dtype=bool)
        return self.unassayed < self.lengths / 2

    def limits(self, side: int) -> Floats:
        """The limit of each sample that is censored on this side."""
        values = self.values[np.flatnonzero(self.censored == side)]
        return 2 * values if side == BELOW_LIMIT else values

    def is_above(self, threshold: float) -> Flags:
        """A sample below its detection limit never is."""
        is_above = self.values > threshold
        return is_above & (self.censored != BELOW_LIMIT) if len(self.censored) else is_above

    def subset(self, members: Members) -> Self:
        columns = {name: _some(getattr(self, name), members) for name in _BY_SAMPLE}
        some = replace(self, **columns)  # type: ignore[arg-type]
        return some.with_variables([variable.subset(members) for variable in self.variables])

    def placed(self) -> Self:
        return self.subset(np.asarray(np.isfinite(self.coordinates).all(axis=1)))

    def only(self, variable: Variable) -> Self:
        """The samples that have this one of their variables, and a place."""
        return self.with_variables([variable]).subset(~np.isnan(variable.values)).placed()

    def thinned(self, most: int) -> Self:
        return self.subset(slice(None, None, math.ceil(len(self) / most)))

    def with_variables(self, variables: Sequence[Variable]) -> Self:
        first, *others = variables
        return replace(
            self,
            name=first.name,
            values=first.values,
            unit=first.unit,
            censored=first.censored,
            others=tuple(others),
        )

    def with_fields(self, numbers: Sequence[int]) -> Self:
        fields = tuple(self.fields[number] for number in numbers)
        return replace(self, domains=self.domains[:, list(numbers)], fields=fields)


@dataclass(frozen=True)
class ReportRequest:
    """Where a report goes, and what it must record of how it was made."""

    path: str
    version: str
    parameters: dict[str, str]
    notes: tuple[str, ...]


def merged_flags(censored: Integers, of_sample: Integers) -> Integers:
    """The censoring of each place's average, where `of_sample` numbers the samples' places.

    An average is below the limit only if every repeat is, but one over range makes it too low.
    """
    if not len(censored):
        return censored
    all_below = np.bincount(of_sample, censored != BELOW_LIMIT) == 0
    any_above = np.bincount(of_sample, censored == ABOVE_LIMIT) > 0
    return (BELOW_LIMIT * all_below + ABOVE_LIMIT * any_above).astype(np.int8)


def _some(column: np.ndarray, members: Members) -> np.ndarray:
    return column[members] if len(column) else column
