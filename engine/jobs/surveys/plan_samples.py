"""orefield:plansamples"""

import numpy as np

from ...contract.surveys import PlanSpec
from ...geochemistry.planning import plan_samples
from ...runtime.arrays import Columns, Floats
from ...runtime.progress import REPORTING, Progress

_GROUND_POINTS, _ACCESS_POINTS = 12_000, 30_000


def run(spec: PlanSpec, progress: Progress) -> tuple[Floats, Columns]:
    ground = spec.area.spread_points(_GROUND_POINTS)
    access = (spec.access or spec.area).spread_points(_ACCESS_POINTS)
    choosing = progress.stage("Choosing the sites", 0, 0.8)
    plan = plan_samples(
        spec.samples, ground, spec.count, spec.threshold, access, spec.spacing, choosing
    )
    if spec.threshold is None:
        progress.note(f"The threshold is {plan.threshold:.6g}, the samples' 90th percentile.")
    if len(plan.sites) < spec.count:
        progress.warn(f"Only {len(plan.sites)} sites fit, with this access and this spacing.")
    if spec.report:
        progress.stage(REPORTING, 0.8, 1)
        from ...report.surveys.plan import write_report  # matplotlib is slow to load

        write_report(spec.report, plan, spec.samples, ground)
    x, y = plan.sites.T
    return plan.sites, {
        "rank": np.arange(len(x)) + 1,
        "x": x,
        "y": y,
        "chance": plan.chances,
        "settled": plan.gains.cumsum() / max(plan.doubt, 1e-12),
    }
