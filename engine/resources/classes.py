"""Proposes a class for each block, from the spacing of the holes round it.

The realisations show at what spacing a year's ore is known to 15%, which is Indicated, and at what
spacing a quarter's is, which is Measured.
"""

import numpy as np
from scipy import ndimage

from ..drillholes.runs import in_hole_order
from ..geostats.covariance import as_axes
from ..geostats.solvers.neighbour_search import nearest_along_path
from ..runtime.arrays import Flags, Floats, Integers, Window
from ..runtime.tiling import filled
from ..samples import Samples
from .class_rules import ClassRules
from .footprint import BlockFootprint
from .panels import panels
from .parcels import Parcels

TOLERANCE, _NINE_IN_TEN = 0.15, 1.645
# Volumes at a contact are known less well than the rest, so the spacing must suit most volumes.
_SHARE_LEFT_OUT = 0.2
_ERROR_BY_SPACING = 0.8  # the power by which it grows
_NEAREST_HOLES, _FEWEST_HOLES_IN_A_VOLUME = 3, 5
_SMOOTHING = 0.45  # of the spacing
_MOST_NODES, _MOST_SAMPLES, _FEWEST_VOLUMES, _MOST_VOLUMES = 600_000, 60_000, 8, 400
# Nothing is known of wider drilling than the ore has, and Measured must be well inside Indicated.
_BEYOND_THE_DRILLING, _MEASURED_OF_INDICATED = 1.2, 0.7


class Classification:
    """`spacings` are the widest of Measured, Indicated and Inferred, and `rules` say them."""

    def __init__(
        self,
        samples: Samples,
        footprint: BlockFootprint,
        parcels: Parcels,
        tonnes: Floats,
        cutoff: float,
        given: ClassRules,
    ) -> None:
        """`tonnes` are what a whole block would weigh, by realisation and parcel."""
        self._samples, coarse = (
            in_hole_order(samples).thinned(_MOST_SAMPLES),
            footprint.coarsened(_MOST_NODES),
        )
        ore = tonnes * parcels.shares * parcels.weights * (parcels.grades[0] >= cutoff)
        total = float(ore.sum(axis=1).mean())
        # Taylor's rule for the life of a mine.
        production = self.production = given.production or float(f"{5 * total**0.75:.2g}")
        centres = footprint.grid.numbered_centres(parcels.blocks)
        spacing, metal = self.spacing_at(centres), ore * parcels.grades[0]
        indicated, measured = (
            _spacing_to_know(centres, spacing, np.array([ore, metal]), period)
            for period in (production, production / 4)
        )
        indicated = given.indicated or max(indicated, given.measured or 0)
        measured = given.measured or min(measured, _rounded(_MEASURED_OF_INDICATED * indicated))
        self.spacings = measured, indicated, max(given.inferred or np.inf, indicated)
        self.rules = _in_words(self.spacings, given, production, cutoff, samples.length_unit)

        def predict(tile: Window, inside: Flags) -> dict[str, Floats]:
            return {"": np.log(self.spacing_at(coarse.grid.centres_in(tile, inside)))}

        self._grid, logs = coarse.grid, filled(coarse, predict, [""])[""]
        self._within = [self._coherent(logs, limit) for limit in self.spacings]

    def at(self, centres: Floats) -> Integers:
        """Places in `CLASSES`, from 1."""
        grid, classes = self._grid, np.full(len(centres), len(self.spacings) + 1)
        indices = ((centres - grid.corner) @ np.linalg.inv(grid.steps) - 0.5).T
        for number, within in reversed(list(enumerate(self._within, 1))):
            if within.all() or not within.any():
                classes[:] = number if within.any() else classes
            else:
                near = ndimage.map_coordinates(within, indices, np.float32, 1, "nearest")
                classes[(near > 0.5) & (classes == number + 1)] = number
        return classes

    def spacing_at(self, points: Floats) -> Floats:
        """On a square pattern, the mean distance to three holes is 0.7 spacings everywhere."""
        places = self._samples.coordinates
        axes, targets = as_axes(places - places[0]), as_axes(points - places[0])
        holes, spacing = self._samples.hole_groups, np.empty(len(points))
        path, nearest = nearest_along_path(axes, targets, _NEAREST_HOLES, False, holes, 1)
        spacing[path] = np.linalg.norm(places[nearest] - points[path, None], axis=2).mean(axis=1)
        return 2**0.5 * spacing

    def _coherent(self, logs: Floats, limit: float) -> Flags:
        """Where the smoothed spacing is within the limit, without islands or small gaps."""
        inside = ~np.isnan(logs)
        if not 0 < limit < np.inf:
            return np.full(logs.shape, limit > 0)
        sigma = np.minimum(_SMOOTHING * limit / np.array(self._grid.size[::-1]), logs.shape)
        total, weight = (
            ndimage.gaussian_filter(each, sigma, mode="constant", truncate=3)
            for each in (np.nan_to_num(logs), inside.astype(np.float32))
        )
        within = inside & (total <= np.log(limit) * weight)
        indices, is_held = self._grid.indices(self._samples.coordinates)
        patches, count = ndimage.label(within)
        pairs = np.unique(
            [patches[*indices[is_held].T], self._samples.hole_groups[is_held]], axis=1
        )
        within &= (np.bincount(pairs[0], minlength=count + 1) >= _FEWEST_HOLES_IN_A_VOLUME)[patches]
        gaps = ndimage.label(inside & ~within)[0]
        is_small = np.bincount(gaps.ravel()) * np.prod(self._grid.size) < limit**3
        within |= is_small[gaps] & inside & ndimage.binary_propagation(within, mask=inside)
        # Blocks at the edge lie among nodes that are outside the model.
        return within | (ndimage.binary_dilation(within, np.ones((3, 3, 3))) & ~inside)


