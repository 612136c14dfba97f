"""Levels surveys to one of them, by the steps that show where they meet."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..geostats.imputation import completed_logs, is_concentration, logs_and_sides
from ..parallel import parallel_map
from ..runtime import limits
from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.progress import SILENT, Progress
from ..samples import Samples, Variable
from ..tables.names import folded, listed
from .borders import Borders, Steps

# In standard errors: below the first a step is left, and above the second it is all removed.
_DOUBTFUL, _SURE = 1.3, 2.1
# Two good laboratories differ by this much, and no map would show it.
_LEAST_STEP = np.log(1.12)
_MOST_CENSORED = 0.85
_WILDEST = 4.0  # in deviations


@dataclass(frozen=True)
class Levelling:
    """`steps`, `errors` and what is `removed` are in logarithms, by element and survey."""

    before: Samples
    after: Samples
    surveys: tuple[str, ...]
    reference: int
    steps: Floats
    errors: Floats
    removed: Floats

    @property
    def unmeasured(self) -> list[str]:
        """The surveys that meet no other."""
        return [name for n, name in enumerate(self.surveys) if np.isnan(self.steps[:, n]).all()]

    def rows(self) -> list[dict[str, Any]]:
        """By element, and survey but the reference. Values were multiplied by `factor`."""
        return [
            {
                "element": variable.name,
                "survey": name,
                "ratio": float(np.exp(self.steps[number, survey])),
                "step": float(self.steps[number, survey]),
                "std_error": float(self.errors[number, survey]),
                "factor": float(np.exp(-self.removed[number, survey])),
            }
            for number, variable in enumerate(self.before.variables)
            for survey, name in enumerate(self.surveys)
            if survey != self.reference
        ]


def level_surveys(samples: Samples, reference: str = "", progress: Progress = SILENT) -> Levelling:
    """The samples' first group is their survey. The `reference` is by default the largest.

    >>> from orefield.engine import read_elements
    >>> x, y, noise = np.random.default_rng(0).uniform(0, 1, (3, 400))
    >>> table = {"x": 900 * x, "y": 900 * y, "Zn": (9 + noise) * (1 + (x > 0.6)), "lab": x > 0.6}
    >>> levelled = level_surveys(read_elements(table, [], ["lab"]).samples)
    >>> [round(row["factor"], 1) for row in levelled.rows()]
    [0.5]
    """
    names, codes = samples.fields[0].class_names, samples.domains[:, 0]
    if len(names) < 2:
        raise InputError(f"'{samples.fields[0].name}' names only one survey, so there is no step.")
    remedy = "The field should name the survey, campaign or laboratory."
    limits.refuse_above(limits.MAX_SURVEYS, len(names), "surveys", remedy)
    if reference and folded(reference) not in map(folded, names):
        raise InputError(f"'{reference}' is none of the surveys: {listed(names)}.")
    surveys = np.nan_to_num(codes, nan=-1).astype(int)
    sizes = np.bincount(surveys[surveys >= 0], minlength=len(names))
    chosen = list(map(folded, names)).index(folded(reference)) if reference else int(sizes.argmax())
    is_usable = (surveys >= 0) & np.isfinite(samples.coordinates).all(axis=1)
    # Elements that the same samples have share the work.
    alike: dict[bytes, list[int]] = {}
    masks = [_comparable(each, surveys, is_usable) for each in samples.variables]
    for number, mask in enumerate(masks):
        alike.setdefault(mask.tobytes(), []).append(number)

    def of_elements(numbers: list[int]) -> list[Steps]:
        if len(np.unique(own := surveys[members := masks[numbers[0]]])) < 2:
            return [Steps(*np.full((2, len(names)), np.nan))] * len(numbers)
        borders = Borders(samples.coordinates[members], own, len(names))
        worth = np.bincount(own, minlength=len(names))
        worth[chosen] *= len(own)
        references = np.zeros(len(names), dtype=bool)
        for group in np.unique(borders.groups[own]):
            references[np.where(borders.groups == group, worth, -1).argmax()] = True
        variables = [samples.variables[n].subset(members) for n in numbers]
        found = [borders.steps(_logs(v, own, borders.at_border), references) for v in variables]
        is_alone = (np.bincount(borders.groups)[borders.groups] == 1) & (
            np.arange(len(names)) != chosen
        )
        return [Steps(*np.where(is_alone, np.nan, each)) for each in found]

    steps, errors = np.empty((2, len(masks), len(names)))
    for numbers, found in zip(
        alike.values(), parallel_map(of_elements, list(alike.values()), progress), strict=True
    ):
        steps[numbers], errors[numbers] = np.swapaxes(found, 0, 1)
    sureness = np.abs(np.nan_to_num(steps)) / np.where(errors > 0, errors, np.inf)
    removed = np.nan_to_num(steps) * np.interp(sureness, [_DOUBTFUL, _SURE], [0, 1])
    removed *= np.abs(np.nan_to_num(steps)) >= _LEAST_STEP
    levelled = [
        replace(each, values=each.values * np.exp(-np.append(own, 0)[surveys]))
        for each, own in zip(samples.variables, removed, strict=True)
    ]
    return Levelling(
        samples, samples.with_variables(levelled), names, chosen, steps, errors, removed
    )


def _comparable(variable: Variable, surveys: Integers, is_usable: Flags) -> Flags:
    """A survey that hardly detected the element says nothing of its level."""
    members = is_usable & ~np.isnan(variable.values) & is_concentration(variable)
    is_censored = logs_and_sides(variable)[1] != 0
    for survey in np.unique(surveys[members]):
        own = members & (surveys == survey)
        if is_censored[own].mean() > _MOST_CENSORED or not np.ptp(variable.values[own]):
            members &= ~own
    return members


def _logs(variable: Variable, surveys: Integers, at_border: Flags) -> Floats:
    """Censored assays are filled in for their survey's part of the border, and freaks are held."""
    logs = np.empty(len(surveys))
    for survey in np.unique(surveys):
        own = surveys == survey
        found = completed_logs([variable.subset(own)], 1.0 * at_border[own, None])[:, 0]
        logs[own] = found.clip(*found.mean() + _WILDEST * found.std() * np.array([-1, 1]))
    return logs
