"""orefield:levelsurveys"""

from ...contract.spec import Rows
from ...contract.surveys import LevellingSpec
from ...geochemistry.levelling import level_surveys
from ...runtime.progress import REPORTING, Progress
from ...samples import Samples
from ...tables.names import listed


def run(spec: LevellingSpec, progress: Progress) -> tuple[Samples, Rows]:
    found = level_surveys(spec.samples, spec.reference, progress.stage("Finding the steps", 0, 0.7))
    pairs = zip(spec.samples.variables, found.removed, strict=True)
    changed = [each.name for each, own in pairs if own.any()]
    progress.note(f"Levelled to '{found.surveys[found.reference]}': {listed(changed) or 'none'}.")
    if found.unmeasured:
        progress.warn(f"Left as it is, as it meets no other survey: {listed(found.unmeasured)}.")
    if spec.report:
        progress.stage(REPORTING, 0.7, 1)
        from ...report.surveys.levelling import write_report  # matplotlib is slow to load

        write_report(spec.report, found)
    return found.after, found.rows()
