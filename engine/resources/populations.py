"""Finds the ore and the waste that the logs don't name: unlogged waste, and a grade shell."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Flags, Floats, Integers
from ..covariate import Covariate
from ..drillholes.runs import Runs, headings, touches_next
from ..samples import Samples

SHELL = Covariate("Grade shell", True, ("Waste", "Ore"))
UNLOGGED_WASTE = "Unlogged waste"
_STEP, _WINDOW = 0.05, 0.41  # of the grade's natural logarithm
_DEEPEST_VALLEY, _FEWEST_IN_A_POPULATION = 0.4, 6
_LEAST_CONTRAST, _JUMP = 4.0, 8.0
_LEAST_EDGE_GRADE, _LEAST_EDGE_OF_ASSAYED = 0.5, 0.7  # of the usual ore
_WIDEST_SHOULDER = 3  # composites
_MOST_INTERCEPTS_PER_HOLE, _LEAST_COMPOSITES_PER_INTERCEPT = 8, 6
_FEW_INTERCEPTS, _LONGER_THAN_SPIKES = 2.5, 1.2
_MOST_ORE, _LITTLE = 0.75, 0.25  # of the core
# A lognormal tail has a fifth of this share beyond so many deviations, and only just beyond.
_OUTLYING, _MORE_THAN_A_TAIL, _CLEAR_OF_THE_BULK = 3.2, 0.0035, 1.35
_MOST_MISLOGGED, _STRETCH = 0.2, 8
_LEAST_ORE_IN_A_COMPOSITE, _UNMIXED = 0.05, 0.9


def with_ore_and_waste(samples: Samples) -> Samples:
    """Samples in hole order, with unlogged waste as a class, and any shell as a last field."""
    threshold = shell_threshold(samples)
    samples = _with_unlogged_waste(samples, threshold)
    if threshold is None or _is_logged_apart(samples, is_ore := samples.values > threshold):
        return samples
    domains = np.column_stack([samples.domains, is_ore])
    return _unmixed(replace(samples, domains=domains, fields=(*samples.fields, SHELL)))


def shell_threshold(samples: Samples) -> float | None:
    """The grade between ore and waste, if they are plainly two populations in bodies apart."""
    values, lengths = samples.values, samples.lengths
    if values.min() < 0 or not (values > 0).any():
        return None
    unmixed = values[(values > 0) & ~_straddles(samples)]
    for threshold in (*_valleys(unmixed), *_above_shoulders(samples), *_above_the_bulk(unmixed)):
        if _is_coherent(samples, values > threshold) and _is_sharp(samples, threshold):
            return threshold
    # Then only barren core parts them. That is a shell if the ore ends there, or is a small part.
    is_ore = values > 0
    if not _is_coherent(samples, is_ore):
        return None
    share, edges = lengths @ is_ore / lengths.sum(), values[_depths_inside(samples, is_ore) == 1]
    is_sharp = not len(edges) or edges.mean() >= _LEAST_EDGE_OF_ASSAYED * values[is_ore].mean()
    is_thin = len(edges) <= 2 * _FEW_INTERCEPTS * len(np.unique(samples.holes[is_ore]))
    return 0.0 if is_sharp or (is_thin and share < _LITTLE) else None


def _is_coherent(samples: Samples, is_ore: Flags) -> bool:
    """Whether the ore is in a few stretches of several holes, and not in scattered spikes."""
    count, holes = is_ore.sum(), len(np.unique(samples.holes[is_ore]))
    if min(count, len(samples) - count) < _FEWEST_IN_A_POPULATION or holes < 2:
        return False
    if samples.lengths @ is_ore > _MOST_ORE * samples.lengths.sum():
        return False
    is_first = is_ore & ~_beside(samples, is_ore)[0]
    by_hole = np.unique(samples.holes[is_first], return_counts=True)[1]
    # Holes through sheets all have much the same number of intercepts. Holes through patches don't.
    are_sheets = by_hole.mean() <= _MOST_INTERCEPTS_PER_HOLE and by_hole.var() <= by_hole.mean()
    are_sheets &= samples.lengths @ is_ore < samples.lengths.sum() / 2
    fewest = _LONGER_THAN_SPIKES if are_sheets else _LEAST_COMPOSITES_PER_INTERCEPT
    return bool(count >= fewest * is_first.sum())


def _is_sharp(samples: Samples, threshold: float) -> bool:
    """Ore that fades out towards its edges is no shell."""
    values, is_ore = samples.values, samples.values > threshold
    sides = []
    for is_inside in (is_ore, ~is_ore):
        # The outermost composite may be mixed.
        depths = _depths_inside(samples, is_inside)
        edges = depths == (2 if (depths == 2).sum() > (depths == 1).sum() / 2 else 1)
        sides.append(np.median(values[edges if edges.any() else is_inside]))
    is_steady = sides[0] >= _LEAST_EDGE_GRADE * np.median(values[is_ore])
    return bool(is_steady and sides[0] >= _LEAST_CONTRAST * sides[1])


def _above_the_bulk(positive: Floats) -> list[float]:
    """A little ore of widely spread grades makes no peak, but lies far above the rest."""
    if not len(positive):
        return []
    low, middle, high = np.log(np.quantile(positive, [0.16, 0.5, 0.84]))
    limit = float(np.exp(middle + _OUTLYING * max((high - low) / 2, _WINDOW / 2)))
    outliers = positive[positive > limit]
    are_many = len(outliers) > _MORE_THAN_A_TAIL * len(positive)
    return [limit] if are_many and np.median(outliers) > _CLEAR_OF_THE_BULK * limit else []


def _above_shoulders(samples: Samples) -> list[float]:
    """Where only ore and its shoulders were assayed, the grade half-way up the step."""
    values, depths = samples.values, _depths_inside(samples, samples.values > 0)
    for depth in range(1, _WIDEST_SHOULDER + 1):
        if (depths == depth + 2).sum() >= _FEWEST_IN_A_POPULATION:
            low, high = (np.median(values[depths == each]) for each in (depth, depth + 2))
            if high >= _LEAST_CONTRAST * low:
                return [float(np.sqrt(low * high))]
    return []


def _depths_inside(samples: Samples, is_inside: Flags) -> Integers:
    """1 for a composite at the edge of an intercept, 2 for the next, and so on for a few."""
    depths, reached = np.zeros(len(samples), dtype=int), ~is_inside
    for depth in range(1, _WIDEST_SHOULDER + 3):
        depths[_beside(samples, reached).any(axis=0) & ~reached] = depth
        reached = reached | (depths > 0)
    return depths


def _straddles(samples: Samples) -> Flags:
    """Composites between a far richer and a far poorer one. They would fill the histogram's dip."""
    values, touches = samples.values, touches_next(samples)
    low, high = np.sort([values[:-2], values[2:]], axis=0)
    is_between = (values[1:-1] > 2 * low) & (values[1:-1] < high / 1.5) & (high > _JUMP * low)
    is_between &= low > 0
    return np.pad(is_between & touches[:-1] & touches[1:], 1)


