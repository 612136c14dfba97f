"""orefield:explore"""

from collections.abc import Sequence

from ..covariate import Covariate
from ..geochemistry.exploration import explore
from ..report.exploration import write_report
from ..runtime.arrays import Floats
from ..runtime.progress import REPORTING, Progress
from ..samples import ReportRequest, Samples


def run(
    samples: Samples,
    columns: Sequence[tuple[Covariate, Floats]],
    from_holes: bool,
    report: ReportRequest,
    progress: Progress,
) -> dict[str, float | None]:
    progress.stage("Working out the statistics", 0, 0.4)
    exploration = explore(samples, columns, from_holes)
    progress.stage(REPORTING, 0.4, 1)
    write_report(report, exploration)
    return {"mean": exploration.summary.mean, "declustered_mean": exploration.declustered_mean}
