"""orefield:grademodel"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...contract.grades import GradeModelResult, GradeModelSpec
from ...errors import InputError
from ...geostats.variogram_text import parse_ellipsoid
from ...grades.block_bounds import BlockBounds
from ...grades.block_model import (
    BlockSummary,
    Filling,
    PublishedFilling,
    SimulatedFilling,
    class_key,
    fill_blocks,
    variable_key,
)
from ...grades.check_estimates import DIAGNOSTICS, CheckEstimator
from ...grades.diagnostics import Capping, GradeDiagnostics, richest_slices
from ...grades.estimation import AUTOMATIC, KRIGING, METHODS, SEARCHING
from ...grades.grade_model import GradeModel
from ...grades.hole_validation import errors_for_bounds, fit_and_validate
from ...grades.pages import DomainPages
from ...grades.protocols import PROTOCOLS, RECOMMENDED
from ...grades.resource import Resource, footprint_of
from ...grades.splits import checked_holes, outer_splits
from ...resources.checks import Swaths, check_domains
from ...resources.parcels import Parcels
from ...resources.shapes.geology import Geology
from ...resources.shapes.given import within_solids
from ...resources.solids.filling import Solids
from ...resources.statement import CHECK_ESTIMATE, NO_REALISATIONS, DomainCheck, Statement
from ...resources.stored import CLASS, DIAGNOSTIC, GRADE, Page, StoredBlocks
from ...runtime.progress import REPORTING, Progress
from ...runtime.scratch_grids import ScratchGrids
from ...tables.typed_lists import domains_named, typed_by_domain


def run(spec: GradeModelSpec, progress: Progress) -> GradeModelResult:
    made = _Run(spec, progress)
    summary = made.fill()
    parcels = made.parcels(summary.count)
    if spec.report:
        progress.stage(REPORTING, 0.9, 1)
        from ...report.holes.grade_model import write_report  # matplotlib is slow to load

        write_report(spec.report, made.model, made.diagnostics(summary, parcels))
    fields = [field.name for field in made.fitted.training.composites.fields]
    domains = made.fitted.domains.labels() if fields else []
    stored = parcels and replace(parcels, domains=parcels.domains + 1)
    blocks = StoredBlocks(spec.area.grid, made.pages, fields, domains, stored)
    scores, rules = made.validation.held_out.scores, made.resource.classification.rules
    return GradeModelResult(scores.rmse, scores.r2, blocks, made.probabilities, made.checks, rules)


class _Run:
    """Making one fits, tests and simulates the model."""

    def __init__(self, spec: GradeModelSpec, progress: Progress) -> None:
        self._spec, self._progress, protocol = spec, progress, PROTOCOLS[spec.protocol]
        self._method, solids = spec.estimation.method, Solids(spec.solids) if spec.solids else None
        if not protocol.shaped and (solids or self._method in SEARCHING):
            raise InputError("As published, the model is forests alone. Change PROTOCOL.")
        samples = within_solids(spec.samples, solids, progress) if solids else spec.samples
        self._samples = samples = checked_holes(samples, protocol, spec.cap, progress)
        footprint = footprint_of(samples, spec.area, solids)
        self.model = GradeModel(
            protocol, spec.objective, spec.cap, spec.seed, spec.estimation, solids
        )
        self._refuse_strange_domains()
        stage = progress.stage("Tuning, and testing on held-out holes", 0.02, 0.5)
        splits = outer_splits(samples, protocol, spec.seed)
        self.fitted, self.validation = fit_and_validate(self.model, samples, splits, stage)
        self._capping = Capping.of(samples, self.fitted.training, spec.cap)
        scores = self.validation.held_out.scores
        progress.note(f"Error on held-out holes: RMSE {scores.rmse:.4g}, R² {scores.r2:.3f}.")
        for sentence in filter(None, [self._capping, *self.fitted.notes()]):
            progress.note(str(sentence))

        progress.stage("Simulating", 0.5, 0.6)
        geology = self.fitted.shapes
        if not isinstance(geology, Geology):  # as published, the realisations only give classes
            geology = replace(self.model, protocol=RECOMMENDED).fit_geology(samples)
        self.resource = Resource(
            geology,
            footprint,
            spec.metres,
            spec.realisations,
            spec.seed,
            spec.class_rules,
            spec.cutoff,
        )
        progress.note(self.resource.classification.rules[0])
        self.checks: list[DomainCheck] = []
        self._swaths: list[Swaths] = []
        if protocol.shaped:
            names = [name or "The whole model" for name in self.fitted.domains.titles()]
            realisations, within = self.resource.realisations, self.fitted.within
            self.checks, self._swaths = check_domains(geology, realisations, within, names)
        for failure in (failure for check in self.checks for failure in check.failures):
            progress.warn(failure)

    def fill(self) -> BlockSummary:
        spec, domains, composites = self._spec, self.fitted.domains, self.fitted.training.composites
        grids = self._grids = ScratchGrids(spec.outputs, spec.folder, spec.area.grid.shape)
        self.pages = [
            Page(GRADE, each.name, grids[variable_key(number)], each.unit)
            for number, each in enumerate(composites.others, 1)
        ]
        filling = self._filling()
        if isinstance(filling, SimulatedFilling) and composites.fields:
            self.pages += filling.pages.pages(grids.__getitem__)
        self.pages.append(Page(CLASS, "Class", grids[CLASS]))
        if self._method in SEARCHING:
            keys = DIAGNOSTICS if self._method == KRIGING else DIAGNOSTICS[2:]
            self.pages += [Page(DIAGNOSTIC, key, grids[key]) for key in keys]
        self.probabilities = [
            Page("probability", f"{field.name}: {name}", grids[class_key(number, n)])
            for number, field in enumerate(composites.fields if spec.with_probabilities else ())
            for n, name in enumerate(domains.names[number])
        ]
        stage, resource = self._progress.stage("Estimating the blocks", 0.6, 0.9), self.resource
        summary = fill_blocks(filling, resource.footprint, grids, stage, resource.classification)
        self._progress.note(
            f"{summary.count:,} blocks average {summary.mean:.4g}, and the declustered composites "
            f"{summary.declustered_mean:.4g}."
        )
        return summary

    def parcels(self, count: int) -> Parcels | None:
        if not self.model.protocol.shaped:
            return None
        if self._method == AUTOMATIC:
            return self.resource.parcels(count)
        return self.resource.estimated_parcels(self.fitted.estimator, count)

    def diagnostics(self, summary: BlockSummary, parcels: Parcels | None) -> GradeDiagnostics:
        spec, resource = self._spec, self.resource
        shown = {key: self._grids[key] for key in ("grade", "domain", CLASS) if key in self._grids}
        if not self.fitted.training.composites.fields:
            shown.pop("domain", None)
        statement = resource.statement.of(
            [parcels] if parcels else self._benches(), resource.cutoff
        )
        remedy = CHECK_ESTIMATE.format(METHODS[self._method].lower())
        remedy = remedy if parcels else "Use the recommended protocol for tonnes."
        statement = replace(
            statement,
            checks=self.checks,
            cautions=[] if statement.realisations else [NO_REALISATIONS + remedy],
            class_rules=resource.classification.rules,
            is_diluted=not parcels,
        )
        return GradeDiagnostics(
            self._samples,
            self.fitted,
            self.validation,
            spec.area,
            summary,
            self._capping,
            richest_slices(self._samples, spec.area, summary, shown),
            resource,
            self._swaths,
            statement,
            self._check_estimates(summary.count) if parcels else {},
            self._grids["grade"],
        )

    def _filling(self) -> Filling:
        fitted, realisations = self.fitted, self.resource.realisations
        if isinstance(fitted.shapes, Geology):
            pages = DomainPages(fitted.domains.titles(), realisations.metal_by_domain())
            return SimulatedFilling(fitted, realisations, pages)
        bounds = None
        if {"lower", "upper"} & set(self._spec.outputs):
            errors = errors_for_bounds(self.model, fitted, self._samples)
            bounds = BlockBounds(self._samples, errors, self._spec.area.grid.size)
        return PublishedFilling(fitted, fitted.shapes, bounds)

    def _benches(self) -> Iterator[Parcels]:
        keys = map(variable_key, range(len(self._samples.variables)))
        grids = [self._grids[key] for key in (*keys, CLASS)]
        for number in range(self._spec.area.grid.shape[0]):
            bench = np.concatenate([grid[(slice(number, number + 1),)] for grid in grids])
            yield Parcels.of_estimates(0, bench[:-1], classes=bench[-1])

    def _check_estimates(self, count: int) -> dict[str, Statement]:
        resource, found = self.resource, {"Realisations": self.resource.parcels(count)}
        for method in SEARCHING:
            estimator = CheckEstimator(
                self.fitted.training, replace(self._spec.estimation, method=method)
            )
            found[METHODS[method]] = resource.estimated_parcels(estimator, count)
        return {name: resource.statement.of([p], resource.cutoff) for name, p in found.items()}

    def _refuse_strange_domains(self) -> None:
        """Before the long work, which passes over the names that a fold lacks."""
        estimation = self._spec.estimation
        lines = [typed_by_domain(text) for text in (estimation.variograms, estimation.ellipsoids)]
        if names := [name for some in (*lines, estimation.caps) for name in some if name]:
            labels = self.model.training(self._samples).domains.labels()
            for name in names:
                domains_named(name, labels)
        for line in lines[1].values():
            parse_ellipsoid(line)
