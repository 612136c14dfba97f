"""Tonnes and metal on made-up deposits of known truth, by the default chain in qgis_process.

OREFIELD_SEEDS, such as "100:104", picks other seeds. The method was settled on those below 100.
"""

import os
from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed

from ...engine.datasets.drilling import Programme
from ...engine.datasets.ground import KINDS, make_deposit
from ...engine.parallel import limited_threads
from ..support.timing import header, row
from .known_truth import Outcome, Reported, Truth, programmes, through_qgis_process

Route = Callable[[Truth, Programme, int], Reported]
_NEAR = 0.2


def main() -> None:
    print_scores(through_qgis_process)


def print_scores(route: Route) -> None:
    seeds = range(*map(int, os.environ.get("OREFIELD_SEEDS", "100:120").split(":")))
    print(f"Seeds {seeds[0]} to {seeds[-1]}, each drilled in three ways.\n")
    header(
        "Deposit",
        "Tonnes",
        "Metal",
        "Within 20% or in range",
        "Selective over whole",
        "Redrilled over first",
        "Ranges hold",
        "Bounds in ore",
        "In waste",
        "Above the cut-off",
    )
    everything = []
    for kind in KINDS:
        by_seed = Parallel(-1)(delayed(_outcomes)(route, kind, seed) for seed in seeds)
        everything += by_seed
        _print_row(kind.capitalize(), by_seed)
    _print_row("All", everything)


def _outcomes(route: Route, kind: str, seed: int) -> list[Outcome]:
    with limited_threads(1):
        truth = Truth(make_deposit(kind, seed))
        return [truth.score(route(truth, each, seed)) for each in programmes(kind, seed).values()]


def _print_row(title: str, by_seed: list[list[Outcome]]) -> None:
    scores = np.array(by_seed, dtype=float)
    ratios, holds, bounds = scores[..., :2], scores[..., 2:4], scores[..., 4:].reshape(-1, 3)
    is_sound = ((np.abs(ratios - 1) <= _NEAR) | (holds > 0)).all(axis=-1)
    errors = [f"{r.mean() - 1:+.1%} ± {r.std():.0%}" for r in np.moveaxis(ratios, -1, 0)]
    pairs = [(ratios[:, other] / ratios[:, 0]).mean(axis=0) - 1 for other in (1, 2)]
    row(
        title,
        *errors,
        f"{is_sound.mean():.0%}",
        *(f"{tonnes:+.0%}, {metal:+.0%}" for tonnes, metal in pairs),
        "{:.0%}, {:.0%}".format(*holds.mean(axis=(0, 1))),
        *("–" if np.isnan(each).all() else f"{np.nanmean(each):.0%}" for each in bounds.T),
    )
