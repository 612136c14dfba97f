"""orefield:domainmodel"""

from pathlib import Path

from ...contract.grades import DomainModelResult, DomainModelSpec
from ...grades.domain_model import DomainModel
from ...resources.solids.files import write_solids
from ...resources.stored import DOMAIN, StoredBlocks
from ...runtime.progress import REPORTING, Progress
from ...runtime.scratch_grids import ScratchGrids


def run(spec: DomainModelSpec, progress: Progress) -> DomainModelResult:
    progress.stage("Choosing the shapes on held-out holes", 0, 0.4)
    model = DomainModel(spec.samples, spec.area, spec.cutoff, spec.seed)
    domains, composites = model.training.domains, model.geology.samples
    notes = domains.notes(composites) + model.geology.sheet_notes()
    for sentence in notes:
        progress.note(sentence)
    grids = ScratchGrids(spec.outputs, spec.folder, spec.area.grid.shape)
    pages = [page for page in model.pages.pages(grids.__getitem__) if page.kind != DOMAIN]
    rows = model.rows(
        model.fill(grids, progress.stage("Filling the blocks", 0.4, 0.7)), spec.metres
    )
    progress.stage("Drawing the solids", 0.7, 0.9)
    solids = model.solids() if spec.solids is not None or spec.report else []
    if spec.solids:
        write_solids(Path(spec.solids), solids)
    if spec.report:
        progress.stage(REPORTING, 0.9, 1)
        from ...report.holes.domain_model import write_report  # matplotlib is slow to load

        write_report(spec.report, model, rows, solids, notes, spec.cutoff, spec.metres)
    fields = [field.name for field in composites.fields]
    blocks = StoredBlocks(spec.area.grid, pages, fields, domains.labels())
    return DomainModelResult(blocks, rows, solids if spec.solids == "" else [])
