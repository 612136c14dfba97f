"""Cuts the holes at every boundary of every table, so that each piece has one value per column."""

import numpy as np

from ..runtime import limits
from ..runtime.arrays import Flags, Floats, Integers
from .drill_tables import Intervals
from .problems import Problems

# Depths that agree this far differ by rounding alone, as when one table was kept in 32 bits.
_SAME_DEPTH = 2.5e-7


class Segments:
    def __init__(self, tables: list[Intervals], usable: list[Integers]) -> None:
        """`usable` lists the rows to use of each table."""
        holes = [
            np.tile(table.rows.holes[rows], 2) for table, rows in zip(tables, usable, strict=True)
        ]
        depths = [
            np.append(table.starts[rows], table.ends[rows])
            for table, rows in zip(tables, usable, strict=True)
        ]
        all_holes, all_depths = np.concatenate(holes), np.concatenate(depths)
        order = np.lexsort((all_depths, all_holes))
        is_new = np.diff(all_holes[order], prepend=-1) != 0
        is_new |= np.diff(all_depths[order], prepend=0) > _SAME_DEPTH * all_depths[order]
        boundary = np.empty(len(order), dtype=np.int64)
        boundary[order] = is_new.cumsum() - 1
        # Of depths that are as one, the first table's stands, so that assays keep their lengths.
        firsts = np.unique(boundary, return_index=True)[1]
        # A segment runs from a boundary to the next. Those between two holes are never covered.
        self.holes, self.starts = all_holes[firsts[:-1]], all_depths[firsts[:-1]]
        self.ends = all_depths[firsts[1:]]
        spans = np.split(boundary, np.cumsum(list(map(len, holes)))[:-1])
        self._spans = [span.reshape(2, -1) for span in spans]
        self._tables, self._usable = tables, usable

    def covered(self, number: int, members: Flags) -> Flags:
        """The segments that lie in any of some rows of a table."""
        first, last = self._spans[number][:, members[self._usable[number]]]
        size = len(self.holes) + 1
        return (np.bincount(first, minlength=size) - np.bincount(last, minlength=size)).cumsum()[
            :-1
        ] > 0

    def values(self, number: int, averaged: bool, problems: Problems) -> dict[str, Floats]:
        """Each column of a table on each segment, or NaN.

        Where intervals overlap the shortest counts, as a resample or a finer log would. Of equally
        short ones, grades are `averaged`, and the first class counts.
        """
        table, rows, (first, last) = self._tables[number], self._usable[number], self._spans[number]
        counts = last - first
        what = f"overlaps between the intervals of '{table.rows.table}'"
        limits.refuse_above(
            limits.MAX_OVERLAPS,
            int(counts.sum()) - len(self.holes),
            what,
            "Check its hole, from and to fields.",
        )
        interval = np.repeat(np.arange(len(rows)), counts)
        segment = np.arange(len(interval)) + np.repeat(first - counts.cumsum() + counts, counts)
        length = (self.ends[last - 1] - self.starts[first.clip(max=len(self.starts) - 1)])[interval]
        order = np.lexsort((length, segment))
        interval, segment, length = interval[order], segment[order], length[order]

        def leaders(pairs: Integers) -> Integers:
            """For each of some pairs of an interval and a segment, the first on that segment."""
            return pairs[np.searchsorted(segment[pairs], segment[pairs])]

        columns: dict[str, Floats] = {}
        for name, column in table.columns.items():
            cells = column[rows][interval]
            pairs = np.flatnonzero(~np.isnan(cells))
            best = leaders(pairs)
            counted = pairs[np.isclose(length[pairs], length[best]) if averaged else pairs == best]
            totals = np.bincount(segment[counted], cells[counted], len(self.holes))
            shares = np.bincount(segment[counted], minlength=len(self.holes))
            columns[name] = totals / np.where(shares, shares, np.nan)
        rival = interval[leaders(np.arange(len(interval)))]
        is_copy = (first[interval] == first[rival]) & (last[interval] == last[rival])
        tie = "values are averaged" if averaged else "first counts"
        for members, problem, action in [
            (is_copy & (interval != rival), "duplicate interval", f"The {tie}"),
            (~is_copy, "overlap", f"The shorter counts; if they are equal, the {tie}"),
        ]:
            faulty = rows[np.unique(interval[members])]
            problems.add(table.rows, faulty, problem, action, table.starts, table.ends)
        return columns
