"""Helper elements against gstat's co-kriging, with 70% of one real element hidden."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...engine import Points, RegressionKriging, read_elements
from ...engine.geostats.imputation import completed_logs
from ...engine.grid import plan_grid
from ..support.gstat import gstat_seconds
from ..support.timing import header, row, timed
from .ground import FIRST_UNSEEN_SEED

_SURVEYS = {
    "tellus/GSI_Tellus_2016*.csv": ("Cu_mgkg", "Zn_mgkg", "Ni_mgkg", "Co_mgkg", "As_mgkg"),
    "tellus/*set1.csv": ("CU", "ZN", "NI", "CR", "PB"),
}
_MOST_SAMPLES, _HIDDEN, _CELLS = 2000, 0.7, 20_000


def main() -> None:
    header("Element", "RMSE over gstat's", "Of logarithms", "Bounds hold", "Map", "gstat's")
    results = []
    for pattern, fields in _SURVEYS.items():
        survey = read_elements(
            next(Path(os.environ["OREFIELD_DATA"]).glob(pattern)), fields
        ).samples
        is_whole = np.all([each.values > 0 for each in survey.variables], axis=0)
        samples = Points.of(survey.subset(is_whole).placed()).by_site().thinned(_MOST_SAMPLES)
        for number, name in enumerate(fields):
            variables = list(samples.variables)
            results.append(_trial(samples.with_variables([variables.pop(number), *variables])))
            row(name, *_formatted(results[-1]))
    row("Mean", *_formatted(np.mean(results, axis=0).tolist()))


def _formatted(result: list[float]) -> list[str]:
    forms = ("{:.2f}", "{:.2f}", "{:.0%}", "{:.1f} s", "{:.1f} s")
    return [form.format(each) for form, each in zip(forms, result, strict=True)]


def _trial(whole: Points) -> list[float]:
    is_hidden = np.random.default_rng(FIRST_UNSEEN_SEED).random(len(whole)) < _HIDDEN
    values, true = np.where(is_hidden, np.nan, whole.values), whole.values[is_hidden]
    samples, places = replace(whole, values=values), whole.coordinates
    size = float(np.sqrt(np.prod(np.ptp(places, axis=0)) / _CELLS))
    cells = plan_grid(places, None, size).centres().reshape(-1, 2)

    def mapped() -> tuple:
        fitted = RegressionKriging().fit(samples, values)
        fitted.maps(Points(cells, np.empty((len(cells), 0))), ["estimate"])
        return fitted.filled()

    seconds, filled = timed(mapped, 1)
    estimate, lower, upper = (each[is_hidden] for each in filled)
    logs = np.column_stack([np.log(values), completed_logs(whole.others)])
    names = "x,y," + ",".join(f"v{n}" for n in range(logs.shape[1]))
    tables = {names: np.hstack([places, logs]), "x,y": np.vstack([places[is_hidden], cells])}
    with tempfile.TemporaryDirectory() as scratch:
        rivals_seconds = gstat_seconds("gstat_cokriging.R", tables, out := Path(scratch, "out.txt"))
        means, variances = np.loadtxt(out)[: len(true)].T
    pair = np.array([estimate, np.exp(means + variances / 2)])
    errors = (np.linalg.norm(scale(pair) - scale(true), axis=1) for scale in (np.abs, np.log))
    holds = float(np.mean((lower <= true) & (true <= upper)))
    return [*(own / rivals for own, rivals in errors), holds, seconds, rivals_seconds]
