"""The logarithms of many elements, with gaps and censored assays filled from the other elements."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_ndtr

from ..runtime.arrays import Floats, Integers
from ..samples import BELOW_LIMIT, Variable

_SWEEPS = 12
# In samples' worth of evidence that the elements are unrelated, for each element.
_SHRINKAGE = 0.5


def is_concentration(variable: Variable) -> bool:
    return bool(
        np.nanmin(variable.values, initial=0) >= 0 and np.nanmax(variable.values, initial=0)
    )


def logs_and_sides(variable: Variable) -> tuple[Floats, Integers]:
    """A censored assay gives its limit's, and a zero is below the least that was measured.

    Values that go below zero are no concentrations, and stay as they are.
    """
    values = variable.values
    sides = variable.censored if len(variable.censored) else np.zeros(len(values), dtype=np.int8)
    if not is_concentration(variable):
        return values, 0 * sides
    limits = np.where(sides == BELOW_LIMIT, 2 * values, values)
    logs = np.log(np.where(values == 0, limits[limits > 0].min(), limits))
    return logs, np.where(values == 0, BELOW_LIMIT, sides)


def completed_logs(variables: Sequence[Variable], known: Floats | None = None) -> Floats:
    """A column each, as expected under one multivariate normal law. `known` columns help."""
    logs, sides = map(np.column_stack, zip(*map(logs_and_sides, variables), strict=True))
    is_gap, count = np.isnan(logs), len(variables)
    means = np.nansum(logs, axis=0) / np.maximum((~is_gap).sum(axis=0), 1)
    table = np.where(is_gap, means, logs + sides * np.log(2))
    table = np.asfortranarray(table if known is None else np.hstack([table, known]))
    open_rows = [np.flatnonzero(each) for each in (is_gap | (sides != 0)).T]
    unseen = np.zeros(table.shape[1])  # the variance that the filled values lack
    for _ in range(_SWEEPS * any(map(len, open_rows))):
        centre, covariance = table.mean(axis=0), np.atleast_2d(np.cov(table.T, ddof=0))
        variances = covariance.diagonal() * _SHRINKAGE * count / len(table) + unseen + 1e-9
        precision = np.linalg.inv(covariance + np.diag(variances))
        for column, rows in enumerate(open_rows):
            deviation = precision[column, column] ** -0.5
            expected = (
                table[rows, column] - (table[rows] - centre) @ precision[column] * deviation**2
            )
            side = np.where(is_gap[rows, column], 0, sides[rows, column])
            room = side * (expected - np.nan_to_num(logs[rows, column])) / deviation
            push = np.abs(side) * np.exp(-(room**2) / 2 - log_ndtr(room)) / np.sqrt(2 * np.pi)
            table[rows, column] = expected + side * deviation * push
            unseen[column] = deviation**2 * np.sum(1 - push * (push + room)) / len(table)
    return table[:, :count]
