"""orefield:validatesimulation"""

from ..contract.simulation import ValidationSpec
from ..contract.spec import Rows
from ..runtime.progress import REPORTING, Progress
from ..simulation.hold_out import random_fifth, score_rows, simulate_held_out
from ..simulation.simulation import Simulation
from ..validation.hold_out import Split


def run(spec: ValidationSpec, progress: Progress) -> Rows:
    splits = []
    for number in range(spec.repeats):
        stage = progress.stage(
            "Building the training image", number / spec.repeats, (number + 1) / spec.repeats
        )
        model = Simulation(spec.settings, seed=spec.seed + number)
        split = Split(spec.samples, random_fifth(spec.area, spec.samples, model.seed))
        splits.append(
            simulate_held_out(
                model, spec.area, split, spec.count, spec.image, spec.layers, progress=stage
            )
        )
    rows = score_rows(splits)
    for row in rows[-2:]:
        progress.note(
            f"{row['model']}: RMSE {row['rmse']:.4g}, r {row['r']:.2f}, CRPS {row['crps']:.4g}."
        )
    if spec.report:
        progress.stage(REPORTING, 1, 1)
        from ..report.simulation_validation import write_report  # matplotlib is slow to load

        write_report(spec.report, spec.samples, splits, rows)
    return rows
