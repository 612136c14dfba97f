"""orefield:gradetonnage. The sums need only NumPy, and are made as the benches are read."""

from collections.abc import Sequence

from ..arrays import Floats
from ..progress import REPORTING, Progress
from ..report.tonnage import write_report
from ..resources.tonnage import Curve
from ..samples import ReportRequest


def run(
    name: str,
    block: tuple[float, ...],
    cutoffs: Floats,
    curves: Sequence[Curve],
    metal_unit: tuple[float, str],
    report: ReportRequest,
    progress: Progress,
) -> None:
    progress.stage(REPORTING, 0, 1)
    write_report(report, name, block, cutoffs, curves, metal_unit)
