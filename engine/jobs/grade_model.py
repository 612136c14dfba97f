"""orefield:grademodel"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..grades.block_bounds import BlockBounds
from ..grades.block_model import BlockFootprint, class_key, fill_blocks
from ..grades.evidence import Capping, GradeEvidence, richest_slices
from ..grades.grade_model import GradeModel
from ..grades.hole_samples import HoleSamples
from ..grades.hole_validation import errors_for_bounds, fit_and_validate
from ..grades.recipes import PUBLISHED, RECOMMENDED
from ..grades.splits import checked_holes, outer_splits
from ..grid_file import GridFile, GridValues
from ..progress import REPORTING, Progress
from ..resources.block_grid import BlockArea
from ..samples import ReportRequest


def run(
    samples: HoleSamples,
    area: BlockArea,
    outputs: Mapping[str, GridValues],
    class_folder: str | None,
    published: bool,
    objective: str,
    cap: float | None,
    seed: int,
    report: ReportRequest | None,
    progress: Progress,
) -> dict[str, Any]:
    """Fill the outputs of `fill_blocks`, and with a `class_folder` one more for every class.

    Return "rmse", "r2", the class names of each of the "domains", and those further "classes".
    """
    joined = checked_holes(samples, published, cap, progress)
    footprint = BlockFootprint(samples, area)
    capping = None if cap is None else Capping.of(samples, cap)
    if capping:
        progress.note(
            f"Capping at {cap:g} cuts {capping.composites:,} composites, and removes "
            f"{capping.metal_share:.1%} of the metal."
        )
    model = GradeModel(PUBLISHED if published else RECOMMENDED, objective, cap, seed)
    stage = progress.stage("Tuning, and testing on held-out holes", 0.02, 0.65)
    fitted, validation = fit_and_validate(
        model, joined, outer_splits(joined, published, seed), stage
    )
    scores, domains = validation.held_out.scores, fitted.domains
    progress.note(f"Error on held-out holes: RMSE {scores.rmse:.4g}, R² {scores.r2:.3f}.")
    for sentence in domains.notes(joined):
        progress.note(sentence)
    bounds = None
    if "lower" in outputs or "upper" in outputs:
        progress.stage("Calibrating the bounds", 0.65, 0.7)
        bounds = BlockBounds(
            joined, errors_for_bounds(model, fitted, joined, validation), area.grid.size
        )
    outputs, classes = dict(outputs), []
    for field, names in enumerate(domains.names if class_folder else ()):
        for number, name in enumerate(names):
            key = class_key(field, number)
            outputs[key] = GridFile.create(
                Path(class_folder or "", f"{key}.npy"), area.grid.shape, "float32"
            )
            classes.append((samples.fields[field].name, name, outputs[key]))
    summary = fill_blocks(
        fitted, bounds, footprint, outputs, progress.stage("Estimating the blocks", 0.7, 0.95)
    )
    progress.note(
        f"{summary.count:,} blocks average {summary.mean:.4g}, and the declustered composites "
        f"{summary.declustered_mean:.4g}."
    )
    if report:
        progress.stage(REPORTING, 0.95, 1)
        from ..exploration import by_group
        from ..report.grade_model import write_report  # matplotlib is slow to load

        shown = {name: blocks for name, blocks in outputs.items() if name in ("grade", "domain")}
        slices = richest_slices(samples, area, summary, shown)
        groupings = [
            by_group(f, column, samples.values)
            for f, column in zip(samples.fields, samples.domains.T, strict=True)
        ]
        evidence = GradeEvidence(joined, fitted, validation, area, summary, capping, slices)
        write_report(report, model, evidence, groupings)
    return {"rmse": scores.rmse, "r2": scores.r2, "domains": domains.labels(), "classes": classes}
