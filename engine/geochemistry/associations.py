"""Which elements go together, and which samples are unlike their own rock's background.

Concentrations are parts of a whole, so all of it is done on centred logarithms of ratios.
"""

import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.cluster import hierarchy
from scipy.linalg import helmert
from scipy.stats import chi2
from sklearn.cluster import KMeans
from sklearn.covariance import MinCovDet
from sklearn.metrics import silhouette_score

from ..errors import InputError
from ..geostats.imputation import completed_logs, is_concentration, logs_and_sides
from ..runtime.arrays import Columns, Flags, Floats, Integers
from ..runtime.progress import SILENT, Progress
from ..samples import Samples, Variable
from ..tables.names import listed

_MOST_UNMEASURED, _FEWEST_ELEMENTS, _SAMPLES_PER_ELEMENT = 0.5, 3, 3
_MOST_FITTED, _BULK, _ORDINARY = 2500, 0.75, 0.975
_COMPONENTS, _MOST_CLUSTERS, _NAMING = (3, 8), 8, 4
_FEWEST_IN_A_GROUP = 8
# In samples for each element: the evidence that a group varies as all the others do.
_BORROWED = 3


class Component(NamedTuple):
    name: str
    share: float
    loadings: Floats


class Cluster(NamedTuple):
    name: str
    size: int


@dataclass(frozen=True)
class Associations:
    """`columns` have a value or NaN for each sample. `order` puts like elements together."""

    elements: list[str]
    left_out: list[str]
    correlations: Floats
    order: Integers
    components: list[Component]
    clusters: list[Cluster]
    threshold: float
    columns: Columns


def associate(samples: Samples, seed: int = 0, progress: Progress = SILENT) -> Associations:
    """The samples' first group, if they have one, is the rock that sets each one's background.

    >>> from orefield.engine import read_elements
    >>> a, b, *noise = np.random.default_rng(0).lognormal(0, [[1], [1], *[[0.1]] * 4], (6, 300))
    >>> table = dict(zip(("Ni", "Cr", "Pb", "Zn"), np.array([a, a, b, b]) * noise))
    >>> found = associate(read_elements(table, need_places=False).samples)
    >>> bool(found.correlations[0, 1] > 0.9 and found.correlations[0, 2] < -0.9)
    True
    """
    variables = [each for each in samples.variables if _is_usable(each)]
    names, rng = [each.name for each in variables], np.random.default_rng(seed)
    left_out = [each.name for each in samples.variables if each.name not in names]
    if len(names) < _FEWEST_ELEMENTS:
        raise InputError(
            f"Ratios need {_FEWEST_ELEMENTS} elements that most samples have above detection, and "
            f"there are {len(names)}." + f" These are not: {listed(left_out)}." * bool(left_out)
        )
    is_used = np.mean([np.isnan(each.values) for each in variables], axis=0) <= _MOST_UNMEASURED
    if is_used.sum() < (needed := max(_SAMPLES_PER_ELEMENT * len(names), 20)):
        raise InputError(
            f"Too few samples: {len(names)} elements need {needed}, "
            f"and {is_used.sum()} have most of them. Choose fewer FIELDS."
        )
    logs, basis = completed_logs([each.subset(is_used) for each in variables]), helmert(len(names))
    ratios = logs @ basis.T
    progress.update(0.2)
    centre, covariance = _robust(ratios, rng)
    variances, vectors = (part[..., ::-1] for part in np.linalg.eigh(covariance))
    count = min(int(np.clip(np.sum(variances > variances.mean()), *_COMPONENTS)), len(variances))
    loadings = basis.T @ vectors[:, :count]
    signs = np.sign(loadings[np.abs(loadings).argmax(axis=0), range(count)])
    scores, loadings = (ratios - centre) @ vectors[:, :count] * signs, loadings * signs
    progress.update(0.5)
    clusters = _clustered(scores, rng)
    groups = samples.domains[is_used, 0] if samples.fields else np.zeros(len(logs))
    distances, pulls = _unlikeness(ratios, groups, centre, covariance, rng)
    progress.update(0.9)
    # Real backgrounds have longer tails than a normal law, so it is matched at the median.
    limits = np.sqrt(chi2.ppf([0.5, _ORDINARY], len(variances)))
    threshold = max(float(np.median(distances) / limits[0]), 1) * limits[1]
    enrichment = _enrichments(logs, groups) * (pulls @ basis > 0)
    of_ratios = basis.T @ covariance @ basis
    deviations = np.sqrt(of_ratios.diagonal())
    correlations = of_ratios / np.outer(deviations, deviations)
    causes = [
        ", ".join(_leading(names, row, 2)) if far else None
        for row, far in zip(enrichment, distances > threshold, strict=True)
    ]
    standard = (ratios - centre) @ basis / deviations
    columns = {f"pc{n + 1}": own for n, own in enumerate(scores.T)}
    columns |= {"cluster": clusters + 1, "anomaly": distances, "enriched": np.array(causes, object)}
    return Associations(
        names,
        left_out,
        correlations,
        hierarchy.leaves_list(hierarchy.linkage(correlations, "average", optimal_ordering=True)),
        [
            Component(
                _contrast(names, own, 0.5 * np.abs(own).max()), variances[n] / variances.sum(), own
            )
            for n, own in enumerate(loadings.T)
        ],
        [
            Cluster(_contrast(names, np.median(standard[clusters == n], axis=0), 0.4), int(size))
            for n, size in enumerate(np.bincount(clusters))
        ],
        threshold,
        {name: _at_all_samples(column, is_used) for name, column in columns.items()},
    )


