"""orefield:gradetonnage. The sums need only NumPy, and are made as the file is read."""

from ..report.tonnage import write_report
from ..resources.statement import Statement
from ..runtime.progress import REPORTING, Progress
from ..samples import ReportRequest


def run(statement: Statement, report: ReportRequest, progress: Progress) -> None:
    progress.stage(REPORTING, 0, 1)
    write_report(report, statement)
