"""Checks a laboratory by its standards, blanks and duplicates.

A batch has thousands of such assays, so limits of three deviations would fail dozens by chance.
The limits here allow for their number, and for how little can be measured near detection.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from ..errors import InputError
from ..geostats.imputation import is_concentration
from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.progress import SILENT, Progress
from ..samples import BELOW_LIMIT, Samples, Variable
from ..tables.analytes import element_of
from ..tables.controls import BLANK, DUPLICATE, STANDARD, Certified, Controls
from ..tables.names import bare, listed
from ..tables.units import PPM_IN
from .element_table import deviation_of

# Smaller differences change no map, however sure they are.
_LEAST_MISS, _LEAST_BIAS, _LEAST_DRIFT, _LEAST_PAIR_GAP = 0.15, 0.1, 0.1, 0.25
_FALSE_ALARMS = 0.2  # of each kind, in a batch with no fault and normal errors
_LEAST_SCATTER, _USUAL_SCATTER, _BORROWED = 0.02, 0.05, 4
_BLANK_IN_LIMITS, _FEWEST_FOR_DRIFT, _MOST_FOR_DRIFT = 5, 8, 400
_SHARE_OF_A_SWAP = 0.4


class Failure(NamedTuple):
    """`place` is in the run, from 0."""

    place: int
    element: str
    check: str
    value: float
    expected: float
    note: str = ""


class Chart(NamedTuple):
    """One standard's assays of one element, with the limits that each must lie between."""

    standard: str
    places: Integers
    values: Floats
    centre: float
    certified: float
    limits: Floats


@dataclass(frozen=True)
class ElementQuality:
    """`drift` is the change over the run. `precision` is twice the duplicates' relative error."""

    name: str
    charts: list[Chart]
    drift: float
    blanks: Floats
    pairs: Floats
    precision: float
    failures: list[Failure]


@dataclass(frozen=True)
class Quality:
    controls: Controls
    elements: list[ElementQuality]
    failures: list[Failure]


def check_assays(
    samples: Samples,
    controls: Controls,
    certified: Sequence[Certified] = (),
    progress: Progress = SILENT,
) -> Quality:
    """The samples are in the order of the run.

    >>> from orefield.engine import find_controls, read_elements
    >>> batch = read_elements({"Cu": [50, 51, 49, 50, 95, 52]}, need_places=False).samples
    >>> [each.place for each in check_assays(batch, find_controls(["STD-A"] * 6)).failures]
    [4]
    """
    if not any(controls.kinds):
        raise InputError(
            "No standard, blank or duplicate was found. Name the field that marks them "
            "(TYPE_FIELD), or the one in which a standard's name repeats (ID_FIELD)."
        )
    if certified and not {bare(c.standard) for c in certified} & set(map(bare, controls.names)):
        raise InputError(
            f"No certified standard ({listed(sorted({c.standard for c in certified}), 8)}) is in "
            f"the batch, which has: {listed(sorted(set(controls.names) - {''}), 8) or 'none'}."
        )
    variables, elements = list(filter(is_concentration, samples.variables)), []
    for number, variable in enumerate(variables):
        progress.update(number / len(variables))
        elements.append(_Element(variable, controls, certified, len(variables)).quality())
    failures = sorted(
        (each for element in elements for each in element.failures), key=lambda f: f.place
    )
    return Quality(controls, elements, _with_swaps(failures, elements, variables))


