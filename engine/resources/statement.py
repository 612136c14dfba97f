"""What both reports open with: tonnes, grade and metal, and the checks that they rest on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..runtime.arrays import Floats
from ..samples import DENSITY_UNIT
from ..tables.units import GRADE_UNITS, is_precious
from .tonnage import ALL, MEASURED_AND_INDICATED, Curve

PER_TONNE = "per tonne"  # a value, such as a net smelter return
_KILOGRAMS_PER_OUNCE = 0.0311034768
# How far a check may be off before it fails.
MEAN_TOLERANCE, SWATH_TOLERANCE, VOLUME_TOLERANCE, CURVE_TOLERANCE = 0.1, 0.25, 0.25, 0.25
MOST_UNASSAYED = 0.1
_LEAST_SHARE_OF_METAL = 0.05


@dataclass(frozen=True)
class Commodity:
    """A grade or a density. Its `unit` is empty if unknown."""

    name: str
    unit: str

    @property
    def is_density(self) -> bool:
        return self.unit == DENSITY_UNIT

    @property
    def metal_factor(self) -> float:
        return GRADE_UNITS.get(self.unit, (1.0, ""))[0]

    @property
    def metal_unit(self) -> str:
        return GRADE_UNITS.get(
            self.unit, (1.0, "in all" if self.unit == PER_TONNE else "t × grade")
        )[1]

    @property
    def ounces_factor(self) -> float:
        """Troy ounces in a tonne of grade 1. NaN for a metal that isn't sold by them."""
        if self.unit not in GRADE_UNITS or not (self.unit == "g/t" or is_precious(self.name)):
            return np.nan
        return self.metal_factor * (1000 if self.metal_unit == "t" else 1) / _KILOGRAMS_PER_OUNCE


def density_among(commodities: Sequence[Commodity]) -> int | None:
    """Of several, the last is the one that the user worked out."""
    return max((n for n, each in enumerate(commodities) if each.is_density and n), default=None)


@dataclass(frozen=True)
class DomainCheck:
    """One domain beside its plainest independent estimates. Volumes are shares of the model.

    The share of the metal, the `unassayed` share of the core in ore, and the shares of the domain
    that are ore by the realisations and by change of support are all at the `cutoff`.
    """

    name: str
    composites: int
    cutoff: float
    metal_share: float
    volume: float
    nearest_volume: float
    mean: float
    estimated_mean: float
    nearest_mean: float
    swath_gap: float
    unassayed_length: float
    unassayed: float
    ore: float
    ore_by_support: float

    @property
    def matters(self) -> bool:
        return self.metal_share >= _LEAST_SHARE_OF_METAL

    @property
    def failures(self) -> list[str]:
        """A sentence for each check that a domain with much of the metal fails."""

        def gap(own: float, other: float) -> float:
            return own / other - 1 if other else float(own != 0)

        checks = [
            (gap(self.mean, self.nearest_mean), MEAN_TOLERANCE, _MEAN),
            (gap(self.estimated_mean, self.nearest_mean), MEAN_TOLERANCE, _ESTIMATES),
            (self.swath_gap, SWATH_TOLERANCE, _SWATHS),
            (gap(self.volume, self.nearest_volume), VOLUME_TOLERANCE, _VOLUME),
            (self.unassayed, MOST_UNASSAYED, _UNASSAYED),
            (gap(self.ore, self.ore_by_support), CURVE_TOLERANCE, _CURVE),
        ]
        return [
            f"{self.name}: {text.format(found, self.cutoff)}"
            for found, tolerance, text in checks
            if self.matters and abs(found) > tolerance
        ]


_MEAN = "its mean grade is {:+.0%} from that of the nearest composites. Look for a few rich ones."
_ESTIMATES = (
    "its blocks' estimates average {:+.0%} from the nearest composites. Take the tonnes from Grade "
    "and tonnage, and don't sum the blocks."
)
_SWATHS = "slice by slice, its grade is {:.0%} from the nearest composites. It may be two domains."
_VOLUME = "its volume is {:+.0%} from what the nearest logs give it. Look at its shape in section."
_UNASSAYED = "{:.0%} of the core in its ore was never assayed, and counts as barren. Assay it."
_CURVE = (
    "its tonnes above {1:g} are {0:+.0%} from what a change of support gives, so they depend on "
    "where the grades were taken to lie."
)


@dataclass(frozen=True)
class Statement:
    """The `curves` are the whole model's and then its domains'. `headline` indexes the cut-offs.

    The cut-off applies to the commodity `cut`, and the curves' own metal is the first's. Where the
    unit of length isn't known, their tonnes are volumes. `realisations` is 0 for single estimates.
    """

    commodities: Sequence[Commodity]
    cut: int
    cutoffs: Floats
    headline: int
    curves: Sequence[Curve]
    block: Sequence[float]
    density: str
    realisations: int
    checks: Sequence[DomainCheck] = ()
    cautions: Sequence[str] = ()
    is_diluted: bool = False
    is_weighed: bool = True
    by_class: Sequence[Curve] = ()
    class_rules: Sequence[str] = ()
    limits: Sequence[str] = ()  # such as "above the surface 'pit'"

    @property
    def warnings(self) -> list[str]:
        return [*self.cautions, *(failure for check in self.checks for failure in check.failures)]

    def rows(
        self, block_volume: float, by_domain: bool, by_class: bool = False
    ) -> list[dict[str, Any]]:
        """One for each cut-off, in the whole model and, if wanted, in each domain and class."""
        first, rows = self.commodities[0], []
        curves = [c for c in self.by_class if by_class and c.category != MEASURED_AND_INDICATED]
        for curve in (c for c in (*self.curves, *curves) if by_domain or c.domain == ALL):
            columns = {
                "domain": curve.domain,
                "cutoff": self.cutoffs,
                "tonnes": curve.tonnes,
                "grade": curve.grades[0],
                "metal": curve.metal * first.metal_factor,
                "metal_unit": first.metal_unit,
                "blocks": curve.blocks.round().astype(int),
                "volume_m3": curve.blocks * block_volume,
                "class": curve.category,
                "metal_oz": curve.metal * first.ounces_factor,
                **dict(zip(("tonnes_low", "tonnes_high"), curve.tonnes_range, strict=True)),
            }
            for number, each in enumerate(self.commodities):
                tail = f"_{each.name}" * (number > 0)
                if number:
                    columns[f"grade{tail}"] = curve.grades[number]
                if number and not each.is_density:
                    columns[f"metal{tail}"] = curve.metals[number] * each.metal_factor
                    columns[f"metal_unit{tail}"] = each.metal_unit
                if number and each.ounces_factor > 0:
                    columns[f"metal_oz{tail}"] = curve.metals[number] * each.ounces_factor
                if not each.is_density:
                    ends = curve.metal_ranges[number] * each.metal_factor
                    columns[f"metal_low{tail}"], columns[f"metal_high{tail}"] = ends
            by_row = [np.broadcast_to(c, len(self.cutoffs)).tolist() for c in columns.values()]
            rows += [dict(zip(columns, row, strict=True)) for row in zip(*by_row, strict=True)]
        return rows


CHECK_ESTIMATE = "It is a check estimate by {}. Take a resource from the Automatic method."
NO_REALISATIONS = (
    "This model has no realisations, so these are sums of smooth estimates, with no range. They "
    "can be far from the true tonnes. "
)
