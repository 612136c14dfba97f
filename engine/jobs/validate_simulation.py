"""orefield:validatesimulation"""

from collections.abc import Sequence
from typing import Any

from ..covariate import CovariateLayer
from ..map_area import MapArea
from ..runtime.arrays import Floats
from ..runtime.progress import REPORTING, Progress
from ..samples import ReportRequest, Samples
from ..simulation.hold_out import hold_out, random_fifth, score_rows
from ..simulation.settings import Settings
from ..simulation.simulation import Simulation


def run(
    samples: Samples,
    image: Floats | None,
    layers: Sequence[CovariateLayer],
    area: MapArea,
    settings: Settings,
    count: int,
    repeats: int,
    seed: int,
    report: ReportRequest | None,
    progress: Progress,
) -> list[dict[str, Any]]:
    """Return a row of scores for each model."""
    splits = []
    for number in range(repeats):
        stage = progress.stage(
            "Building the training image", number / repeats, (number + 1) / repeats
        )
        model, held_out = (
            Simulation(settings, seed=seed + number),
            random_fifth(area, samples, seed + number),
        )
        splits.append(
            hold_out(model, area, samples, held_out, count, image, layers, progress=stage)
        )
    rows = score_rows(splits)
    for row in rows[-2:]:
        progress.note(
            f"{row['model']}: RMSE {row['rmse']:.4g}, r {row['r']:.2f}, CRPS {row['crps']:.4g}."
        )
    if report:
        progress.stage(REPORTING, 1, 1)
        from ..report.simulation_validation import write_report  # matplotlib is slow to load

        write_report(report, samples, splits, rows)
    return rows
