"""A made-up porphyry, as `synthetic_porphyry` makes it and the provider writes it."""

from __future__ import annotations

from dataclasses import dataclass

from ..drillholes.drill_tables import DrillTables
from ..resources.block_grid import BlockGrid
from ..runtime.arrays import Floats


@dataclass(frozen=True)
class Porphyry:
    """`truth` is each block's true average grade, or NaN in the air. `ground` is on its plan."""

    tables: DrillTables
    class_names: dict[str, tuple[str, ...]]
    grid: BlockGrid
    truth: Floats
    ground: Floats
