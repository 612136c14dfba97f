"""orefield:kdads"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..covariate import CovariateLayer
from ..map_area import MapArea
from ..runtime.arrays import Floats
from ..runtime.grid_file import GridValues
from ..runtime.progress import REPORTING, Progress
from ..samples import ReportRequest, Samples
from ..simulation.anomalies import find_anomalies
from ..simulation.diagnostics import MEASURED_REALISATIONS, diagnose
from ..simulation.ensemble import simulate, summarise
from ..simulation.local_distributions import LocalDistributions
from ..simulation.settings import Settings
from ..simulation.simulation import WHOLE, Simulation
from .notes import note_outliers


def run(
    name: str,
    samples: Samples | None,
    image: Floats | None,
    layers: Sequence[CovariateLayer],
    area: MapArea,
    outputs: Mapping[str, GridValues],
    settings: Settings,
    are_classes: bool,
    sited_by_eye: bool | None,
    count: int,
    threshold: float | None,
    least_probability: float,
    metres_per_unit: float | None,
    wanted: Sequence[str],
    seed: int,
    report: ReportRequest | None,
    progress: Progress,
) -> dict[str, Any]:
    """Fill "realisations", and any summaries and path weights that are among the outputs.

    Return the "threshold" and, if they are `wanted`, the "image" and the "anomalies".
    """
    progress.stage("Building the training image", 0, 0.1)
    model = Simulation(settings, are_classes, seed, sited_by_eye)
    prepared = model.prepare(area, samples, image, layers)
    for sentence in prepared.notes():
        progress.note(sentence)
    if guide := prepared.guide:
        note_outliers(guide.data.values, guide.modelled, progress)
    if threshold is None:
        threshold = prepared.default_threshold
        progress.note(f"Exceedance is of {threshold:.6g}.")
    stage = progress.stage("Simulating", 0.1, 0.9)
    measured = MEASURED_REALISATIONS * bool(report)
    tally = simulate(prepared, count, outputs["realisations"], measured, stage, threshold)
    for key in set(outputs) & {"spatial", "value", "structure"}:
        outputs[key][WHOLE] = prepared.path_weights[key]
    progress.stage("Summing up the realisations", 0.9, 0.95)
    needed = ("mean", "exceedance") if report or "anomalies" in wanted else ()
    outputs = {key: np.empty(area.grid.shape, dtype=np.float32) for key in needed} | dict(outputs)
    summarise(prepared, outputs["realisations"], count, threshold, outputs)
    result: dict[str, Any] = {"threshold": threshold}
    if "image" in wanted:
        result["image"] = prepared.image.values.astype(np.float32)
    if needed:
        maps = {key: outputs[key][WHOLE] for key in needed}
        local = LocalDistributions(prepared, threshold, maps)
        anomalies = find_anomalies(prepared, samples, layers, local, least_probability)
        result["anomalies"] = tuple(anomalies)
        progress.note(f"{len(anomalies.columns['rank']):,} anomalies were found.")
    if report:
        progress.stage(REPORTING, 0.95, 1)
        from ..report.simulation import write_report  # matplotlib is slow to load

        firsts = outputs["realisations"][(slice(MEASURED_REALISATIONS), *WHOLE)]
        diagnostics = diagnose(prepared, firsts, maps, local, tally, anomalies)
        noted = replace(report, notes=(*report.notes, *prepared.notes()))
        write_report(noted, name, samples, diagnostics, metres_per_unit)
    return result
