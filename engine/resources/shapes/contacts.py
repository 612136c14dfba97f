"""Which contacts grades run across."""

import numpy as np

from ...drillholes.runs import touches_next
from ...geostats.transforms import normal_scores
from ...runtime.arrays import Integers
from ...samples import Samples

# Of the normal scores, and of the grades' own logarithm: both must be small.
_GREATEST_SOFT_STEP, _GREATEST_SOFT_RATIO = 0.6, 2.0
_FEWEST_CROSSINGS = 4
_MOST_GROUPS = 10


def soft_groups(samples: Samples, labels: Integers, count: int) -> Integers:
    """A group for each of `count` domains. Contacts between groups are hard.

    A contact is hard unless the holes cross it often, with little step in grade. The samples are in
    hole order, and `labels` are their domains.
    """
    above = samples.values - samples.floor
    levels = np.column_stack([normal_scores(above), np.log(above + 0.05 * (above.mean() or 1))])
    levels /= [_GREATEST_SOFT_STEP, np.log(_GREATEST_SOFT_RATIO)]
    before = np.flatnonzero(touches_next(samples) & (np.diff(labels) != 0))
    crossings, steps = np.zeros((count, count)), np.zeros((count, count, 2))
    np.add.at(crossings, (labels[before], labels[before + 1]), 1)
    np.add.at(steps, (labels[before], labels[before + 1]), levels[before + 1] - levels[before])
    crossings, steps = crossings + crossings.T, np.abs(steps - steps.swapaxes(0, 1)).max(axis=2)
    lengths = np.bincount(labels, samples.lengths, count)
    means = np.bincount(labels, samples.lengths * levels[:, 1], count) / np.maximum(lengths, 1e-300)
    groups = np.arange(count)
    while (members := np.eye(groups.max() + 1)[groups]).shape[1] > 1:
        crossed, stepped = (members.T @ part @ members for part in (crossings, steps))
        costs = np.where(crossed >= _FEWEST_CROSSINGS, stepped / np.maximum(crossed, 1), np.inf)
        np.fill_diagonal(costs, np.inf)
        first, second = np.unravel_index(costs.round(6).argmin(), costs.shape)
        if costs[first, second] > 1:
            if len(costs) <= _MOST_GROUPS:
                break
            # Too many to keep apart: the least joins the one that is most like it.
            sizes = lengths @ members
            level, first = (lengths * means) @ members / np.maximum(sizes, 1e-300), sizes.argmin()
            second = np.where(
                np.arange(len(level)) == first, np.inf, abs(level - level[first])
            ).argmin()
        groups = np.unique(np.where(groups == first, second, groups), return_inverse=True)[1]
    return groups
