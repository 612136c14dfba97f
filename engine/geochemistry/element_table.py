"""One row of statistics for each element of a survey."""

from typing import Any

import numpy as np

from ..geostats.imputation import is_concentration, logs_and_sides
from ..runtime.arrays import Floats
from ..runtime.limits import MAX_SURVEYS
from ..runtime.progress import SILENT, Progress
from ..samples import ABOVE_LIMIT, BELOW_LIMIT, PERCENTILES, Samples, Variable
from .levelling import level_surveys

_MAD_TO_DEVIATION = 1.4826
_SURE = 2.6  # standard errors, as many elements are tested


def deviation_of(values: Floats) -> float:
    """The median absolute deviation, scaled to equal a normal law's standard deviation."""
    return float(_MAD_TO_DEVIATION * np.median(np.abs(values - np.median(values))))


def element_rows(samples: Samples, progress: Progress = SILENT) -> list[dict[str, Any]]:
    """If the samples have places, and a group that is their survey, any `step` is measured too.

    >>> from orefield.engine import read_elements
    >>> survey = read_elements({"Cu": ["<2", 4, 6, 30]}, need_places=False).samples
    >>> [(row["below_limit"], row["p50"]) for row in element_rows(survey)]
    [(0.25, 5.0)]
    """
    rows = [_row(each) | {"step": np.nan, "stepped": ""} for each in samples.variables]
    surveys = samples.fields[0].class_names if samples.fields else ()
    if samples.coordinates.size and 1 < len(surveys) <= MAX_SURVEYS:
        found = level_surveys(samples, "", progress)
        sure = found.removed * (np.abs(found.steps) > _SURE * found.errors)
        for row, own in zip(rows, sure, strict=True):
            if own[widest := np.abs(own).argmax()]:
                row |= {"step": float(np.exp(own[widest])), "stepped": surveys[widest]}
    return rows


def _row(variable: Variable) -> dict[str, Any]:
    """A value below detection counts as half its limit. Thresholds are found on logarithms."""
    own = variable.subset(~np.isnan(variable.values))
    values, sides, is_log = own.values, logs_and_sides(own)[1], is_concentration(own)
    scores = (
        np.log(np.where(values > 0, values, values[values > 0].min() / 2)) if is_log else values
    )
    back = np.exp if is_log else float
    low, middle, high = np.quantile(scores, [0.25, 0.5, 0.75])
    below, at_least = float(np.mean(sides == BELOW_LIMIT)), float(np.mean(values == values.min()))
    limits = 2 * values[(sides == BELOW_LIMIT) & (values > 0)]
    # The bulk has no spread to measure once half of it is censored, or sits at one value.
    has_spread = max(below, at_least) < 0.5 and deviation_of(scores) > 0
    return {
        "element": variable.name,
        "samples": len(values),
        "below_limit": below,
        "over_limit": float(np.mean(sides == ABOVE_LIMIT)),
        "limit": float(limits.max()) if len(limits) else np.nan,
        "at_minimum": at_least,
        "minimum": float(values.min()),
        **{f"p{n}": float(np.percentile(values, n)) for n in PERCENTILES},
        "maximum": float(values.max()),
        "mad": deviation_of(values) / _MAD_TO_DEVIATION,
        "mad_threshold": float(back(middle + 2 * deviation_of(scores))) if has_spread else np.nan,
        "fence": float(back(high + 1.5 * (high - low))) if has_spread else np.nan,
    }


def percentile_classes(variable: Variable) -> Floats:
    """From 1 at or below the first of `PERCENTILES` to 7 above the last, or NaN."""
    values = variable.values
    classes = np.searchsorted(np.nanpercentile(values, PERCENTILES), values) + 1.0
    classes[logs_and_sides(variable)[1] == BELOW_LIMIT] = 1
    return np.where(np.isnan(values), np.nan, classes)
