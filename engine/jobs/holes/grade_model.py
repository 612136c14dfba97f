"""orefield:grademodel"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...contract.grades import MOST_SHARE_PAGES, GradeModelResult, GradeModelSpec, NamedGrid
from ...grades.block_bounds import BlockBounds
from ...grades.block_model import (
    Filling,
    PublishedFilling,
    SimulatedFilling,
    class_key,
    fill_blocks,
    share_key,
    variable_key,
)
from ...grades.diagnostics import Capping, GradeDiagnostics, richest_slices
from ...grades.grade_model import FittedGradeModel, GradeModel
from ...grades.hole_validation import errors_for_bounds, fit_and_validate
from ...grades.protocols import PROTOCOLS
from ...grades.splits import checked_holes, outer_splits
from ...resources.checks import Swaths, check_domains
from ...resources.first_statement import first_statement
from ...resources.footprint import BlockFootprint
from ...resources.realisations import Realisations
from ...resources.shapes.geology import Geology
from ...resources.statement import DomainCheck
from ...runtime.grid_file import GridFile
from ...runtime.progress import REPORTING, Progress


def run(spec: GradeModelSpec, progress: Progress) -> GradeModelResult:
    protocol = PROTOCOLS[spec.protocol]
    samples = checked_holes(spec.samples, protocol, spec.cap, progress)
    footprint = BlockFootprint(samples, spec.area)
    capping = None if spec.cap is None else Capping.of(samples, spec.cap)
    if capping:
        progress.note(
            f"Capping at {spec.cap:g} cuts {capping.composites:,} composites, and removes "
            f"{capping.metal_share:.1%} of the metal."
        )
    model = GradeModel(protocol, spec.objective, spec.cap, spec.seed)
    stage = progress.stage("Tuning, and testing on held-out holes", 0.02, 0.5)
    splits = outer_splits(samples, protocol, spec.seed)
    fitted, validation = fit_and_validate(model, samples, splits, stage)
    scores, composites = validation.held_out.scores, fitted.training.composites
    progress.note(f"Error on held-out holes: RMSE {scores.rmse:.4g}, R² {scores.r2:.3f}.")
    for sentence in fitted.notes():
        progress.note(sentence)

    filling: Filling
    checks: list[DomainCheck] = []
    swaths: list[Swaths] = []
    realisations = None
    if isinstance(fitted.shapes, Geology):
        progress.stage("Simulating", 0.5, 0.6)
        realisations = Realisations(fitted.shapes, footprint, spec.realisations, spec.seed)
        names = [name or "The whole model" for name in fitted.domains.titles()]
        checks, swaths = check_domains(fitted.shapes, realisations, fitted.within, names)
        filling = SimulatedFilling(fitted, realisations)
    else:
        bounds = None
        if {"lower", "upper"} & set(spec.outputs):
            progress.stage("Calibrating the bounds", 0.5, 0.6)
            errors = errors_for_bounds(model, fitted, samples)
            bounds = BlockBounds(samples, errors, spec.area.grid.size)
        filling = PublishedFilling(fitted, fitted.shapes, bounds)
    for check in checks:
        for failure in check.failures:
            progress.warn(failure)

    outputs = dict(spec.outputs)
    others, shares, classes = _further_grids(spec, fitted, realisations, outputs)
    stage = progress.stage("Estimating the blocks", 0.6, 0.95)
    summary = fill_blocks(filling, footprint, outputs, stage)
    progress.note(
        f"{summary.count:,} blocks average {summary.mean:.4g}, and the declustered composites "
        f"{summary.declustered_mean:.4g}."
    )
    parcels = realisations.stored(summary.count) if realisations else None
    if spec.report:
        progress.stage(REPORTING, 0.95, 1)
        from ...report.holes.grade_model import write_report  # matplotlib is slow to load

        shown = {"grade": outputs["grade"]}
        shown |= {"domain": outputs["domain"]} if composites.fields and "domain" in outputs else {}
        slices = richest_slices(samples, spec.area, summary, shown)
        estimates = [outputs["grade"], *(other.values for other in others)]
        titles = fitted.domains.titles() if composites.fields else []
        statement = first_statement(
            composites, spec.area.grid, spec.metres, parcels, estimates, titles
        )
        diagnostics = GradeDiagnostics(
            samples, fitted, validation, spec.area, summary, capping, slices, realisations, swaths
        )
        write_report(spec.report, model, diagnostics, replace(statement, checks=checks))
    fields = [field.name for field in composites.fields]
    domains = fitted.domains.labels() if fields else []
    return GradeModelResult(
        scores.rmse, scores.r2, fields, domains, others, shares, classes, parcels, checks
    )


def _further_grids(
    spec: GradeModelSpec,
    fitted: FittedGradeModel,
    realisations: Realisations | None,
    outputs: dict[str, GridFile],
) -> tuple[list[NamedGrid], list[NamedGrid], list[NamedGrid]]:
    """For other variables, the domains' shares and their classes. They are added to `outputs`."""

    def added(key: str, name: str) -> NamedGrid:
        path = Path(spec.folder, f"{key}.npy")
        outputs[key] = GridFile.create(path, spec.area.grid.shape, "float32")
        return NamedGrid(name, outputs[key])

    composites, domains = fitted.training.composites, fitted.domains
    others = [added(variable_key(n), each.name) for n, each in enumerate(composites.others, 1)]
    shares, classes = [], []
    if realisations and composites.fields:
        richest = np.argsort(-realisations.metal_by_domain(), kind="stable")[:MOST_SHARE_PAGES]
        shares = [added(share_key(n), domains.titles()[n]) for n in np.sort(richest)]
    for number, names in enumerate(domains.names if spec.with_classes else ()):
        field = composites.fields[number].name
        classes += [added(class_key(number, n), f"{field}: {name}") for n, name in enumerate(names)]
    return others, shares, classes
