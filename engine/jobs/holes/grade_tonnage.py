"""orefield:gradetonnage. The sums need only NumPy, and are made as the file is read."""

from ...contract.grades import TonnageReportSpec
from ...report.holes.tonnage import write_report
from ...runtime.progress import REPORTING, Progress


def run(spec: TonnageReportSpec, progress: Progress) -> None:
    progress.stage(REPORTING, 0, 1)
    write_report(spec.report, spec.statement)
