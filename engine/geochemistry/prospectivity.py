"""A map of where more deposits may lie, tested on groups of known ones that it never saw."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.cluster import hierarchy
from scipy.spatial import KDTree
from scipy.stats import spearmanr

from ..errors import InputError
from ..grid import Grid
from ..runtime import limits
from ..runtime.arrays import Columns, Floats, Integers
from ..runtime.progress import SILENT, Progress
from ..samples import Samples
from ..validation.folds import deal
from ..validation.hold_out import Split, hold_out
from .favourability import Favourability, weights_of_evidence

MODEL, WEIGHTS_OF_EVIDENCE = "This map", "Weights of evidence"
BEST_SHARE = 0.1
_FOLDS, _FEWEST_GROUPS = 10, 4
# As shares of the ground's width: the widest group, and the distance within which deposits crowd.
_GROUP_WIDTH, _CROWDING = 0.12, 0.02
_SURELY = 2.33  # standard errors above chance, which chance gives once in a hundred
_MERE_POSITION = 0.97
_MOST_TARGETS = 200


class Score(NamedTuple):
    """`ranks` are each held-out deposit's share of the ground that scores lower."""

    name: str
    ranks: Floats
    in_best_tenth: float

    @property
    def auc(self) -> float:
        return float(self.ranks.mean())


@dataclass(frozen=True)
class Prospectivity:
    """`scores` start with the model's own. `layers` number those of the evidence that it uses."""

    deposits: Samples
    groups: Integers
    scores: list[Score]
    layers: list[int]
    model: Favourability
    levels: Floats

    @property
    def has_skill(self) -> bool:
        """Deposits of one group tell the same story, so each group counts once."""
        by_group = np.bincount(self.groups, self.scores[0].ranks) / np.bincount(self.groups)
        return bool(by_group.mean() > 0.5 + _SURELY / np.sqrt(12 * len(by_group)))

    def of(self, evidence: Floats) -> Floats:
        """The share of the ground that is less prospective, from a column for each layer."""
        return _ranks(self.model.of(evidence[:, self.layers]), self.levels)


def learn_prospectivity(
    deposits: Samples, ground: Samples, seed: int = 0, progress: Progress = SILENT
) -> Prospectivity:
    """Both are `Points` with the same evidence. Those of the `ground` are spread evenly over it.

    >>> from orefield.engine import Covariate, Points
    >>> x, y, magnetics = np.random.default_rng(0).uniform(0, 1000, (3, 2000))
    >>> ground = Points(np.column_stack([x, y]), magnetics[:, None], (Covariate("magnetics"),))
    >>> learn_prospectivity(ground.subset(magnetics > 985), ground).scores[0].in_best_tenth
    1.0
    """
    places, rng = deposits.coordinates, np.random.default_rng(seed)
    if len(deposits) < limits.MIN_DEPOSITS:
        raise InputError(
            f"Too few deposits: a map is learnt from some and tested on others, which needs "
            f"{limits.MIN_DEPOSITS} in different cells. There are {len(deposits)}. Add prospects "
            "and occurrences."
        )
    width = float(np.sqrt(np.prod(np.ptp(ground.coordinates, axis=0))))
    groups = _groups(places, _GROUP_WIDTH * width)
    if groups.max() + 1 < _FEWEST_GROUPS:
        raise InputError(
            f"Too few deposits lie apart: they form {groups.max() + 1} groups, and a test needs "
            f"{_FEWEST_GROUPS}. Add others, or map a smaller area."
        )
    layers = _real_evidence(places, ground, progress)
    deposits, ground = deposits.with_fields(layers), ground.with_fields(layers)
    crowds = KDTree(places).query_ball_point(places, _CROWDING * width, return_length=True)
    deposits = replace(deposits, lengths=crowds**-0.5)
    is_class = np.array([each.is_class for each in ground.fields])
    # A model scores the ground that it learnt from too low, so other ground ranks the deposits.
    learnt, ranking = (
        ground.domains[half] for half in np.array_split(rng.permutation(len(ground)), 2)
    )

    def fitted(some: Samples) -> Favourability:
        return Favourability(some.domains, learnt, is_class, some.lengths, seed)

    def trial(_: None, split: Split) -> Floats:
        model, count = fitted(split.train), int(split.held_out.sum())
        table = np.vstack([split.test.domains, ranking])
        alone = model.by_layer(table)
        weighed = weights_of_evidence(
            model.by_layer(split.train.domains), model.by_layer(learnt), alone
        )
        rivals = [model.of(table), weighed, *alone.T]
        return np.array([_tied_ranks(own[:count], np.sort(own[count:])) for own in rivals])

    folds = deal(groups, count := min(_FOLDS, int(groups.max()) + 1), rng, "groups")
    names = [MODEL, WEIGHTS_OF_EVIDENCE, *(each.name for each in ground.fields)]
    ranks = np.empty((len(names), 2, len(places)))
    for _, held_out, found in hold_out(
        trial, [None], deposits, [folds == n for n in range(count)], progress
    ):
        ranks[..., held_out] = found
    # A deposit in a tie that straddles the edge of the best tenth counts in part.
    within = ((ranks[:, 1] - (1 - BEST_SHARE)) / np.maximum(ranks[:, 1] - ranks[:, 0], 1e-9)).clip(
        0, 1
    )
    scores = list(map(Score, names, ranks.mean(axis=1), within.mean(axis=1).tolist(), strict=True))
    model = fitted(deposits)
    return Prospectivity(deposits, groups, scores, layers, model, np.sort(model.of(ranking)))


