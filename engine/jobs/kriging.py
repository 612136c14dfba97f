"""orefield:kriging"""

from collections.abc import Mapping

import numpy as np

from ..geostats.back_transform import Textbook
from ..geostats.interpolation import FittedInterpolation, Interpolation
from ..geostats.variogram_text import parse_variogram
from ..grid import Window
from ..map_area import MapArea
from ..runtime.arrays import Flags, Floats
from ..runtime.grid_file import GridValues
from ..runtime.progress import Progress
from ..runtime.tiling import fill_maps
from ..samples import Samples
from .notes import note_outliers, note_repeats

_SUSPECT_SILL_RATIO = 30


def run(
    samples: Samples,
    area: MapArea,
    outputs: Mapping[str, GridValues],
    variogram: str,
    neighbours: int | None,
    linear_drift: bool,
    transform: str,
    blocks: bool,
    progress: Progress,
) -> dict[str, str]:
    """Fill "estimate", and any of "std_error", "lower" and "upper" that are among the outputs.

    Return the "variogram" and the "transform" that it is of.
    """
    progress.stage("Setting up the kriging", 0, 0.1)
    given = parse_variogram(variogram) if variogram.strip() else None
    model = Interpolation(given, neighbours, linear_drift, transform)
    fitted = model.fit(samples.coordinates, samples.values, samples.censored)
    _log(samples, fitted, given is not None, progress)
    block, clipped = (area.grid.cell_size,) * 2 if blocks else None, []
    wanted = "std_error" in outputs, "lower" in outputs or "upper" in outputs

    def predict(window: Window, inside: Flags) -> dict[str, Floats]:
        found = fitted.interpolate(area.grid.centres(window)[inside], block, *wanted)
        clipped.append(found.clipped)
        return found._asdict() | {"std_error": np.sqrt(found.variance)}

    fill_maps(area, predict, outputs, progress.stage("Kriging", 0.1, 1))
    if sum(clipped) and not fitted.is_chosen:
        progress.warn(
            f"{sum(clipped):,} cells were kriged below zero, and are set to zero. This happens "
            "beside very high assays. Leave the variogram empty and the transform automatic."
        )
    return {"variogram": str(fitted.variogram), "transform": fitted.transform_name}


def _log(
    samples: Samples, fitted: FittedInterpolation, was_given: bool, progress: Progress
) -> None:
    note_repeats(len(samples.values), len(fitted.sites), progress)
    note_outliers(fitted.site_values, fitted.capped, progress)
    transform, variogram = fitted.transform, fitted.variogram
    name = transform.describe(samples.name)
    if fitted.is_chosen:
        progress.note(f"Of the transforms, '{fitted.transform_name}' predicts the samples best.")
    progress.note(f"{'Given' if was_given else 'Fitted'} variogram of {name}: {variogram}")
    progress.note(f"Kriging from {fitted.kriging.neighbourhood}.")
    if isinstance(fitted.back_transform, Textbook) and fitted.back_transform.factor != 1:
        progress.note(
            f"Errors in {name} aren't normal, so the way back to {samples.name} uses "
            f"{fitted.back_transform.factor:.2f} times the kriging variance, which keeps the mean right."
        )
    if not variogram.structures:
        progress.warn(
            "The variogram is all nugget: samples say nothing of the ground between them."
        )
    variance = float(np.var(transform.forward(samples.values))) if was_given else variogram.sill
    if not 1 / _SUSPECT_SILL_RATIO < variogram.sill / variance < _SUSPECT_SILL_RATIO:
        progress.warn(
            f"The variogram's sill is {variogram.sill:.4g}, and the variance of {name} is "
            f"{variance:.4g}. Was it fitted with another transform or unit?"
        )
