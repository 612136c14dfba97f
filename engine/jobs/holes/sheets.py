"""The report of orefield:section."""

from ...contract.grades import SheetsSpec
from ...report.holes.sheets import SheetArtist
from ...runtime.progress import REPORTING, Progress


def run(spec: SheetsSpec, progress: Progress) -> None:
    artist = SheetArtist(
        spec.name, spec.class_names, spec.sheets, spec.grid, spec.holes, spec.hole_names
    )
    artist.write_report(spec.report, progress.stage(REPORTING, 0, 1))
