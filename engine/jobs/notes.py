"""Log lines that several jobs share."""

from ..runtime.arrays import Floats
from ..runtime.progress import Progress


def note_repeats(samples: int, sites: int, progress: Progress) -> None:
    if sites < samples:
        progress.note(
            f"Samples at the same place were averaged: {samples:,} samples give {sites:,} places."
        )


def note_outliers(assays: Floats, capped: Floats, progress: Progress) -> None:
    for assay, cap in zip(assays[capped < assays], capped[capped < assays], strict=True):
        progress.note(
            f"The assay of {assay:.6g} stands alone, far above all others, and is modelled as "
            f"{cap:.3g}. Have it checked: it may be a mistake, or a find."
        )
