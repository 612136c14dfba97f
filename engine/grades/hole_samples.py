"""Composites with their holes and logged domains, and longer runs of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..covariate import Covariate

_SPACING_PROBES, _SPACING_SAMPLES = 400, 20_000


@dataclass(frozen=True)
class HoleSamples:
    """`domains` has a column of class numbers for each of `fields`, with NaN where unlogged."""

    coordinates: Floats
    values: Floats
    holes: Integers
    lengths: Floats
    domains: Floats
    fields: tuple[Covariate, ...] = ()
    name: str = "grade"
    length_unit: str = "map units"

    def __len__(self) -> int:
        return len(self.values)

    @property
    def hole_count(self) -> int:
        return len(np.unique(self.holes))

    def subset(self, members: Flags | Integers | slice) -> HoleSamples:
        columns = ("coordinates", "values", "holes", "lengths", "domains")
        return replace(self, **{name: getattr(self, name)[members] for name in columns})

    def with_fields(self, numbers: Sequence[int]) -> HoleSamples:
        fields = tuple(self.fields[number] for number in numbers)
        return replace(self, domains=self.domains[:, list(numbers)], fields=fields)

    def thinned(self, most: int) -> HoleSamples:
        return self.subset(slice(None, None, math.ceil(len(self) / most)))

    def along_holes(self, metric: Floats | None = None) -> Floats:
        """Each sample's distance from one end of its hole, after the `metric` matrix if given."""
        places = self.coordinates - self.coordinates[0]
        places = places if metric is None else places @ metric.T
        holes = np.unique(self.holes, return_inverse=True)[1]
        counts = np.bincount(holes)
        middles = np.column_stack([np.bincount(holes, axis) / counts for axis in places.T])
        offsets = places - middles[holes]
        # Both ends may be equally far from the middle. The tilt decides, where rounding would.
        farness = np.linalg.norm(offsets, axis=1) + offsets @ [1e-5, 3e-5, 1e-3]
        ends = np.lexsort((farness, holes))[counts.cumsum() - 1]
        return np.linalg.norm(places - places[ends[holes]], axis=1)

    def runs(self, length: float, metric: Floats | None = None) -> Runs:
        """Neighbours in one hole and one domain, over `length`."""
        # The offset keeps evenly spaced samples off the edges, where rounding would place them.
        steps = np.floor(self.along_holes(metric) / length + 1e-4)
        keys = np.column_stack([self.holes, steps, np.nan_to_num(self.domains, nan=-1)])
        order = np.lexsort(keys.T[::-1])
        starts = np.append(True, np.diff(keys[order], axis=0).any(axis=1))
        of_sample = np.empty(len(self), dtype=np.int64)
        of_sample[order] = starts.cumsum() - 1
        return Runs(self, of_sample, order[starts])

    def hole_spacing(self, rank: int, metric: Floats | None = None) -> Floats:
        """From samples all over the deposit, the distance to the `rank`th nearest other hole."""
        some = self.subset(np.lexsort((*self.coordinates.T, self.holes))).thinned(_SPACING_SAMPLES)
        places = some.coordinates - some.coordinates.mean(axis=0)
        axes = np.ascontiguousarray(places.T if metric is None else metric @ places.T)
        starts = np.unique(some.holes, return_index=True)[1]
        probes = axes.T[:: math.ceil(len(some) / _SPACING_PROBES), :, None]
        squares = [np.minimum.reduceat(((axes - at) ** 2).sum(axis=0), starts) for at in probes]
        return np.sqrt(np.sort(squares, axis=1)[:, min(rank, len(starts) - 1)])


@dataclass(frozen=True)
class Runs:
    source: HoleSamples
    of_sample: Integers
    firsts: Integers

    def mean(self, columns: Floats) -> Floats:
        """Each run's length-weighted mean of a column, or of each of several."""
        if columns.ndim > 1:
            return np.column_stack([self.mean(column) for column in columns.T])
        lengths = self.source.lengths
        return np.bincount(self.of_sample, columns * lengths) / np.bincount(self.of_sample, lengths)

    def merged(self) -> HoleSamples:
        source = self.source
        return replace(
            source.subset(self.firsts),
            coordinates=self.mean(source.coordinates),
            values=self.mean(source.values),
            lengths=np.bincount(self.of_sample, source.lengths).astype(float),
        )
