"""orefield:comparegrademodels"""

import numpy as np

from ...contract.grades import GradeComparisonResult, GradeComparisonSpec
from ...grades.comparison import CASE_A, CEILING, compare_grade_models
from ...grades.grade_model import GradeModel
from ...grades.protocols import PROTOCOLS
from ...grades.splits import checked_holes, outer_splits
from ...runtime.progress import REPORTING, Progress


def run(spec: GradeComparisonSpec, progress: Progress) -> GradeComparisonResult:
    protocol = PROTOCOLS[spec.protocol]
    samples = spec.samples
    samples = checked_holes(samples, protocol, spec.cap, progress)
    model = GradeModel(protocol, spec.objective, spec.cap, spec.seed)
    splits = [
        split
        for n in range(spec.repeats)
        for split in outer_splits(samples, protocol, spec.seed + n)
    ]
    stage = progress.stage("Comparing the models", 0, 0.95)
    comparison = compare_grade_models(model, samples, splits, stage)
    best = comparison.ranked[0]
    scores, plain = comparison.held_out[best].scores, comparison.held_out[CASE_A].scores
    progress.note(
        f"The best model is '{best}': RMSE {scores.rmse:.4g}, R² {scores.r2:.3f}. On coordinates "
        f"only, the RMSE is {plain.rmse:.4g}."
    )
    if spec.report:
        progress.stage(REPORTING, 0.95, 1)
        from ...report.holes.grade_comparison import write_report  # matplotlib is slow to load

        write_report(spec.report, model, comparison)
    members = list(map(np.flatnonzero, comparison.splits))
    predictions: dict[str, np.ndarray] = {
        "fold": np.repeat(np.arange(len(splits)) + 1, list(map(len, members)))
    }
    for name, held_out in comparison.held_out.items():
        short = "leak" if name == CEILING else name.partition(":")[0].replace(",", "")
        predictions[short.replace(" ", "_")] = held_out.grades
    tests = [test._asdict() for test in comparison.tests]
    return GradeComparisonResult(
        comparison.score_rows(), tests, np.concatenate(members), predictions
    )
