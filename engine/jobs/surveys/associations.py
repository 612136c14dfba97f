"""orefield:associations"""

from ...contract.surveys import AssociationsSpec
from ...geochemistry.associations import associate
from ...runtime.arrays import Columns
from ...runtime.progress import REPORTING, Progress
from ...tables.names import listed


def run(spec: AssociationsSpec, progress: Progress) -> Columns:
    found = associate(spec.samples, spec.seed, progress.stage("Relating the elements", 0, 0.7))
    if found.left_out:
        progress.note(
            f"Left out, as most samples have no measured value: {listed(found.left_out)}."
        )
    for number, component in enumerate(found.components, 1):
        progress.note(f"pc{number} is {component.name}.")
    progress.note(f"A sample is anomalous where 'anomaly' is above {found.threshold:.3g}.")
    if spec.report:
        progress.stage(REPORTING, 0.7, 1)
        from ...report.surveys.associations import write_report  # matplotlib is slow to load

        write_report(spec.report, found, spec.samples)
    return found.columns
