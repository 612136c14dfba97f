"""The order of composites along their holes, and longer runs of them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..runtime.arrays import Flags, Floats, Integers
from ..samples import Samples, Variable


def along_holes(samples: Samples, metric: Floats | None = None) -> Floats:
    """Each sample's distance from one end of its hole, after the `metric` matrix if given."""
    places = samples.coordinates - samples.coordinates[0]
    places = places if metric is None else places @ metric.T
    holes = np.unique(samples.holes, return_inverse=True)[1]
    counts = np.bincount(holes)
    middles = np.column_stack([np.bincount(holes, axis) / counts for axis in places.T])
    offsets = places - middles[holes]
    # Both ends may be equally far from the middle. The tilt decides, where rounding would.
    farness = np.linalg.norm(offsets, axis=1) + offsets @ [1e-5, 3e-5, 1e-3]
    ends = np.lexsort((farness, holes))[counts.cumsum() - 1]
    return np.linalg.norm(places - places[ends[holes]], axis=1)


def in_hole_order(samples: Samples) -> Samples:
    """Hole by hole, from one end to the other, whatever the order of the rows."""
    samples = samples.subset(np.lexsort((*samples.coordinates.T, samples.holes)))
    return samples.subset(np.lexsort((along_holes(samples), samples.holes)))


def touches_next(samples: Samples) -> Flags:
    """For all but the last of some samples in hole order, whether the next one follows on."""
    steps = np.linalg.norm(np.diff(samples.coordinates, axis=0), axis=1)
    return (np.diff(samples.holes) == 0) & (steps <= samples.lengths[1:] + samples.lengths[:-1])


def headings(samples: Samples) -> Floats:
    """The unit vector along the hole at each of some samples in hole order."""
    steps = np.diff(samples.coordinates, axis=0) * (np.diff(samples.holes) == 0)[:, None]
    chords = np.pad(steps, [(1, 0), (0, 0)]) + np.pad(steps, [(0, 1), (0, 0)])
    chords[~chords.any(axis=1), 2] = -1
    return chords / np.linalg.norm(chords, axis=1, keepdims=True)


@dataclass(frozen=True)
class Runs:
    source: Samples
    of_sample: Integers
    firsts: Integers

    @classmethod
    def of(cls, samples: Samples, length: float, metric: Floats | None = None) -> Runs:
        """Neighbours in one hole and one domain, over `length`."""
        # The offset keeps evenly spaced samples off the edges, where rounding would place them.
        steps = np.floor(along_holes(samples, metric) / length + 1e-4)
        return cls.by(samples, steps, *np.nan_to_num(samples.domains, nan=-1).T)

    @classmethod
    def by(cls, samples: Samples, *labels: np.ndarray) -> Runs:
        """The samples of one hole that have the same labels. Runs keep the samples' order."""
        keys = np.column_stack([samples.holes, *labels])
        order = np.lexsort(keys.T[::-1])
        starts = np.append(True, np.diff(keys[order], axis=0).any(axis=1))
        of_sample = np.empty(len(samples), dtype=np.int64)
        firsts = np.sort(order[starts])
        of_sample[order] = np.searchsorted(firsts, order[starts])[starts.cumsum() - 1]
        return cls(samples, of_sample, firsts)

    def total(self, column: Floats) -> Floats:
        return np.bincount(self.of_sample, column).astype(float)

    def mean(self, columns: Floats) -> Floats:
        """Each run's length-weighted mean of a column, or of each of several. NaN is skipped."""
        if columns.ndim > 1:
            return np.column_stack([self.mean(column) for column in columns.T])
        lengths = self.total(self.source.lengths * ~np.isnan(columns))
        totals = self.total(np.nan_to_num(columns) * self.source.lengths)
        return totals / np.where(lengths > 0, lengths, np.nan)

    def merged(self) -> Samples:
        source = self.source
        merged = replace(
            source.subset(self.firsts),
            coordinates=self.mean(source.coordinates),
            lengths=self.total(source.lengths),
            unassayed=self.total(source.unassayed) if len(source.unassayed) else source.unassayed,
        )
        return merged.with_variables(
            [Variable(each.name, self.mean(each.values), each.unit) for each in source.variables]
        )


def even_runs(samples: Samples, labels: list[Integers], length: float) -> Runs:
    """Each stretch with the same labels is cut evenly, as a short leftover would be erratic."""
    starts = (np.diff(np.array([samples.holes, *labels]), prepend=-9) != 0).any(axis=0)
    starts[1:] |= np.abs(np.diff(along_holes(samples))) > length + samples.lengths[1:]
    stretches = Runs.by(samples, starts.cumsum())
    totals, own = stretches.total(samples.lengths), stretches.of_sample
    middles = samples.lengths.cumsum() - samples.lengths / 2 - (totals.cumsum() - totals)[own]
    steps = np.maximum(np.round(totals / length + 1e-6), 1)[own] * middles / totals[own]
    return Runs.by(samples, own, np.floor(steps + 1e-6))


def beside(samples: Samples, members: Flags) -> Flags:
    """Whether a member lies just before each sample, and whether one lies just after it."""
    touches = touches_next(samples)
    return np.array(
        [np.append(False, touches & members[:-1]), np.append(touches & members[1:], False)]
    )
