"""orefield:kdads"""

from dataclasses import replace

import numpy as np

from ..contract.simulation import SimulationResult, SimulationSpec
from ..grid import WHOLE
from ..runtime.progress import REPORTING, Progress
from ..simulation.anomalies import find_anomalies
from ..simulation.diagnostics import MEASURED_REALISATIONS, diagnose
from ..simulation.ensemble import simulate, summarise
from ..simulation.local_distributions import LocalDistributions
from ..simulation.simulation import Simulation
from .notes import note_outliers


def run(spec: SimulationSpec, progress: Progress) -> SimulationResult:
    outputs, threshold, report = spec.outputs, spec.threshold, spec.report
    progress.stage("Building the training image", 0, 0.1)
    model = Simulation(spec.settings, spec.are_classes, spec.seed, spec.sited_by_eye)
    prepared = model.prepare(spec.area, spec.samples, spec.image, spec.layers)
    for sentence in prepared.notes():
        progress.note(sentence)
    if guide := prepared.guide:
        note_outliers(guide.data.values, guide.modelled, progress)
    if threshold is None:
        threshold = prepared.default_threshold
        progress.note(f"Exceedance is of {threshold:.6g}.")
    stage = progress.stage("Simulating", 0.1, 0.9)
    measured = MEASURED_REALISATIONS * bool(report)
    tally = simulate(prepared, spec.count, outputs["realisations"], measured, stage, threshold)
    for key in set(outputs) & {"spatial", "value", "structure"}:
        outputs[key][WHOLE] = prepared.path_weights[key]
    progress.stage("Summing up the realisations", 0.9, 0.95)
    needed = ("mean", "exceedance") if report or spec.with_targets else ()
    scratch = {key: np.empty(spec.area.grid.shape, dtype=np.float32) for key in needed}
    outputs = scratch | dict(outputs)
    summarise(prepared, outputs["realisations"], spec.count, threshold, outputs)
    image = prepared.image.values.astype(np.float32) if spec.with_image else None
    targets = None
    if needed:
        maps = {key: outputs[key][WHOLE] for key in needed}
        local = LocalDistributions(prepared, threshold, maps)
        anomalies = find_anomalies(
            prepared, spec.samples, spec.layers, local, spec.least_probability
        )
        targets = anomalies.ranks, anomalies.columns
        progress.note(f"{len(anomalies.columns['rank']):,} anomalies were found.")
    if report:
        progress.stage(REPORTING, 0.95, 1)
        from ..report.simulation import write_report  # matplotlib is slow to load

        firsts = outputs["realisations"][(slice(MEASURED_REALISATIONS), *WHOLE)]
        diagnostics = diagnose(prepared, firsts, maps, local, tally, anomalies)
        noted = replace(report, notes=(*report.notes, *prepared.notes()))
        write_report(noted, spec.name, spec.samples, diagnostics, spec.metres_per_unit)
    return SimulationResult(threshold, image, targets)
