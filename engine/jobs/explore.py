"""orefield:explore"""

from dataclasses import replace

import numpy as np

from ..contract.maps import ExploreSpec, Means
from ..geochemistry.exploration import explore
from ..grades.first_look import FirstLook, caps_as_text
from ..report.exploration import write_report
from ..runtime.progress import REPORTING, Progress


def run(spec: ExploreSpec, progress: Progress) -> Means:
    progress.stage("Working out the statistics", 0, 0.4)
    found = explore(spec.samples, spec.columns, spec.from_holes or bool(spec.composites))
    domains, contacts = [], []
    if spec.composites:
        look = FirstLook(spec.composites)
        domains, contacts = look.grades(), look.contacts()
        means, volumes = zip(*((d.mean(True), d.weights.sum()) for d in domains), strict=True)
        found = replace(found, declustered_mean=float(np.average(means, weights=volumes)))
    if spec.report:
        progress.stage(REPORTING, 0.4, 1)
        write_report(spec.report, found, domains, contacts)
    return Means(found.summary.mean, found.declustered_mean, caps_as_text(domains))
