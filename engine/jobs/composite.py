"""orefield:composite"""

from typing import Any

from ..drillholes.compositing import composite_holes
from ..drillholes.drill_tables import DrillTables
from ..progress import Progress


def run(tables: DrillTables, length: float, dips: str, progress: Progress) -> dict[str, Any]:
    """Return the "composites", their "midpoints", the "traces" and columns of "problems"."""
    made = composite_holes(tables, length, dips, progress.stage("Compositing", 0, 1))
    for sentence in made.problems.summary():
        progress.warn(sentence)
    composites = made.composites
    count, holes = len(composites.holes), len(set(composites.holes.tolist()))
    progress.note(
        f"{count:,} composites of up to {length:g} cover {composites.lengths.sum():,.0f} of "
        f"sampled length, in {holes:,} holes."
    )
    return {
        "composites": composites,
        "midpoints": made.midpoints,
        "traces": made.traces,
        "problems": made.problems.columns(),
    }
