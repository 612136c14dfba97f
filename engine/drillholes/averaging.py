"""Cuts core into composites of even length, and averages the grades in each."""

import numpy as np

from ..runtime import limits
from ..runtime.arrays import Flags, Floats, Integers
from .core import Core, bounds
from .drill_tables import Composites

# In composite lengths. A difference smaller than this is rounding.
_SLIVER = 1e-6


def averaged(
    core: Core,
    is_barren: Flags,
    grades: dict[str, Floats],
    sought: list[str],
    domains: dict[str, Floats],
    length: float,
) -> Composites:
    """Core that is neither assayed nor barren is missing, and is no part of any composite."""
    is_kept = core.is_assayed | is_barren
    kind = np.where(is_barren, 2, ~is_kept)
    is_long = core.run_lengths(kind) >= length * (1 - _SLIVER)
    is_gap = ~core.is_assayed & ~is_long
    domains = {name: _bridged(core, codes, is_gap) for name, codes in domains.items()}
    classes = (np.nan_to_num(codes, nan=-1) for codes in domains.values())
    kept = np.flatnonzero(is_kept)
    limits.refuse_above(
        limits.MAX_COMPOSITES,
        int(core.lengths[kept].sum() / length),
        f"composites of length {length:g}",
        "Is the length in the right unit?",
    )
    run = (np.diff(core.runs(kind * is_long, *classes)[kept], prepend=-1) != 0).cumsum() - 1
    segment, tops, bottoms, firsts = _pieces(core.starts[kept], core.ends[kept], run, length)
    source, sizes = kept[segment], bottoms - tops

    def total(values: np.ndarray) -> Floats:
        return np.add.reduceat(values * sizes, firsts)

    lengths, unassayed = np.add.reduceat(sizes, firsts), total(is_barren[source])
    has_assays = np.logical_or.reduceat(core.is_assayed[source], firsts)
    means: dict[str, Floats] = {}
    grade_lengths: dict[str, Floats] = {}
    for name, values in grades.items():
        covered = total((~np.isnan(values) & ~(is_barren & (name in sought)))[source])
        if name in sought:
            # A short gap mustn't make a zero of a metal that the core beside it wasn't assayed for.
            covered += unassayed * ((covered > 0) | ~has_assays)
        means[name] = total(np.nan_to_num(values[source])) / np.where(covered, covered, np.nan)
        if ((covered > 0) & (covered < lengths * (1 - 1e-12))).any():
            grade_lengths[name] = covered
    return Composites(
        core.holes[source[firsts]],
        tops[firsts],
        np.maximum.reduceat(bottoms, firsts),
        lengths,
        means,
        {name: codes[source[firsts]] for name, codes in domains.items()},
        unassayed,
        grade_lengths,
    )


def _bridged(core: Core, codes: Floats, is_gap: Flags) -> Floats:
    """A short gap in both the assays and the log is no contact, if one class lies around it."""
    is_blank = is_gap & np.isnan(codes)
    run = core.runs(is_blank)
    firsts, lasts = bounds(run)
    holes = core.holes[firsts]
    above, below = codes[firsts - 1], codes[(lasts + 1) % len(codes)]
    is_top, is_tail = np.diff(holes, prepend=-1) != 0, np.diff(holes, append=-1) != 0
    above, below = np.where(is_top, below, above), np.where(is_tail, above, below)
    around = np.where((above == below) & ~(is_top & is_tail), above, np.nan)
    return np.where(is_blank, around[run], codes)


def _pieces(
    starts: Floats, ends: Floats, run: Integers, length: float
) -> tuple[Integers, Floats, Floats, Integers]:
    """A piece is the part of one segment in one composite.

    Returns each piece's segment, top and bottom, and the first piece of each composite.
    """
    firsts, lasts = bounds(run)
    origin = starts[firsts][run]
    # A leftover of under half a length joins the composite above it.
    most = np.maximum(np.floor((ends[lasts][run] - origin) / length + 0.5 + _SLIVER), 1)
    first = np.minimum(np.floor((starts - origin) / length + _SLIVER), most - 1)
    beyond = np.minimum(np.ceil((ends - origin) / length - _SLIVER), most)
    counts = np.maximum(beyond - first, 1).astype(np.int64)
    segment = np.repeat(np.arange(len(starts)), counts)
    within = np.arange(len(segment)) - np.repeat(counts.cumsum() - counts, counts)
    step = first[segment] + within
    tops = np.where(within == 0, starts[segment], origin[segment] + step * length)
    bottoms = np.where(within == counts[segment] - 1, ends[segment], np.roll(tops, -1))
    is_first = (np.diff(run[segment], prepend=-1) != 0) | (np.diff(step, prepend=-1) != 0)
    return segment, tops, bottoms, np.flatnonzero(is_first)
