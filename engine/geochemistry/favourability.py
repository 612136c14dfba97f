"""Models that learn, from the evidence at deposits and over the ground, where more may lie."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, ndtri, softmax

from ..learners.growing import grow_forest
from ..runtime.arrays import Flags, Floats

_RANKS = np.linspace(0, 1, 201)
_FAINTEST = 0.01  # no rank counts as further out than this
# In deposits' worth of evidence that a class is as good as any other.
_BORROWED = 4.0
_TREES, _LEAST_LEAF = 120, 0.02
# The odds of a sparse model's weight fall by e for each step of this size.
_USUAL_WEIGHT = 0.3


class Evidence:
    """Each layer as a normal score of its rank over the ground. A class ranks by its deposits."""

    def __init__(self, deposits: Floats, ground: Floats, is_class: Flags, weights: Floats) -> None:
        self._is_class, self._tables = is_class, []
        for own, everywhere, classed in zip(deposits.T, ground.T, is_class, strict=True):
            levels, counts = np.unique(everywhere[~np.isnan(everywhere)], return_counts=True)
            shares = counts / max(int(counts.sum()), 1)
            if classed:
                found = weights @ (own[:, None] == levels)
                expected, borrowed = shares * weights.sum(), _BORROWED / 4
                scores = np.log((found + borrowed) / (expected + borrowed))
                scores = (scores - shares @ scores) / (
                    np.sqrt(shares @ (scores - shares @ scores) ** 2) or 1
                )
            else:
                scores = ndtri(
                    (shares.cumsum() - shares / 2).clip(_FAINTEST / 4, 1 - _FAINTEST / 4)
                )
            self._tables.append((levels, scores))

    def of(self, table: Floats) -> Floats:
        """No data counts as ordinary."""
        scores = np.zeros(table.shape, dtype=np.float32)
        for number, (levels, own) in enumerate(self._tables):
            column = table[:, number]
            is_known = np.isin(column, levels) if self._is_class[number] else ~np.isnan(column)
            if len(levels):
                scores[is_known, number] = np.interp(column[is_known], levels, own)
        return scores


class Favourability:
    """Deposits are told from the ground as a whole, and not from places thought to be barren.

    Its members are a sparse weighted sum of the layers, and extra trees with large leaves.
    """

    def __init__(
        self, deposits: Floats, ground: Floats, is_class: Flags, weights: Floats, seed: int = 0
    ) -> None:
        """`weights` are the deposits', which count for less where they crowd."""
        self.evidence = Evidence(deposits, ground, is_class, weights)
        found, everywhere = self.evidence.of(deposits), self.evidence.of(ground)
        # A class's score would flatter the very deposits that it was counted from.
        for number in np.flatnonzero(is_class):
            found[:, number] = _left_out(deposits[:, number], ground[:, number], weights)
        self.signs = np.where(is_class | (weights @ found >= 0), 1.0, -1.0)
        self.slopes = (
            _sparse_slopes(found * self.signs, everywhere * self.signs, weights) * self.signs
        )
        labels = np.append(np.ones(len(found)), np.zeros(len(everywhere)))
        balanced = np.append(weights / weights.sum(), np.full(len(everywhere), 1 / len(everywhere)))
        settings = {"n_estimators": _TREES, "bootstrap": False, "splitter": "random"}
        settings |= {"max_features": max(round(len(is_class) ** 0.5), 1)}
        settings |= {"min_samples_leaf": max(round(_LEAST_LEAF * len(everywhere)), 2)}
        features = np.vstack([found, everywhere])
        self._trees = grow_forest(features, labels, settings, seed, balanced * len(labels))[0]
        self._scales = [own.std() or 1.0 for own in self.members(ground)]
        # Trees need many deposits to find what a sum can't.
        self.tree_share = float(np.interp(weights.sum(), [10, 100], [0.2, 0.7])) * (
            len(is_class) > 1
        )

    def members(self, table: Floats) -> tuple[Floats, Floats]:
        scores = self.evidence.of(table)
        chances = self._trees.mean(scores).clip(0.01, 0.99)
        return scores @ self.slopes, np.log(chances / (1 - chances))

    def of(self, table: Floats) -> Floats:
        summed, by_trees = (
            own / s for own, s in zip(self.members(table), self._scales, strict=True)
        )
        return (1 - self.tree_share) * summed + self.tree_share * by_trees

    def by_layer(self, table: Floats) -> Floats:
        """Each layer alone, turned so that more is better."""
        return self.evidence.of(table) * self.signs


def weights_of_evidence(found: Floats, everywhere: Floats, table: Floats) -> Floats:
    """Each layer is cut in two where its contrast is surest. All are as `by_layer` gives them."""
    total = np.zeros(len(table))
    for own, ground, column in zip(found.T, everywhere.T, table.T, strict=True):
        cuts = np.unique(np.quantile(ground, _RANKS[10:-1:5]))[:, None]
        inside, areas = (
            (own >= cuts).sum(axis=1) + 0.5,
            (ground >= cuts).mean(axis=1).clip(1e-3, 1 - 1e-3),
        )
        outside = len(own) + 1 - inside
        contrasts = np.log(inside / areas * (1 - areas) / outside)
        best = np.argmax(contrasts / np.sqrt(1 / inside + 1 / outside))
        total += contrasts[best] * (column >= cuts[best])
    return total


def _left_out(classes: Floats, ground: Floats, weights: Floats) -> Floats:
    """Each deposit's score from the others alone."""
    levels, counts = np.unique(ground[~np.isnan(ground)], return_counts=True)
    shares, is_own = counts / max(int(counts.sum()), 1), classes[:, None] == levels
    found = weights @ is_own - is_own * np.minimum(weights @ is_own, 1)
    scores = np.log((found + _BORROWED / 4) / (shares * weights.sum() + _BORROWED / 4))
    scores -= (scores @ shares)[:, None]
    return (scores * is_own).sum(axis=1) / np.sqrt(scores**2 @ shares + 1e-12)


def _sparse_slopes(found: Floats, everywhere: Floats, weights: Floats) -> Floats:
    """Of a point process whose logarithm is linear in the layers. None may act against itself."""
    totals = weights @ found

    def misfit(slopes: Floats) -> tuple[float, Floats]:
        logs = everywhere @ slopes
        cost = weights.sum() * logsumexp(logs) - totals @ slopes + slopes.sum() / _USUAL_WEIGHT
        pull = weights.sum() * (softmax(logs) @ everywhere) - totals + 1 / _USUAL_WEIGHT
        return cost + slopes @ slopes / 2, pull + slopes

    count = found.shape[1]
    slopes = minimize(
        misfit, np.zeros(count), jac=True, method="L-BFGS-B", bounds=[(0, None)] * count
    ).x
    # A trace of each layer keeps the map from being flat where none is sure.
    return slopes + 0.02 * totals.clip(0) / weights.sum() + 1e-6
