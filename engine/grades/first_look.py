"""What a resource geologist looks at before estimating: each domain's grades and its contacts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..drillholes.runs import Runs, touches_next
from ..drillholes.spacing import local_reach
from ..geostats.fitting.directional import along_axes, down_holes
from ..geostats.fitting.experimental import Lags
from ..geostats.transforms import normal_scores
from ..geostats.variogram import Variogram
from ..resources.block_grid import BlockArea, plan_blocks
from ..resources.footprint import BlockFootprint
from ..resources.nearest import Ground
from ..runtime.arrays import Floats
from ..samples import Samples
from ..tables.typed_lists import as_typed
from .protocols import RECOMMENDED
from .training import Training

# The tail has broken up where a grade among the highest is this much above the one before it.
_TOP_SHARE, _LEAST_STEP = 0.025, 1.15
_MOST_CONTACTS, _FEWEST_CROSSINGS, _STEPS_FROM_A_CONTACT = 9, 3, 8
_BLOCKS_TO_DECLUSTER = 60_000


@dataclass(frozen=True)
class DomainGrades:
    """`weights` decluster the `values`. Barren core that wasn't assayed counts as zero."""

    name: str
    values: Floats
    lengths: Floats
    weights: Floats
    holes: int
    cap: float

    def mean(self, declustered: bool = False) -> float:
        return float(np.average(self.values, weights=self.weights if declustered else self.lengths))

    def variation(self, capped: bool = False) -> float:
        values = np.minimum(self.values, self.cap if capped else np.inf)
        mean = np.average(values, weights=self.lengths)
        return float(
            np.average((values - mean) ** 2, weights=self.lengths) ** 0.5 / (mean or np.nan)
        )

    @property
    def capped(self) -> int:
        return int(np.sum(self.values > self.cap))

    @property
    def metal_lost(self) -> float:
        lost = np.maximum(self.values - self.cap, 0) @ self.lengths
        return float(lost and lost / (self.values @ self.lengths))


class Contact(NamedTuple):
    """Mean grades by distance along the holes, which is negative in the first domain."""

    names: tuple[str, str]
    crossings: int
    is_soft: bool
    distances: Floats
    means: Floats


class DomainLags(NamedTuple):
    """Of the normal scores, scaled to the variance of the grades."""

    name: str
    variogram: Variogram
    composites: int
    down_holes: tuple[Lags, list[Floats]]
    along_axes: list[Lags]


