"""orefield:comparegrademodels"""

from typing import Any

import numpy as np

from ..grades.comparison import CASE_A, CEILING, compare_grade_models
from ..grades.grade_model import GradeModel
from ..grades.protocols import PUBLISHED, RECOMMENDED
from ..grades.splits import checked_holes, outer_splits
from ..runtime.progress import REPORTING, Progress
from ..samples import ReportRequest, Samples


def run(
    samples: Samples,
    published: bool,
    objective: str,
    cap: float | None,
    repeats: int,
    seed: int,
    report: ReportRequest | None,
    progress: Progress,
) -> dict[str, Any]:
    """Return rows of "scores" and "tests", and "predictions" of the "held_out" samples."""
    samples = checked_holes(samples, published, cap, progress)
    model = GradeModel(PUBLISHED if published else RECOMMENDED, objective, cap, seed)
    splits = [split for n in range(repeats) for split in outer_splits(samples, published, seed + n)]
    stage = progress.stage("Comparing the models", 0, 0.95)
    comparison = compare_grade_models(model, samples, splits, stage)
    best = comparison.ranked[0]
    scores, plain = comparison.held_out[best].scores, comparison.held_out[CASE_A].scores
    progress.note(
        f"The best model is '{best}': RMSE {scores.rmse:.4g}, R² {scores.r2:.3f}. On coordinates "
        f"only, the RMSE is {plain.rmse:.4g}."
    )
    if report:
        progress.stage(REPORTING, 0.95, 1)
        from ..report.grade_comparison import write_report  # matplotlib is slow to load

        write_report(report, model, comparison)
    members = list(map(np.flatnonzero, comparison.splits))
    predictions: dict[str, np.ndarray] = {
        "fold": np.repeat(np.arange(len(splits)) + 1, list(map(len, members)))
    }
    for name, held_out in comparison.held_out.items():
        short = "leak" if name == CEILING else name.partition(":")[0].replace(",", "")
        predictions[short.replace(" ", "_")] = held_out.grades
    return {
        "scores": comparison.score_rows(),
        "tests": [test._asdict() for test in comparison.tests],
        "held_out": np.concatenate(members),
        "predictions": predictions,
    }
