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
    "GSI_Tellus_2016*": ("Cu_mgkg", "Zn_mgkg", "Ni_mgkg", "Co_mgkg", "As_mgkg"),
    "GSI_Tellus_2013*": ("Cu_mgkg", "Zn_mgkg", "Ni_mgkg", "Pb_mgkg", "V_mgkg"),
    "*set1.csv": ("CU", "ZN", "NI", "CR", "PB"),
    "*set2.csv": ("V", "CO", "RB", "SR", "ZR"),
}
_MOST_SAMPLES, _HIDDEN, _CELLS = 2000, 0.7, 100_000


def main() -> None:
    header("Elements", "RMSE over gstat's: each", "Mean", "Bounds hold")
    for pattern, fields in _SURVEYS.items():
        survey = read_elements(
            next(Path(os.environ["OREFIELD_DATA"], "tellus").glob(pattern)), fields
        ).samples
        is_whole = np.all([each.values > 0 for each in survey.variables], axis=0)
        samples = Points.of(survey.subset(is_whole).placed()).by_site().thinned(_MOST_SAMPLES)
        own = samples.variables
        turns = [samples.with_variables([*own[n:], *own[:n]]) for n in range(len(own))]
        ratios, holds, *_ = np.transpose([_trial(turn, 10) for turn in turns])
        each = ", ".join(map("{:.2f}".format, ratios))
        row(", ".join(fields), each, f"{ratios.mean():.2f}", f"{holds.mean():.0%}")
    *_, seconds, rivals = _trial(samples, _CELLS)
    print(f"\nA map of {_CELLS:,} cells takes {seconds:.1f} s, and gstat's takes {rivals:.0f} s.")


def _trial(whole: Points, cell_count: int) -> list[float]:
    """The ratio of the errors, the share that the bounds hold, our seconds, and gstat's."""
    is_hidden = np.random.default_rng(FIRST_UNSEEN_SEED).random(len(whole)) < _HIDDEN
    values, true = np.where(is_hidden, np.nan, whole.values), whole.values[is_hidden]
    samples, places = replace(whole, values=values), whole.coordinates
    size = float(np.sqrt(np.prod(np.ptp(places, axis=0)) / cell_count))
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
    own, rivals = np.linalg.norm([estimate, np.exp(means + variances / 2)] - true, axis=1)
    holds = float(np.mean((lower <= true) & (true <= upper)))
    return [own / rivals, holds, seconds, rivals_seconds]
