"""Composites, as a grade model takes them."""

from typing import Any

from ..covariate import Covariate
from ..runtime.arrays import Floats, Integers
from ..samples import Samples


class HoleSamples(Samples):
    """`Samples` in 3D that must have holes, lengths and a column of `domains` for each field."""

    def __init__(
        self,
        coordinates: Floats,
        values: Floats,
        holes: Integers,
        lengths: Floats,
        domains: Floats,
        fields: tuple[Covariate, ...] = (),
        name: str = "grade",
        length_unit: str = "map units",
        **more: Any,
    ) -> None:
        drilled: dict[str, Any] = {"holes": holes, "lengths": lengths, "domains": domains}
        super().__init__(name, coordinates, values, length_unit, fields=fields, **drilled, **more)
