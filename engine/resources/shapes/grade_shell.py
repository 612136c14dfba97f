"""Whether ore and waste are plainly two populations, and the grade that parts them."""

import numpy as np

from ...drillholes.runs import beside, touches_next
from ...runtime.arrays import Flags, Floats, Integers
from ...samples import Samples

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
    is_first = is_ore & ~beside(samples, is_ore)[0]
    by_hole = np.unique(samples.holes[is_first], return_counts=True)[1]
    # Holes through sheets all have much the same number of intercepts. Holes through patches don't.
    are_regular = by_hole.var() <= by_hole.mean() <= _MOST_INTERCEPTS_PER_HOLE
    are_sheets = are_regular and samples.lengths @ is_ore < samples.lengths.sum() / 2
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
        depths[beside(samples, reached).any(axis=0) & ~reached] = depth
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
