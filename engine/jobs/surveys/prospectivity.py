"""orefield:prospectivity"""

import numpy as np

from ...contract.surveys import ProspectivitySpec, Prospects
from ...covariate import Covariate, CovariateLayer
from ...errors import InputError
from ...geochemistry.prospectivity import learn_prospectivity, rank_targets
from ...grid import WHOLE, Window
from ...mapping.layers import Layers
from ...mapping.points import Points
from ...mapping.structures import distance_to
from ...runtime.arrays import Flags, Floats
from ...runtime.progress import REPORTING, Progress
from ...runtime.tiling import fill

_GROUND_POINTS, _PREVIEW_CELLS = 16_000, 250_000


def run(spec: ProspectivitySpec, progress: Progress) -> Prospects:
    area, grid = spec.area, spec.area.grid
    layers = Layers([*spec.layers, *_fault_distances(spec, progress)], grid, None)

    def has_evidence(points: Points) -> Flags:
        """Faults lie at some distance from anywhere, so they don't show where the ground ends."""
        return ~np.isnan(points.table[:, : len(spec.layers) or None]).all(axis=1)

    def with_evidence(places: Floats) -> Points:
        points = layers.in_cells_of(places)
        return points.subset(has_evidence(points))

    def rank(window: Window, inside: Flags) -> dict[str, Floats]:
        cells = layers.at_cells(window, inside)
        return {"rank": np.where(has_evidence(cells), found.of(cells.table), np.nan)}

    deposits = with_evidence(spec.deposits[area.holds(spec.deposits)])
    progress.note(
        f"Of {len(spec.deposits):,} deposits, {len(deposits):,} lie in different mapped cells."
    )
    if len(ground := with_evidence(area.spread_points(_GROUND_POINTS))) < 100:
        raise InputError("Too few cells have evidence. Use smaller cells, or another extent.")
    testing = progress.stage("Testing on held-out deposits", 0.1, 0.5)
    found = learn_prospectivity(deposits, ground, spec.seed, testing)
    score = found.scores[0]
    progress.note(
        f"The best tenth of the ground holds {score.in_best_tenth:.0%} of the held-out deposits, "
        f"and the AUC is {score.auc:.2f}."
    )
    if not found.has_skill:
        progress.warn("The map shows no skill: chance could do as well. Don't drill its targets.")
    fill(area, rank, {"rank": spec.output}, progress.stage("Mapping", 0.5, 0.85))
    ranks = spec.output[WHOLE]
    cells, targets = rank_targets(ranks, grid, deposits.coordinates, spec.target_share)
    square_km = (spec.metres_per_unit / 1000) ** 2
    targets = {
        "area_km2" if name == "area" else name: column * square_km if name == "area" else column
        for name, column in targets.items()
    }
    if spec.report:
        progress.stage(REPORTING, 0.85, 1)
        from ...report.surveys.prospectivity import write_report  # matplotlib is slow to load

        write_report(spec.report, found, grid, ranks[grid.thinned(_PREVIEW_CELLS)], targets)
    return Prospects(score.auc, score.in_best_tenth, cells, targets)


def _fault_distances(spec: ProspectivitySpec, progress: Progress) -> list[CovariateLayer]:
    if spec.faults is None:
        return []
    segments, distances = spec.faults

    def measure(window: Window, inside: Flags) -> dict[str, Floats]:
        return {"faults": distance_to(segments, spec.area.grid.centres(window))[inside]}

    fill(spec.area, measure, {"faults": distances}, progress.stage("Measuring to faults", 0, 0.1))
    return [CovariateLayer(Covariate("Distance to faults"), np.empty(0), distances)]