def _is_usable(variable: Variable) -> bool:
    """Many laboratories' files hold a substitute, with no flag, for what is below detection."""
    known = variable.subset(~np.isnan(variable.values))
    if not is_concentration(known) or len(known.values) < (1 - _MOST_UNMEASURED) * len(
        variable.values
    ):
        return False
    unmeasured = (logs_and_sides(known)[1] != 0) | (known.values == known.values.min())
    return bool(unmeasured.mean() <= _MOST_UNMEASURED)


def _robust(table: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The centre and the covariance of the bulk: the minimum covariance determinant."""
    some = table[rng.permutation(len(table))[:_MOST_FITTED]]
    # Elements that are multiples of each other would leave no determinant.
    some = some + rng.normal(0, 1e-3, some.shape)
    with warnings.catch_warnings(action="ignore"):
        fitted = MinCovDet(support_fraction=_BULK, random_state=0).fit(some)
    return fitted.location_, fitted.covariance_


def _unlikeness(
    ratios: Floats, groups: Floats, centre: Floats, covariance: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each sample's Mahalanobis distance from its own group, and the way that it is unlike it."""
    codes, sizes = np.unique(groups[~np.isnan(groups)], return_counts=True)
    members = [groups == code for code in codes[sizes >= _FEWEST_IN_A_GROUP]]
    offsets = ratios - centre
    pulls = offsets @ np.linalg.inv(covariance)
    if len(members) > 1:
        for own in members:
            offsets[own] = ratios[own] - np.median(ratios[own], axis=0)
        pooled = _robust(offsets[np.any(members, axis=0)], rng)[1]
        limit, borrowed = chi2.ppf(0.999, len(pooled)), _BORROWED * len(pooled)
        for own in members:
            squares = np.sum(offsets[own] @ np.linalg.inv(pooled) * offsets[own], axis=1)
            bulk = offsets[own][squares <= max(limit, np.quantile(squares, _BULK))]
            offsets[own] -= (middle := bulk.mean(axis=0))
            spread = ((bulk - middle).T @ (bulk - middle) + borrowed * pooled) / (
                len(bulk) + borrowed
            )
            pulls[own] = offsets[own] @ np.linalg.inv(spread)
    return np.sqrt(np.sum(pulls * offsets, axis=1)), pulls


def _enrichments(logs: Floats, groups: Floats) -> Floats:
    """In deviations above each element's median in the sample's own group."""
    offsets = logs - np.median(logs, axis=0)
    for code in np.unique(groups[~np.isnan(groups)]):
        if (own := groups == code).sum() >= _FEWEST_IN_A_GROUP:
            offsets[own] = logs[own] - np.median(logs[own], axis=0)
    return offsets / (1.25 * np.abs(offsets).mean(axis=0) + 1e-12)


def _clustered(scores: Floats, rng: np.random.Generator) -> Integers:
    """Into as many as stand apart best, the largest first. Outliers must not get their own."""
    held = scores.clip(*np.quantile(scores, [0.01, 0.99], axis=0))
    some = held[rng.permutation(len(held))[:_MOST_FITTED]]
    fits = [KMeans(n, n_init=3, random_state=0).fit(some) for n in range(2, _MOST_CLUSTERS + 1)]
    clusters = max(fits, key=lambda fit: silhouette_score(some, fit.labels_)).predict(held)
    return np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))[clusters]


def _leading(names: list[str], weights: Floats, least: float) -> list[str]:
    return [names[n] for n in np.argsort(-weights)[:_NAMING] if weights[n] > least]


def _contrast(names: list[str], weights: Floats, least: float) -> str:
    high, low = (", ".join(_leading(names, sign * weights, least)) for sign in (1, -1))
    return " and ".join([f"high {high}"] * bool(high) + [f"low {low}"] * bool(low)) or "ordinary"


def _at_all_samples(column: np.ndarray, is_used: Flags) -> np.ndarray:
    if is_used.all():
        return column
    whole = np.full(len(is_used), None if column.dtype == object else np.nan)
    whole[is_used] = column
    return whole
