"""Decides which unassayed core is barren. People assay what looks like ore, so most of it is."""

from collections.abc import Collection

import numpy as np

from ..runtime.arrays import Flags, Floats
from .core import Core, Stretches, bounds
from .desurvey import HolePaths
from .drill_tables import Collars, Rows
from .ore_on_path import are_in_ore
from .problems import Problems

_NEARLY_ALWAYS = 0.9
# A project is selective if this share of its holes skip core below their first assay, or if this
# share of the usual hole is unassayed and this share of what is assayed is ore.
_SELECTIVE = 0.25
_SKIPPED = 0.1
# In metres or feet alike. A hole any nearer may be a step-out, however small the project.
_REMOTE = 2000


def missing_core(
    core: Core,
    stated: dict[str, Flags],
    domains: Collection[Floats],
    paths: HolePaths,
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
        assayed, ore, richness = _class_means(core, codes, was_chosen)
        # Most samples of nuggety ore are poor, so its mean speaks for it.
        is_ore_class = (ore > assayed / 2) | (richness > assayed)
        in_ore_class |= is_ore_class & (assayed >= _NEARLY_ALWAYS)
        ore_lengths = core.lengths * core.is_ore
        if ore_lengths @ ((ore > 0.5) | (richness > 1)) >= _NEARLY_ALWAYS * ore_lengths.sum():
            looks_barren |= ~is_ore_class & ~np.isnan(assayed)  # this log tells ore from waste
    is_selective = _is_selective(core, is_open & ~in_ore_class)
    excuse("unassayed, in a class that is nearly always assayed and mostly ore", in_ore_class)
    if not is_selective:
        excuse("no assays, where other holes are assayed throughout", ~has_assays)
    excuse("no assays, and far from every assayed hole", _are_remote(core, paths)[core.holes])
    excuse(
        "unassayed, where the holes around put ore on its path",
        _in_ore(core, is_open, looks_barren, paths, length, is_selective),
    )
    return missing


def list_missing(
    core: Core,
    missing: dict[str, Flags],
    collars: Collars,
    collar_rows: dict[int, int],
    known: Floats,
    problems: Problems,
) -> None:
    """A gap has no row of its own, so each stretch is listed under its collar."""
    for reason, members in missing.items():
        firsts, lasts = bounds(core.runs(members))
        firsts, lasts = firsts[members[firsts]], lasts[members[firsts]]
        holes = core.holes[firsts]
        numbers = collars.rows.numbers[[collar_rows[hole] for hole in holes.tolist()]]
        ends = np.where(known[holes] > 0, core.ends[lasts], np.nan)
        problems.add(
            Rows(collars.rows.table, numbers, holes),
            np.arange(len(holes)),
            reason,
            "Missing, so no composite",
            core.starts[firsts],
            ends,
        )


def _class_means(core: Core, codes: Floats, counted: Flags) -> list[Floats]:
    """For each segment, the shares of its class that are assayed and ore, and the class's richness.

    They are NaN where it is unlogged.
    """
    classes = np.nan_to_num(codes, nan=-1).astype(int) + 1
    logged, *totals = (
        np.bincount(classes, core.lengths * values)
        for values in (counted, core.is_assayed, core.is_ore, core.richness)
    )
    logged[0] = 0
    logged[logged == 0] = np.nan
    return [(total / logged)[classes] for total in totals]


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
    # Holes down a pipe may be ore, and so assayed, throughout. Then the others were passed over.
    if min(ore, 1 - len(holes) / np.count_nonzero(core.depths)) > 0.5:
        return True
    return bool(np.mean(below > _SKIPPED) >= _SELECTIVE or min(skipped.mean(), ore) >= _SELECTIVE)


def _are_remote(core: Core, paths: HolePaths) -> Flags:
    """A row of totals, or another prospect's hole, would only stretch the model out to itself."""
    holes, collars = np.array(list(paths.of)), np.zeros((len(core.depths), 3))
    collars[holes] = paths.at(holes, np.zeros(len(holes)))
    assayed = collars[core.per_hole(core.is_assayed) > 0]
    lows, highs = assayed.min(axis=0), assayed.max(axis=0)
    outside = np.linalg.norm(collars - collars.clip(lows, highs), axis=1)
    return outside > max(_REMOTE, float(np.linalg.norm(highs - lows)))


def _in_ore(
    core: Core,
    is_open: Flags,
    looks_barren: Flags,
    paths: HolePaths,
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
