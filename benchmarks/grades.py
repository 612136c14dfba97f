"""The grade model's accuracy: on held-out holes of real deposits, and against a known truth."""

import csv
import tempfile
from pathlib import Path

import numpy as np

from ..engine.datasets.synthetic_porphyry import make_porphyry
from ..engine.grades.block_bounds import BlockBounds
from ..engine.grades.block_model import BlockFootprint, fill_blocks
from ..engine.grades.comparison import CASE_A, CASE_D, CEILING, FOREST, IDW, KRIGING, SVM
from ..engine.grades.grade_model import GradeModel
from ..engine.grades.hole_validation import errors_for_bounds, fit_and_validate
from ..engine.grades.splits import outer_splits
from ..engine.resources.block_grid import BlockArea, default_reach
from ..scripts.demo import process
from .deposits import composites_of, real_deposits
from .timing import header, row

_REPEATS = 2
_PORPHYRIES: dict[str, tuple] = {
    "Sample data": (0,),
    "Seed 11": (11,),
    "Twice the nugget": (12, 7, 0.5),
    "25 holes": (13, 5),
    "100 holes": (14, 10),
}


def main() -> None:
    _against_the_truth()
    print()
    _on_held_out_holes()


def _against_the_truth() -> None:
    header("Porphyry", "D / A", "Coverage", "Tonnes", "Metal")
    for name, arguments in _PORPHYRIES.items():
        porphyry, model = make_porphyry(*arguments), GradeModel()
        samples = composites_of(porphyry)
        splits = outer_splits(samples, False, 0)
        fitted, validation = fit_and_validate(model, samples, splits)
        plain = fit_and_validate(model, samples.with_fields([]), splits)[1]
        errors = errors_for_bounds(model, fitted, samples, validation)
        area = BlockArea(porphyry.grid, default_reach(samples), porphyry.ground)
        blocks = {key: np.empty(porphyry.grid.shape) for key in ("grade", "lower", "upper")}
        bounds = BlockBounds(samples, errors, porphyry.grid.size)
        fill_blocks(fitted, bounds, BlockFootprint(samples, area), blocks)
        known = ~np.isnan(blocks["grade"] + porphyry.truth)
        truth, grade, lower, upper = (
            values[known] for values in (porphyry.truth, *blocks.values())
        )
        ore, true_ore = grade[grade >= np.median(truth)], truth[truth >= np.median(truth)]
        row(
            name,
            f"{validation.held_out.scores.rmse / plain.held_out.scores.rmse:.3f}",
            f"{np.mean((lower <= truth) & (truth <= upper)):.1%}",
            f"{len(ore) / len(true_ore) - 1:+.1%}",
            f"{ore.sum() / true_ore.sum() - 1:+.1%}",
        )


def _on_held_out_holes() -> None:
    models = (CASE_D, CASE_A, FOREST, KRIGING, IDW, SVM, CEILING)
    header("Deposit", *models, "D below the forest")
    with tempfile.TemporaryDirectory() as scratch:
        for name, inputs in real_deposits(Path(scratch)).items():
            path = process(
                "comparegrademodels", **inputs, REPEATS=_REPEATS, SCORES=Path(scratch, "s.csv")
            )["SCORES"]
            with Path(path).open(encoding="utf-8") as file:
                rmse = {line["model"]: float(line["rmse"]) for line in csv.DictReader(file)}
            row(
                name,
                *(f"{rmse[model]:.4g}" for model in models),
                f"{1 - rmse[CASE_D] / rmse[FOREST]:.1%}",
            )
