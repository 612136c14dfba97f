"""Labels the ore and the waste that the logs don't name: unlogged waste, and a grade shell."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ...covariate import Covariate
from ...drillholes.runs import Runs, beside, headings
from ...runtime.arrays import Flags
from ...samples import Samples
from .grade_shell import shell_threshold

SHELL = Covariate("Grade shell", True, ("Waste", "Ore"))
UNLOGGED_WASTE = "Unlogged waste"
_MOST_MISLOGGED, _STRETCH = 0.2, 8
_LEAST_ORE_IN_A_COMPOSITE, _UNMIXED = 0.05, 0.9


def with_ore_and_waste(samples: Samples, cutoff: float | None = None) -> Samples:
    """Samples in hole order, with unlogged waste as a class, and any shell as a last field.

    With a `cutoff` there is always a shell, which takes in single poor composites amid its ore.
    """
    threshold = shell_threshold(samples) if cutoff is None else cutoff
    samples = with_unlogged_waste(samples, threshold)
    if threshold is None:
        return samples
    if cutoff is not None:
        is_ore = samples.values >= cutoff
        is_ore |= beside(samples, is_ore).all(axis=0)
    elif _is_logged_apart(samples, is_ore := samples.values > threshold):
        return samples
    domains = np.column_stack([samples.domains, is_ore])
    return _unmixed(replace(samples, domains=domains, fields=(*samples.fields, SHELL)))


def with_unlogged_waste(samples: Samples, threshold: float | None) -> Samples:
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
    before, after = beside(samples, ~is_ore)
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
