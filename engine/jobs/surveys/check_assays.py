"""orefield:checkassays"""

from ...contract.spec import Rows
from ...contract.surveys import QualitySpec
from ...geochemistry.quality import check_assays
from ...report.surveys.quality import write_report
from ...runtime.progress import REPORTING, Progress


def run(spec: QualitySpec, progress: Progress) -> Rows:
    checking = progress.stage("Checking the controls", 0, 0.3)
    quality = check_assays(spec.samples, spec.controls, spec.certified, checking)
    rows: Rows = [
        {"row": int(spec.rows[each.place]), "sample": spec.controls.ids[each.place]}
        | {name: cell for name, cell in each._asdict().items() if name != "place"}
        for each in quality.failures
    ]
    progress.note(f"{len(rows):,} checks failed, in {len(quality.elements)} elements.")
    if spec.report:
        write_report(spec.report, quality, rows, progress.stage(REPORTING, 0.3, 1))
    return rows