class FirstLook:
    """Its domains are those that Grade model makes of the same samples, most metal first."""

    def __init__(self, samples: Samples) -> None:
        self._training = training = Training(samples, RECOMMENDED, None)
        self.samples, self._labels = training.composites, training.labels
        self._titles = training.domains.titles()
        metal = np.bincount(self._labels, self.samples.lengths * np.abs(self.samples.values))
        self._domains = [n for n in np.argsort(-metal, kind="stable").tolist() if n in self._labels]

    def grades(self) -> list[DomainGrades]:
        weights, found = _nearest_volumes(self.samples) + 1e-9 * self.samples.lengths, []
        for domain in self._domains:
            some = self.samples.subset(own := self._labels == domain)
            name, cap = self._titles[domain], suggested_cap(some.values)
            found.append(
                DomainGrades(name, some.values, some.lengths, weights[own], some.hole_count, cap)
            )
        return found

    def contacts(self) -> list[Contact]:
        samples, labels, touches = self.samples, self._labels, touches_next(self.samples)
        runs = Runs.by(samples, np.append(0, (~touches | (np.diff(labels) != 0)).cumsum()))
        own, passed = runs.of_sample, samples.lengths.cumsum() - samples.lengths / 2
        from_start = passed - (passed - samples.lengths / 2)[runs.firsts][own]
        follows = np.append(False, touches)[runs.firsts]
        before = np.where(follows, np.roll(labels[runs.firsts], 1), -1)
        after = np.where(np.append(follows[1:], False), np.roll(labels[runs.firsts], -1), -1)
        to_end = runs.total(samples.lengths)[own] - from_start
        is_start = (before[own] >= 0) & ((from_start < to_end) | (after[own] < 0))
        distances, others = np.where(is_start, [from_start, before[own]], [to_end, after[own]])
        crossed = np.sort([labels[runs.firsts], before], axis=0)[:, follows]
        pairs, counts = np.unique(crossed, axis=1, return_counts=True)
        step, found = float(np.median(samples.lengths)), []
        for place in np.argsort(-counts, kind="stable")[:_MOST_CONTACTS]:
            first, second = pairs[:, place]
            sides = 1 * ((labels == second) & (others == first)) - (
                (labels == first) & (others == second)
            )
            near = (sides != 0) & (distances < _STEPS_FROM_A_CONTACT * step)
            bins = (np.floor(sides * distances / step) + _STEPS_FROM_A_CONTACT)[near].astype(int)
            lengths = np.bincount(bins, samples.lengths[near])
            if counts[place] >= _FEWEST_CROSSINGS:
                means = np.bincount(bins, (samples.lengths * samples.values)[near])[lengths > 0]
                middles = (np.flatnonzero(lengths) - _STEPS_FROM_A_CONTACT + 0.5) * step
                names, groups = (self._titles[first], self._titles[second]), self._training.groups
                is_soft = groups[first] == groups[second]
                found.append(
                    Contact(
                        names, int(counts[place]), is_soft, middles, means / lengths[lengths > 0]
                    )
                )
        return found

    def variograms(self, lags: int, farthest: float | None, most_shown: int) -> list[DomainLags]:
        """Of the domains whose grades vary. Only the first few have their lags."""
        found: list[DomainLags] = []
        for domain in self._domains:
            some, variogram = (
                self.samples.subset(self._labels == domain),
                self._training.domain_variograms[domain],
            )
            if not np.ptp(some.values):
                continue
            scores = normal_scores(some.values)
            scores *= some.values.std() / scores.std()
            widest, places = variogram.structures[-1], some.coordinates
            down = down_holes(places, some.holes, scores, lags)
            axes = (
                along_axes(places, scores, widest, lags, farthest)
                if len(found) < most_shown
                else []
            )
            found.append(DomainLags(self._titles[domain], variogram, len(some), down, axes))
        return found


def caps_as_text(domains: list[DomainGrades]) -> str:
    """As DOMAIN_CAPS takes them."""
    return "; ".join(f"{as_typed(d.name) or 'All'} = {d.cap:g}" for d in domains if d.capped)


def variograms_as_text(domains: list[DomainLags]) -> str:
    return "\n".join(
        f"{as_typed(d.name)}{': ' * bool(d.name)}{d.variogram.text(3)}" for d in domains
    )


def suggested_cap(values: Floats) -> float:
    """Where the highest grades break away from the rest, or else the highest of all."""
    ordered = np.sort(values[values > 0])
    top = ordered[-int(np.ceil(_TOP_SHARE * len(ordered))) - 1 :]
    breaks = top[:-1][top[1:] >= _LEAST_STEP * top[:-1]]
    return float(f"{breaks[0]:.3g}") if len(breaks) else float(values.max())


def _nearest_volumes(samples: Samples) -> Floats:
    reach, places = local_reach(samples), samples.coordinates
    if not (farthest := float(reach.distances.max())):
        return samples.lengths
    size = max(float(np.prod(np.ptp(places, axis=0) + farthest) / 1e7) ** (1 / 3), farthest / 20)
    grid = plan_blocks(places, farthest, size).below(float(places[:, 2].max()))
    blocks = BlockFootprint(samples, BlockArea(grid, reach)).sample(
        _BLOCKS_TO_DECLUSTER, np.random.default_rng(0)
    )[0]
    ground = Ground(grid.numbered_centres(blocks), np.ones(len(blocks)), grid.steps)
    return ground.nearest_to(samples, np.ones(len(samples), dtype=bool))
