"""What the negative values of a column stand for: detection limits, codes or measurements."""

from __future__ import annotations

import re

import numpy as np

from ..runtime.arrays import Flags, Floats
from .analytes import element_of, is_signed

_MOST_LIMITS = 20
_CODE_LIKE = re.compile(r"9|(\d)\1+")


def rule_for_negatives(name: str, values: Floats) -> str:
    """Either "below detection" or "data"."""
    limits, counts = np.unique(-values[values < 0], return_counts=True)
    positive = values[values > 0]
    if not len(limits) or not len(positive) or is_signed(name):
        return "data"
    if element_of(name):
        # Logarithms and residuals crowd round zero, where assays clear their limits.
        crosses_zero = np.mean(positive < np.median(limits)) > 0.25 and counts.mean() < 2
        return "data" if len(limits) > _MOST_LIMITS and crosses_zero else "below detection"
    # Rounded measurements repeat too, but they run through zero step by step.
    step = np.diff(np.unique(positive)[:20], prepend=0).min()
    if (values == 0).any() and len(limits) >= max(3, float(0.6 * limits.max() / step)):
        return "data"
    are_round = all(float(f"{limit:.0e}") == float(f"{limit:.5e}") for limit in limits)
    are_few = len(limits) <= _MOST_LIMITS and (counts.mean() >= 2 or are_round)
    return "below detection" if are_few else "data"


def implausible_limits(values: Floats) -> Flags:
    """Negative values that are too large to be limits beside the real assays, and so are codes."""
    lowest, middle, high = np.quantile(values[values > 0], [0.1, 0.5, 0.75]).tolist()
    doubted = np.unique(-values[values < -lowest]).tolist()
    codes = [n for n in doubted if n > max(2 * middle, high) or _CODE_LIKE.fullmatch(f"{n:g}")]
    return np.isin(-values, codes)