def _spacing_to_know(centres: Floats, spacing: Floats, amounts: Floats, tonnes: float) -> float:
    """At which volumes of so much ore are within the tolerance, in both of the `amounts`."""
    expected, found = amounts[0].mean(axis=0), []
    count = min(max(round(expected.sum() / (tonnes or 1)), 1), _MOST_VOLUMES)
    for own, _ in panels(centres, expected, count):
        if ore := expected[own].sum():
            sums = amounts[:, :, own].sum(axis=2)
            error = _NINE_IN_TEN * np.max(sums.std(axis=1) / np.abs(sums.mean(axis=1)).clip(1e-300))
            # A volume of another size has an error in proportion, but more ore than all has not.
            error *= max(ore / tonnes, 1) ** 0.5
            usual = np.exp(np.average(np.log(spacing[own]), weights=expected[own]))
            found.append((usual, usual * (TOLERANCE / max(error, 1e-9)) ** (1 / _ERROR_BY_SPACING)))
    if not found:
        return 0.0
    usual, needed = np.array(found).T
    limit = np.median(needed)
    # Volumes that are drilled about that closely say most, as the power is only a rule of thumb.
    for _ in range(3):
        alike = np.argsort(np.abs(np.log(usual / limit)))[: max(len(usual) // 3, _FEWEST_VOLUMES)]
        limit = np.quantile(needed[alike], _SHARE_LEFT_OUT)
    return _rounded(min(limit, _BEYOND_THE_DRILLING * np.quantile(usual, 0.75)))


def _rounded(length: float) -> float:
    return float(f"{length:.2g}")


def _in_words(
    spacings: tuple[float, ...], given: ClassRules, production: float, cutoff: float, unit: str
) -> list[str]:
    measured, indicated, inferred = (f"{spacing:g} {unit}" for spacing in spacings)
    rest = f"up to {inferred}" if given.inferred else "in the rest of the model"
    rules = [
        f"Blocks are Measured where the holes are up to {measured} apart, Indicated up to "
        f"{indicated}, and Inferred {rest}."
    ]
    if not (given.measured and given.indicated):
        source = "as given" if given.production else "by Taylor's rule"
        rules.append(
            f"A spacing that wasn't given is that at which the realisations put the ore and metal "
            f"above {cutoff:g} within {TOLERANCE:.0%}, nine times in ten: a year's for Indicated, "
            f"and a quarter's for Measured. A year is {production:,.0f} tonnes, {source}."
        )
    return [
        *rules,
        "The spacing is 1.4 times the mean distance to the three nearest holes. It is smoothed, "
        f"and a volume with fewer than {_FEWEST_HOLES_IN_A_VOLUME} holes falls a class.",
    ]