def _valleys(positive: Floats) -> list[float]:
    """The grades at which the histogram dips well below a peak on each side, widest dip first."""
    if not len(positive):
        return []
    logs = np.sort(np.log(positive / positive.min()))
    levels = np.arange(0, logs[-1], _STEP)
    counts = np.diff(np.searchsorted(logs, levels + np.array([[-_WINDOW], [_WINDOW]])), axis=0)[0]
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    # A dip that a few samples would fill is chance.
    is_deep = (counts < _DEEPEST_VALLEY * peaks) & (peaks - counts > 2 * np.sqrt(peaks + counts))
    grades, dips = [], np.flatnonzero(np.diff(is_deep, prepend=False, append=False)).reshape(-1, 2)
    for start, end in sorted(dips.tolist(), key=lambda dip: dip[0] - dip[1]):
        depths = (counts[start:end] + 1.0) ** -2
        grades.append(float(positive.min() * np.exp(levels[start:end] @ depths / depths.sum())))
    return grades


def _beside(samples: Samples, members: Flags) -> Flags:
    """Whether a member lies just before each sample, and whether one lies just after it."""
    touches = touches_next(samples)
    return np.array(
        [np.append(False, touches & members[:-1]), np.append(touches & members[1:], False)]
    )


def _with_unlogged_waste(samples: Samples, threshold: float | None) -> Samples:
    """People log what looks like ore, so unlogged core that is barren or poor is a class."""
    fields, domains = list(samples.fields), samples.domains.copy()
    values, lengths = samples.values, samples.lengths
    for number, (field, column) in enumerate(zip(samples.fields, domains.T, strict=True)):
        is_unlogged = np.isnan(column)
        if is_unlogged.all() or not is_unlogged.any() or values.min() < 0:
            continue
        poor, rich = (
            np.average(values[s], weights=lengths[s]) for s in (is_unlogged, ~is_unlogged)
        )
        is_waste = is_unlogged & (values <= (threshold or 0))
        if poor < rich / 2 and threshold is None:
            stretches = Runs.by(samples, is_unlogged, np.arange(len(samples)) // _STRETCH)
            is_waste |= is_unlogged & (stretches.mean(values)[stretches.of_sample] < rich / 2)
        if is_waste.any():
            count = len(field.class_names) or int(np.nanmax(column)) + 1
            names = (*map(field.class_name, range(count)), UNLOGGED_WASTE)
            fields[number], column[is_waste] = replace(field, class_names=names), count
            # The rest is ore, which must not take its class from the waste round it.
            like = np.flatnonzero(~is_unlogged & (values > (threshold or 0)))
            if (rest := np.isnan(column)).any() and len(like):
                tree = KDTree(samples.coordinates[like])
                column[rest] = column[like[tree.query(samples.coordinates[rest])[1]]]
    return replace(samples, domains=domains, fields=tuple(fields))


def _is_logged_apart(samples: Samples, is_ore: Flags) -> bool:
    """Whether the logged domains already hold the ore in some, and the waste in others."""
    domains = np.unique(np.nan_to_num(samples.domains, nan=-1), axis=0, return_inverse=True)[1]
    ore, waste = (
        np.bincount(domains.ravel(), samples.lengths * some) for some in (is_ore, ~is_ore)
    )
    return bool(np.minimum(ore, waste).sum() < _MOST_MISLOGGED * min(ore.sum(), waste.sum()))


def _unmixed(samples: Samples) -> Samples:
    """Splits the composites that straddle the shell, which would add waste to a thin body.

    Such a composite is poorer than those inside, or than the richest of a thin intercept, by the
    share of waste that it holds.
    """
    is_ore, values = samples.domains[:, -1] == 1, samples.values
    before, after = _beside(samples, ~is_ore)
    is_edge = is_ore & (before | after)
    is_inner, edges = is_ore & ~is_edge, np.flatnonzero(is_edge)
    if not len(edges):
        return samples
    intercepts = Runs.by(samples, np.cumsum(np.diff(is_ore, prepend=False)))
    # Composites that were cut at logged contacts have odd lengths, and mix nothing.
    is_odd = ~np.isclose(samples.lengths, np.median(samples.lengths), rtol=0.01)
    if np.mean(intercepts.total(1.0 * is_odd)[intercepts.of_sample[edges]] > 0) > 0.6:
        return samples
    richest = np.zeros(len(intercepts.firsts))
    np.maximum.at(richest, intercepts.of_sample, values)
    inner = intercepts.mean(np.where(is_inner, values, np.nan))
    inner = np.where(np.isnan(inner), richest, inner)[intercepts.of_sample[edges]]
    outside = edges + np.where(after[edges], 1, -1)
    own, whole = values[edges] - values[outside], inner - values[outside]
    # Contacts fall anywhere in a composite, so on average it is over half ore.
    if (usual := max(own.sum() / whole.sum(), (1 + own.min() / whole.mean()) / 2)) > _UNMIXED:
        return samples
    trials = np.clip(np.geomspace(0.5, 4, 100)[:, None] * own / whole, _LEAST_ORE_IN_A_COMPOSITE, 1)
    shares = trials[np.abs(trials.mean(axis=1) - usual).argmin()]
    edges, outside, shares = (part[shares < 0.99] for part in (edges, outside, shares))
    # The waste's part is a copy of the sample that it joins.
    split = samples.subset(np.append(np.arange(len(samples)), outside))
    added, lengths = slice(len(samples), None), samples.lengths[edges]
    outwards = headings(samples)[edges] * ((outside - edges) * lengths / 2)[:, None]
    split.coordinates[added] = samples.coordinates[edges] + outwards * shares[:, None]
    split.coordinates[edges] -= outwards * (1 - shares[:, None])
    split.lengths[edges], split.lengths[added] = lengths * shares, lengths * (1 - shares)
    if len(split.unassayed):
        split.unassayed[edges], split.unassayed[added] = 0, 0
    for variable in split.variables:
        mixed, waste = variable.values[edges], variable.values[outside]
        ore = np.maximum((mixed - (1 - shares) * waste) / shares, np.nanmin(variable.values))
        variable.values[edges] = np.where(np.isnan(waste), mixed, ore)
    order = np.append(np.arange(len(samples)), (2 * edges + outside) / 3)
    return split.subset(np.argsort(order))
