"""The grade model's accuracy on held-out holes of real deposits."""

import csv
import tempfile
from pathlib import Path

from ...engine.grades.comparison import CASE_A, CASE_D, CEILING, FOREST, IDW, KRIGING, SVM
from ...scripts.demo import process
from ..support.timing import header, row
from .deposits import real_deposits

_REPEATS = 2


def main() -> None:
    models = (CASE_D, CASE_A, FOREST, KRIGING, IDW, SVM, CEILING)
    header("Deposit", *models, "D below the forest")
    with tempfile.TemporaryDirectory() as scratch:
        for name, inputs in real_deposits(Path(scratch)).items():
            if "DOMAIN_FIELDS" not in inputs:
                continue
            del inputs["LENGTH_UNIT"]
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
