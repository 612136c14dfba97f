"""Log lines that several jobs share."""

from ..progress import Progress


def note_repeats(samples: int, sites: int, progress: Progress) -> None:
    if sites < samples:
        progress.note(
            f"Samples at the same place were averaged: {samples:,} samples give {sites:,} places."
        )
