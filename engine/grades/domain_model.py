"""The geology alone: each domain's volume and its solid, from logs or from a cut-off."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..drillholes.runs import in_hole_order
from ..errors import InputError
from ..resources.block_grid import BlockArea
from ..resources.footprint import BlockFootprint
from ..resources.kept_blocks import kept_blocks
from ..resources.nearest import Ground
from ..resources.shapes.populations import with_ore_and_waste, with_unlogged_waste
from ..resources.solids.mesh import Solid
from ..resources.solids.meshing import domain_solids
from ..runtime.arrays import Flags, Floats, Window
from ..runtime.grid_file import GridValues
from ..runtime.progress import SILENT, Progress
from ..runtime.tiling import fill
from ..samples import Samples
from .grade_model import GradeModel
from .pages import DomainPages
from .protocols import RECOMMENDED
from .splits import checked_holes
from .training import Training

# Where holes that have logs are logged less than this, people logged only what looked like ore.
_WHOLLY_LOGGED = 0.8
_NODES_OF_SOLIDS = 500_000


class DomainModel:
    """Samples with no name have no grades. With a `cutoff`, a grade shell is a last field."""

    def __init__(
        self, samples: Samples, area: BlockArea, cutoff: float | None = None, seed: int = 0
    ) -> None:
        samples = checked_holes(
            samples if samples.name else _ranked_by_rarity(samples), RECOMMENDED
        )
        self.footprint, ordered = BlockFootprint(samples, area), in_hole_order(samples)
        if cutoff is not None and not samples.values.min() < cutoff <= samples.values.max():
            raise InputError(
                f"The cut-off ({cutoff:g}) parts nothing: the composites run from "
                f"{samples.values.min():.4g} to {samples.values.max():.4g}."
            )
        labelled = (
            with_ore_and_waste(ordered, cutoff) if samples.name else with_unlogged_waste(ordered, 0)
        )
        if not labelled.fields:
            raise InputError(f"{samples.name} shows no plain ore and waste. Give a CUTOFF.")
        self.training = Training(labelled, RECOMMENDED, None, has_domains=True)
        self.geology = GradeModel(seed=seed).geology_of(self.training)
        blocks, weights = kept_blocks(self.geology, self.footprint, np.random.default_rng(seed))
        ground = Ground(area.grid.numbered_centres(blocks), weights, area.grid.steps)
        self.geometry, self.titles = (
            self.geology.geometry.balanced(ground),
            self.training.domains.titles(),
        )
        composites, everyone = self.geology.samples, np.ones(len(self.geology.samples), dtype=bool)
        self._nearest = self._by_domain(ground.nearest_to(composites, everyone))
        self.pages = DomainPages(self.titles, self._nearest)

    def fill(self, outputs: Mapping[str, GridValues], progress: Progress = SILENT) -> Floats:
        """Fill the columns of its `pages`, and give each domain's volume."""
        grid, sums = self.footprint.grid, {}

        def predict(tile: Window, inside: Flags) -> dict[str, Floats]:
            shares = self.geometry.shares(grid.centres_in(tile, inside), grid.steps)
            sums[tile] = shares.sum(axis=0)
            return self.pages.columns(shares)

        fill(self.footprint, predict, outputs, progress)
        return np.sum([sums[t] for t in grid.tiles() if t in sums], axis=0) * np.prod(grid.size)

    def solids(self) -> list[Solid]:
        return domain_solids(self.geometry, self.footprint, _NODES_OF_SOLIDS)

    def rows(self, volumes: Floats, metres: float | None) -> list[dict[str, Any]]:
        """Each domain beside the ground that is nearest to its composites, largest first."""
        composites, labels = self.geology.samples, self.geology.labels
        lengths, unit = self._by_domain(composites.lengths), "_m3" if metres else ""
        scale, nearest = (metres or 1) ** 3, self._nearest / self._nearest.sum() * volumes.sum()
        return [
            {
                "domain": self.titles[n],
                f"volume{unit}": float(volumes[n] * scale),
                f"nearest{unit}": float(nearest[n] * scale),
                "share": float(volumes[n] / volumes.sum()),
                "logged_share": float(lengths[n] / lengths.sum()),
                "holes": len(np.unique(composites.holes[labels == n])),
            }
            for n in np.argsort(-volumes, kind="stable").tolist()
        ]

    def _by_domain(self, values: Floats) -> Floats:
        return np.bincount(self.geology.labels, values, len(self.titles)).astype(float)


def _ranked_by_rarity(samples: Samples) -> Samples:
    """Rarity stands in for grade, which tries rare classes as sheets. Unlogged waste has none."""
    is_logged = ~np.isnan(samples.domains).all(axis=1)
    in_logged_holes = np.isin(samples.holes, samples.holes[is_logged])
    if samples.lengths @ is_logged > _WHOLLY_LOGGED * (samples.lengths @ in_logged_holes):
        samples, is_logged = samples.subset(is_logged), is_logged[is_logged]
    classes = np.unique(np.nan_to_num(samples.domains, nan=-1), axis=0, return_inverse=True)[
        1
    ].ravel()
    if not classes.any():
        raise InputError("The logs have only one class, so there are no domains to part.")
    lengths = np.bincount(classes, samples.lengths)
    # Equal lengths must not give equal values.
    rarity = (lengths / lengths.sum()) ** -0.75 * (1 + 1e-3 * np.arange(len(lengths)))
    return replace(samples, values=rarity[classes] * is_logged)
