"""A deposit's realisations and classes, from which its tonnes are stated."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..drillholes.spacing import local_reach
from ..errors import InputError
from ..resources.block_grid import DEFAULT_METRES, BlockArea, plan_blocks
from ..resources.class_rules import ClassRules
from ..resources.classes import Classification
from ..resources.first_statement import FirstStatement
from ..resources.footprint import BlockFootprint
from ..resources.parcels import REALISATIONS, Parcels
from ..resources.realisations import Realisations
from ..resources.shapes.geology import Geology
from ..resources.shapes.given import is_sampled
from ..resources.solids.filling import Solids
from ..samples import Samples
from ..tables.units import METRES_IN, USUAL_DENSITY
from .check_estimates import CheckEstimator
from .forest_estimates import Forests
from .grade_model import GradeModel
from .protocols import RECOMMENDED
from .splits import checked_holes


class Resource:
    """`cutoff` is the one that its classes are judged at. By default, it suits the grades."""

    def __init__(
        self,
        geology: Geology,
        footprint: BlockFootprint,
        metres: float | None,
        count: int = REALISATIONS,
        seed: int = 0,
        rules: ClassRules | None = None,
        cutoff: float | None = None,
        density: float = USUAL_DENSITY,
    ) -> None:
        self.geology, self.footprint, self._rules = geology, footprint, rules or ClassRules()
        self.realisations = Realisations(geology, footprint, count, seed)
        self.cutoff = self.realisations.parcels.usual_cutoff() if cutoff is None else cutoff
        grid, domains = footprint.grid, len(geology.groups)
        self.statement = FirstStatement(geology.samples, grid, metres, domains, density)

    @classmethod
    def of(
        cls, composites: Samples, metres: float, size: float | None = None, **choices: Any
    ) -> Resource:
        """With the default blocks, reach and geology."""
        samples = checked_holes(composites, RECOMMENDED)
        points, reach = samples.coordinates, local_reach(samples)
        grid = plan_blocks(
            points, float(reach.distances.max()), size, default_size=DEFAULT_METRES / metres
        ).below(float(points[:, 2].max()))
        geology = GradeModel(seed=choices.get("seed", 0)).fit_geology(samples)
        return cls(geology, BlockFootprint(samples, BlockArea(grid, reach)), metres, **choices)

    @cached_property
    def classification(self) -> Classification:
        samples, parcels = self.geology.samples, self.realisations.parcels
        tonnes = self.statement.weighing.tonnes(parcels)
        return Classification(samples, self.footprint, parcels, tonnes, self.cutoff, self._rules)

    def parcels(self, block_count: int | None = None) -> Parcels:
        """The realisations as they are stored, standing for so many blocks."""
        return self._classed(self.realisations.stored(block_count))

    def estimated_parcels(self, estimator: Forests | CheckEstimator, block_count: int) -> Parcels:
        """The same parts of blocks, with their expected shares and one estimate each."""
        realisations, parts = self.realisations, self.realisations.parts
        domains = np.eye(len(self.geology.groups), dtype=np.float32)[parts.domains]
        centres = realisations.centres[parts.blocks]
        grades = estimator.at(centres, domains, self.footprint.grid.steps)
        single = replace(realisations.parcels, shares=parts.shares[None], grades=grades[:, None])
        scale = block_count / realisations.block_weights.sum()
        return self._classed(replace(single, weights=single.weights * scale))

    def _classed(self, parcels: Parcels) -> Parcels:
        centres = self.footprint.grid.numbered_centres(parcels.blocks)
        return replace(parcels, classes=self.classification.at(centres))


def footprint_of(samples: Samples, area: BlockArea, solids: Solids | None) -> BlockFootprint:
    """Ground whose solid has no composites is left out."""
    if solids is None or len(np.unique(samples.domains)) > len(solids.solids):
        return BlockFootprint(samples, area)
    return BlockFootprint(samples, area, partial(is_sampled, samples, solids, area.grid.steps))


def grade_tonnage(
    composites: Samples,
    cutoffs: Sequence[float],
    length_unit: str,
    density: float = USUAL_DENSITY,
    block_size: float | None = None,
    seed: int = 0,
    by_class: bool = False,
) -> list[dict[str, Any]]:
    """The rows that Grade and tonnage writes for a default model. `length_unit` is "m" or "ft".

    A density among the composites' further variables takes the place of `density`.
    """
    if not (metres := METRES_IN.get(length_unit)):
        raise InputError(f"The unit of length is 'm' or 'ft', not '{length_unit}'.")
    resource = Resource.of(composites, metres, block_size, seed=seed, density=density)
    levels, first = np.unique(cutoffs).astype(float), resource.statement
    statement = first.of([resource.parcels()], levels[0], levels)
    return statement.rows(first.weighing.volume, False, by_class)
