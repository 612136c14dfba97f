"""orefield:explore"""

from ..contract.maps import ExploreSpec, Means
from ..geochemistry.exploration import explore
from ..report.exploration import write_report
from ..runtime.progress import REPORTING, Progress


def run(spec: ExploreSpec, progress: Progress) -> Means:
    progress.stage("Working out the statistics", 0, 0.4)
    exploration = explore(spec.samples, spec.columns, spec.from_holes)
    if spec.report:
        progress.stage(REPORTING, 0.4, 1)
        write_report(spec.report, exploration)
    return Means(exploration.summary.mean, exploration.declustered_mean)
