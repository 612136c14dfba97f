"""orefield:composite"""

from typing import Any

from ..drillholes.compositing import composite_holes
from ..drillholes.drill_tables import DrillTables
from ..runtime.progress import Progress
from ..tables.names import listed


def run(
    tables: DrillTables, length: float, dips: str, unsampled: str, unit: str, progress: Progress
) -> dict[str, Any]:
    """Return the "composites", their "midpoints", the "traces" and columns of "problems"."""
    made = composite_holes(tables, length, dips, progress.stage("Compositing", 0, 1), unsampled)
    for sentence in made.problems.summary():
        progress.warn(sentence)
    composites = made.composites
    count, holes = len(composites.holes), len(set(composites.holes.tolist()))
    progress.note(
        f"{count:,} composites of about {length:g} {unit} cover "
        f"{composites.lengths.sum():,.1f} {unit}, in {holes:,} holes."
    )
    if barren := composites.unassayed.sum():
        others = [name for name in composites.grades if name not in made.sought]
        progress.note(
            f"Of that, {barren:,.1f} {unit} are unassayed and count as barren, with zero of "
            f"{listed(made.sought)}{f' and no value of {listed(others)}' if others else ''}. "
            "UNSAMPLED and SOUGHT_FIELDS change this."
        )
    for reason, missing in made.missing.items():
        if missing:
            progress.note(f"{missing:,.1f} {unit} are missing: {reason}.")
    return {
        "composites": composites,
        "midpoints": made.midpoints,
        "traces": made.traces,
        "problems": made.problems.columns(),
    }
