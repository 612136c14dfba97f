"""orefield:composite"""

from ...contract.grades import CompositeResult, CompositeSpec
from ...drillholes.compositing import composite_holes
from ...runtime.progress import Progress
from ...tables.names import listed


def run(spec: CompositeSpec, progress: Progress) -> CompositeResult:
    made = composite_holes(
        spec.tables, spec.length, spec.dips, progress.stage("Compositing", 0, 1), spec.unsampled
    )
    for sentence in made.problems.summary():
        progress.warn(sentence)
    composites = made.composites
    count, holes = len(composites.holes), len(set(composites.holes.tolist()))
    progress.note(
        f"{count:,} composites of about {spec.length:g} {spec.unit} cover "
        f"{composites.lengths.sum():,.1f} {spec.unit}, in {holes:,} holes."
    )
    if barren := composites.unassayed.sum():
        others = [name for name in composites.grades if name not in made.sought]
        progress.note(
            f"Of that, {barren:,.1f} {spec.unit} are unassayed and count as barren, with zero of "
            f"{listed(made.sought)}{f' and no value of {listed(others)}' if others else ''}. "
            "UNSAMPLED and SOUGHT_FIELDS change this."
        )
    for reason, missing in made.missing.items():
        if missing:
            progress.note(f"{missing:,.1f} {spec.unit} are missing: {reason}.")
    return CompositeResult(composites, made.midpoints, made.traces, made.problems.columns())