class _Element:
    def __init__(
        self, variable: Variable, controls: Controls, certified: Sequence[Certified], elements: int
    ) -> None:
        self._name, self._values, self._elements = variable.name, variable.values, elements
        self._sides = variable.censored if len(variable.censored) else 0 * variable.values
        self._is_known, self._failures = ~np.isnan(self._values), list[Failure]()
        self._kinds, self._names, self._parents = map(
            np.array, (controls.kinds, controls.names, controls.parents)
        )
        below = 2 * self._values[self._sides == BELOW_LIMIT]
        steps = np.diff(np.unique(self._values[self._is_known & (self._sides == 0)]))
        # With no stated limit, the last digit shows how finely it was measured.
        self._limit = (
            float(np.median(below))
            if len(below)
            else float(steps.min(initial=0 if not len(steps) else np.inf))
        )
        own = element_of(variable.name) or bare(variable.name)
        self._certified = {
            bare(c.standard): np.array([c.value, c.deviation])
            * PPM_IN.get(c.unit or variable.unit, 1)
            / PPM_IN.get(variable.unit or c.unit, 1)
            for c in certified
            if (element_of(c.element) or bare(c.element)) == own
        }

    def quality(self) -> ElementQuality:
        charts, drift = self._standards()
        blanks, (pairs, precision) = self._blanks(), self._duplicates()
        return ElementQuality(self._name, charts, drift, blanks, pairs, precision, self._failures)

    def _deviations_allowed(self, tests: int, freedom: float) -> float:
        return max(float(stats.t.isf(_FALSE_ALARMS / (2 * tests * self._elements), freedom)), 3)

    def _fail(self, places: Integers, check: str, expected: Floats | float, note: str = "") -> None:
        for place, own in zip(
            places.tolist(), np.broadcast_to(expected, len(places)).tolist(), strict=True
        ):
            self._failures.append(
                Failure(place, self._name, check, float(self._values[place]), own, note)
            )

    def _standards(self) -> tuple[list[Chart], float]:
        is_own = (self._kinds == STANDARD) & self._is_known
        runs = {
            name: np.flatnonzero(is_own & (self._names == name))
            for name in np.unique(self._names[is_own]).tolist()
        }
        centres = {name: float(np.median(self._values[places])) for name, places in runs.items()}
        clear = [n for n in runs if centres[n] > 3 * self._limit and len(runs[n]) > 2]
        places = np.concatenate([runs[n] for n in clear] or [np.empty(0, int)])
        ratios = np.concatenate(
            [self._values[runs[n]] / centres[n] for n in clear] or [np.empty(0)]
        )
        trend, drift = self._drift(places, ratios)
        pooled = deviation_of(ratios / trend[places]) if len(places) > 4 else _USUAL_SCATTER
        charts = []
        for name, own in runs.items():
            values, (stated, stated_deviation) = (
                self._values[own],
                self._certified.get(bare(name), (np.nan,) * 2),
            )
            centre = float(np.median(values / trend[own]))
            is_biased = self._is_biased(name, own, centre, stated)
            expected = trend[own] * (stated if len(own) < 3 and stated > 0 else centre)
            spread = (
                deviation_of(values / trend[own]) ** 2 * (len(own) - 1)
                + _BORROWED * (pooled * centre) ** 2
            )
            deviation = max(np.sqrt(spread / (len(own) - 1 + _BORROWED)), _LEAST_SCATTER * centre)
            allowed = self._deviations_allowed(
                int(is_own.sum()), len(places) + len(own) + _BORROWED
            )
            reach = np.maximum(allowed * deviation, _LEAST_MISS * expected) + self._limit
            if stated_deviation > 0 and not is_biased:
                reach = np.minimum(
                    reach, max(allowed * stated_deviation, 3 * deviation) + self._limit
                )
            # An assay that is over range may well be as high as it should be.
            failed = (np.abs(values - expected) > reach) & ~(
                (self._sides[own] > 0) & (values < expected)
            )
            self._fail(own[failed], STANDARD, expected[failed])
            charts.append(
                Chart(
                    name,
                    own,
                    values,
                    centre,
                    float(stated),
                    np.array([expected - reach, expected + reach]),
                )
            )
        return charts, drift

    def _is_biased(self, name: str, own: Integers, centre: float, stated: float) -> bool:
        error = 1.25 * deviation_of(self._values[own]) / np.sqrt(len(own))
        is_measured = np.mean(self._sides[own] > 0) < 0.5
        if (
            len(own) > 2
            and is_measured
            and abs(centre - stated) > max(_LEAST_BIAS * stated, 3 * error) + self._limit
        ):
            note = f"{name} averages {centre / stated - 1:+.0%} from its certified value"
            self._failures.append(
                Failure(int(own[0]), self._name, "bias", centre, float(stated), note)
            )
            return True
        return False

    def _drift(self, places: Integers, ratios: Floats) -> tuple[Floats, float]:
        """The factor on each place of the run, and its change: along a line, or at one step."""
        run = np.arange(len(self._values))
        if len(places) < _FEWEST_FOR_DRIFT or not np.ptp(ratios):
            return np.ones(len(run)), np.nan
        order = np.argsort(places)[:: len(places) // _MOST_FOR_DRIFT + 1]
        places, ratios = places[order], ratios[order]
        slope, level = stats.theilslopes(ratios, places, method="joint")[:2]
        ranks, sizes = stats.rankdata(ratios), np.arange(4, len(places) - 3)
        scores = np.abs((ranks - ranks.mean()).cumsum()[sizes - 1]) / np.sqrt(
            sizes * (len(places) - sizes)
        )
        cut = sizes[scores.argmax()]
        stepped = np.where(run < places[cut], np.median(ratios[:cut]), np.median(ratios[cut:]))
        line = level + slope * run
        is_step = np.abs(ratios - stepped[places]).sum() < 0.9 * np.abs(ratios - line[places]).sum()
        trend = (stepped if is_step else line).clip(0.05)
        drift, chance = float(trend[-1] / trend[0] - 1), stats.kendalltau(places, ratios).pvalue
        if is_step:
            chance = stats.mannwhitneyu(ratios[:cut], ratios[cut:]).pvalue * np.sqrt(len(sizes))
        if abs(drift) < _LEAST_DRIFT or chance > _FALSE_ALARMS / 10 / self._elements:
            return np.ones(len(run)), drift
        change = f"step by {drift:+.0%} here" if is_step else f"drift by {drift:+.0%} over the run"
        note = f"The standards {change}"
        self._failures.append(
            Failure(int(places[cut if is_step else -1]), self._name, "drift", 1 + drift, 1, note)
        )
        return trend, drift

    def _blanks(self) -> Floats:
        """Their places and values. A coarse blank holds every element, so it sets its own level."""
        is_blank = (self._kinds == BLANK) & self._is_known
        routine = self._values[(self._kinds == "") & self._is_known]
        for name in np.unique(self._names[is_blank]):
            values = self._values[own := np.flatnonzero(is_blank & (self._names == name))]
            usual = float(np.median(values)) if len(own) > 2 else 0.0
            level = max(
                _BLANK_IN_LIMITS * self._limit, 3 * usual + 5 * deviation_of(values) * bool(usual)
            )
            if not usual and len(routine):
                level = max(level, 0.3 * float(np.median(routine)))
            self._fail(
                own[(values > level) & (self._sides[own] != BELOW_LIMIT)],
                BLANK,
                level,
                "It may be contaminated",
            )
        return np.array([np.flatnonzero(is_blank), self._values[is_blank]])

    def _duplicates(self) -> tuple[Floats, float]:
        """After Thompson and Howarth, the deviation is a constant and a share of the value."""
        own = np.flatnonzero((self._parents >= 0) & self._is_known & self._is_known[self._parents])
        pairs = self._values[np.array([self._parents[own], own])]
        means, gaps = pairs.mean(axis=0), np.abs(pairs[0] - pairs[1])
        is_clear: Flags = (means > 3 * self._limit) & ~self._sides[
            np.array([self._parents[own], own])
        ].any(axis=0)
        if not is_clear.any():
            return pairs, np.nan
        # The median gap between two normal errors is 0.954 of their deviation.
        share, count = (
            float(np.median(gaps[is_clear] / means[is_clear])) / 0.954,
            int(is_clear.sum()),
        )
        steadied = np.sqrt((count * share**2 + 2 * _USUAL_SCATTER**2) / (count + 2))
        allowed = self._deviations_allowed(len(own), 0.5 * count + 2 * _BORROWED) * 2**0.5
        ratios = np.abs(
            np.log((pairs[1] + self._limit + 1e-300) / (pairs[0] + self._limit + 1e-300))
        )
        failed = (ratios > max(allowed * steadied, _LEAST_PAIR_GAP)) & (gaps > 3 * self._limit)
        self._fail(own[failed], DUPLICATE, pairs[0, failed])
        return pairs, 2 * share


def _with_swaps(
    failures: list[Failure], elements: list[ElementQuality], variables: list[Variable]
) -> list[Failure]:
    """A control that fails in many elements at once was mixed up, and not badly assayed."""
    places, counts = np.unique(
        [f.place for f in failures if f.check in (STANDARD, BLANK, DUPLICATE)], return_counts=True
    )
    notes = {}
    for place in places[counts >= max(_SHARE_OF_A_SWAP * len(elements), 3)].tolist():
        misses: dict[str, list[float]] = {}
        for element, variable in zip(elements, variables, strict=True):
            for chart in element.charts:
                misses.setdefault(chart.standard, []).append(
                    abs(variable.values[place] / (chart.centre or np.nan) - 1)
                )
        alike = [name for name, own in misses.items() if np.nanmedian(own) < _LEAST_MISS]
        notes[place] = "It fails in many elements, and was probably mixed up" + "".join(
            f" with {name}" for name in alike[:1]
        )
    return [
        each._replace(note=notes.get(each.place, each.note))
        if each.check not in ("bias", "drift")
        else each
        for each in failures
    ]