def rank_targets(
    ranks: Floats, grid: Grid, deposits: Floats, share: float
) -> tuple[Integers, Columns]:
    """Patches of the best `share` of the ground: each cell's target or 0, and a row for each."""
    excess = np.nan_to_num(ranks - (1 - share)).clip(0)
    patches, count = ndimage.label(excess > 0, np.ones((3, 3)))
    worth = np.bincount(patches.ravel(), excess.ravel(), count + 1)[1:]
    kept = np.argsort(-worth, kind="stable")[:_MOST_TARGETS] + 1
    numbers = np.zeros(count + 1, dtype=np.int32)
    numbers[kept] = order = np.arange(len(kept)) + 1
    targets = numbers[patches]
    peaks = np.reshape(ndimage.maximum_position(excess, targets, order), (-1, 2)).astype(int)
    x, y = grid.centres_of(*peaks.T).T
    near = ndimage.grey_dilation(targets, 3)[tuple(grid.cells_of(deposits).T)]
    return targets, {
        "rank": order,
        "area": np.bincount(targets.ravel())[1:] * float(grid.cell_size) ** 2,
        "mean": np.array(ndimage.mean(np.nan_to_num(ranks), targets, order), dtype=float),
        "peak": ranks[tuple(peaks.T)].astype(float),
        "x": x,
        "y": y,
        "deposits": np.bincount(near, minlength=len(kept) + 1)[1:],
    }


def _groups(places: Floats, widest: float) -> Integers:
    """Deposits that may share one anomaly go together. Thousands are grouped in squares."""
    if len(places) > 3000:
        return np.unique(places // widest, axis=0, return_inverse=True)[1].ravel()
    return hierarchy.fcluster(hierarchy.linkage(places, "average"), widest / 2, "distance") - 1


def _real_evidence(deposits: Floats, ground: Samples, progress: Progress) -> list[int]:
    """The distance to the deposits, or a coordinate, would only point at what is known."""
    some, kept = ground.thinned(3000), []
    positions = [KDTree(deposits).query(some.coordinates)[0], *some.coordinates.T]
    for number, (layer, column) in enumerate(zip(some.fields, some.domains.T, strict=True)):
        known = ~np.isnan(column)
        if known.sum() < 2 or not np.ptp(column[known]):
            progress.warn(f"'{layer.name}' is left out, as it is the same everywhere.")
        elif any(
            abs(spearmanr(column[known], each[known])[0]) > _MERE_POSITION for each in positions
        ):
            progress.warn(
                f"'{layer.name}' is left out, as it only says where a place or a deposit is."
            )
        else:
            kept.append(number)
    if not kept:
        raise InputError(
            "No evidence is left. Give layers that vary, and don't come from the deposits."
        )
    return kept


def _tied_ranks(scores: Floats, levels: Floats) -> Floats:
    """The shares of the rising `levels` that are below each score, and not above it."""
    return np.array(
        [np.searchsorted(levels, scores), np.searchsorted(levels, scores, "right")]
    ) / len(levels)


def _ranks(scores: Floats, levels: Floats) -> Floats:
    return _tied_ranks(scores, levels).mean(axis=0)
