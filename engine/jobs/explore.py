"""orefield:explore"""

from dataclasses import replace

import numpy as np

from ..contract.maps import ExploreSpec, Means
from ..geochemistry.element_table import element_rows, percentile_classes
from ..geochemistry.exploration import explore
from ..grades.first_look import FirstLook, caps_as_text
from ..report.exploration import write_report
from ..report.page import write_page
from ..runtime.progress import REPORTING, Progress


def run(spec: ExploreSpec, progress: Progress) -> Means:
    working = progress.stage("Working out the statistics", 0, 0.4)
    rows = element_rows(spec.elements, working) if spec.elements else []
    variables = spec.elements.variables if spec.elements else ()
    classes = {f"{each.name}_class": percentile_classes(each) for each in variables}
    if spec.samples is None:
        if spec.report:
            write_page(spec.report, "surveys/elements.html", elements=rows)
        return Means(None, None, "", classes)
    found = explore(spec.samples, spec.columns, spec.from_holes or bool(spec.composites))
    domains, contacts = [], []
    if spec.composites:
        look = FirstLook(spec.composites)
        domains, contacts = look.grades(), look.contacts()
        means, volumes = zip(*((d.mean(True), d.weights.sum()) for d in domains), strict=True)
        found = replace(found, declustered_mean=float(np.average(means, weights=volumes)))
    if spec.report:
        progress.stage(REPORTING, 0.4, 1)
        write_report(spec.report, found, domains, contacts, rows)
    return Means(found.summary.mean, found.declustered_mean, caps_as_text(domains), classes)
