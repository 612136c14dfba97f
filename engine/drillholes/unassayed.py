"""Decides which unassayed core is barren. People assay what looks like ore, so most of it is."""

from collections.abc import Collection

import numpy as np

from ..arrays import Flags, Floats
from .core import Core, Stretches, bounds
from .desurvey import HolePath
from .ore_on_path import are_in_ore

_NEARLY_ALWAYS = 0.9
# A project is selective if this share of its holes skip core below their first assay, or if this
# share of the usual hole is unassayed and this share of what is assayed is ore.
_SELECTIVE = 0.25
_SKIPPED = 0.1


def missing_core(
    core: Core,
    stated: dict[str, Flags],
    domains: Collection[Floats],
    paths: dict[int, HolePath],
    length: float,
) -> dict[str, Flags]:
    """The unassayed segments that aren't barren, by reason. The tables give the `stated` ones."""
    missing: dict[str, Flags] = {}
    is_open = ~core.is_assayed

    def excuse(reason: str, members: Flags) -> None:
        missing[reason] = is_open & members
        is_open[members] = False

    for reason, members in stated.items():
        excuse(reason, members)
    has_assays = (core.per_hole(core.is_assayed) > 0)[core.holes]
    was_chosen = has_assays & (core.is_assayed | is_open)
    in_ore_class, looks_barren = np.zeros((2, len(is_open)), dtype=bool)
    for codes in domains:
        assayed, ore = _class_shares(core, codes, was_chosen)
        in_ore_class |= (assayed >= _NEARLY_ALWAYS) & (ore > assayed / 2)
        if (
            core.lengths @ (core.is_ore & (ore > 0.5))
            >= _NEARLY_ALWAYS * core.lengths @ core.is_ore
        ):
            looks_barren |= ore <= 0.5  # this log tells ore from waste
    is_selective = _is_selective(core, is_open & ~in_ore_class)
    excuse("unassayed, in a class that is nearly always assayed and mostly ore", in_ore_class)
    if not is_selective:
        excuse("no assays, where other holes are assayed throughout", ~has_assays)
    excuse(
        "unassayed, where the holes around put ore on its path",
        _in_ore(core, is_open, looks_barren, paths, length, is_selective),
    )
    return missing


def _class_shares(core: Core, codes: Floats, counted: Flags) -> tuple[Floats, Floats]:
    """For each segment, how much of its class is assayed, and how much is ore. Unlogged is NaN."""
    classes = np.nan_to_num(codes, nan=-1).astype(int) + 1
    logged, assayed, ore = (
        np.bincount(classes, core.lengths * members)
        for members in (counted, core.is_assayed, core.is_ore)
    )
    logged[0] = 0
    logged[logged == 0] = np.nan
    return (assayed / logged)[classes], (ore / logged)[classes]


def _is_selective(core: Core, is_skipped: Flags) -> bool:
    assayed = core.per_hole(core.is_assayed)
    holes = np.flatnonzero(assayed)
    run = core.runs(core.is_assayed)
    is_below = core.starts[bounds(run)[0]][run] > 0
    skipped, below = (
        core.per_hole(members)[holes] / core.depths[holes]
        for members in (is_skipped, is_skipped & is_below)
    )
    # Pre-collars alone may be cover, over rock that was assayed whatever it looked like.
    ore = core.per_hole(core.is_ore).sum() / assayed.sum()
    return bool(np.mean(below > _SKIPPED) >= _SELECTIVE or min(skipped.mean(), ore) >= _SELECTIVE)


def _in_ore(
    core: Core,
    is_open: Flags,
    looks_barren: Flags,
    paths: dict[int, HolePath],
    length: float,
    is_selective: bool,
) -> Flags:
    """Gaps between assays aren't tested: someone looked at that core and passed it over."""
    run = core.runs(core.is_assayed)
    firsts, lasts = bounds(run)
    holes, starts, ends = core.holes[firsts], core.starts[firsts], core.ends[lasts]
    is_top, is_tail = np.diff(holes, prepend=-1) != 0, np.diff(holes, append=-1) != 0
    is_end = (is_top | is_tail) & (np.bincount(run, is_open) > 0) & (ends - starts >= length)
    doubtful = np.bincount(run, core.lengths * ~looks_barren)
    tested = np.flatnonzero(is_end & (doubtful > 0))
    found = np.zeros(len(firsts), dtype=bool)
    if len(tested) and core.is_ore.any():
        # Assays that stop in ore were cut short, if the custom is to sample on into waste.
        abuts_ore = core.is_ore[np.where(is_top, lasts + 1, firsts - 1) % len(run)]
        abuts_ore &= is_top != is_tail
        is_unusual = abuts_ore[is_end].sum() <= max(
            1, _SELECTIVE * (is_top != is_tail)[is_end].sum()
        )
        stretches = Stretches(
            holes[tested], starts[tested], ends[tested], abuts_ore[tested] & is_unusual
        )
        found[tested] = are_in_ore(stretches, core, paths, is_selective)
    return found[run]
