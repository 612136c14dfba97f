"""Ways to hold out whole holes. A split is a flag for each sample that is held out."""

from dataclasses import replace

import numpy as np

from ..drillholes.twins import twin_groups
from ..errors import InputError
from ..geostats.sites import find_sites, require_variation
from ..runtime import limits
from ..runtime.arrays import Flags, Integers
from ..runtime.progress import SILENT, Progress
from ..samples import Samples
from ..validation.folds import deal
from .protocols import GradeProtocol

OUTER_FOLDS = 5
_SPLITS_TRIED = 200
_GRADE_BINS = 10


def checked_holes(
    samples: Samples, protocol: GradeProtocol, cap: float | None = None, progress: Progress = SILENT
) -> Samples:
    """With their twins found, so that those are held out as one."""
    remedy = "Use the recommended protocol, or longer composites."
    limits.refuse_above(protocol.most_composites, len(samples), "composites", remedy)
    sites = find_sites(samples.coordinates)
    sites.require(limits.MIN_REGRESSION_SAMPLES, "a grade model")
    require_variation(samples.values)
    if cap is not None and cap <= np.median(samples.values):
        raise InputError(
            f"The cap ({cap:g}) would cut most grades: their median is "
            f"{np.median(samples.values):.4g}. Is it in the field's unit?"
        )
    joined = replace(samples, twins=twin_groups(samples, sites))
    if joined.hole_count < limits.MIN_HOLES:
        raise InputError(
            f"Too few holes: a grade model is tuned and tested on whole holes, and needs "
            f"{limits.MIN_HOLES} that lie apart. There are {joined.hole_count}."
        )
    if joined.hole_count < samples.hole_count:
        progress.note(
            f"Twin holes, and holes that share a place, are held out together: "
            f"{samples.hole_count:,} holes give {joined.hole_count:,}."
        )
    return joined


def hole_folds(holes: Integers, count: int, seed: int) -> list[Flags]:
    numbered = np.unique(holes, return_inverse=True)[1]
    count = min(count, int(numbered.max()) + 1)
    folds = deal(numbered, count, np.random.default_rng(seed), "holes")
    return [folds == fold for fold in range(count)]


def matched_split(samples: Samples, seed: int) -> Flags:
    """The paper's: of many draws of a fifth of the holes, the one most like the rest."""
    holes = np.unique(samples.hole_groups, return_inverse=True)[1]
    edges = np.quantile(samples.values, np.linspace(0, 1, _GRADE_BINS + 1)[1:-1])
    columns = [
        np.digitize(samples.values, edges),
        *np.nan_to_num(samples.domains + 1).T.astype(int),
    ]
    count, rng = holes.max() + 1, np.random.default_rng(seed)
    draws = np.array(
        [rng.permutation(count) < round(count / OUTER_FOLDS) for _ in range(_SPLITS_TRIED)]
    )
    mismatch = np.zeros(len(draws))
    for classes in columns:
        by_hole = np.zeros((count, classes.max() + 1))
        np.add.at(by_hole, (holes, classes), 1)
        held_out, rest = (
            part / part.sum(axis=1, keepdims=True) for part in (draws @ by_hole, ~draws @ by_hole)
        )
        mismatch += np.abs(held_out - rest).sum(axis=1)
    return draws[mismatch.argmin()][holes]


def outer_splits(samples: Samples, protocol: GradeProtocol, seed: int) -> list[Flags]:
    return (
        [matched_split(samples, seed)]
        if protocol.has_one_split
        else hole_folds(samples.hole_groups, OUTER_FOLDS, seed)
    )
