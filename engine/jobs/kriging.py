"""orefield:kriging"""

from collections.abc import Mapping

import numpy as np

from ..arrays import Flags, Floats
from ..geostats.interpolation import FittedInterpolation, Interpolation
from ..geostats.variogram_text import parse_variogram
from ..grid import Window
from ..grid_file import GridValues
from ..map_area import MapArea
from ..progress import Progress
from ..samples import Samples
from ..tiling import fill_maps
from .notes import note_repeats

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
) -> str:
    """Fill "estimate" and, if it is among the outputs, "std_error". Return the variogram."""
    progress.stage("Setting up the kriging", 0, 0.1)
    given = parse_variogram(variogram) if variogram.strip() else None
    model = Interpolation(given, neighbours, linear_drift, transform)
    fitted = model.fit(samples.coordinates, samples.values)
    _log(samples, fitted, given is not None, progress)
    block = (area.grid.cell_size,) * 2 if blocks else None

    def predict(window: Window, inside: Flags) -> dict[str, Floats]:
        kriged = fitted.predict(area.grid.centres(window)[inside], block, "std_error" in outputs)
        return {"estimate": kriged.estimate, "std_error": np.sqrt(kriged.variance)}

    fill_maps(area, predict, outputs, progress.stage("Kriging", 0.1, 1))
    return str(fitted.variogram)


def _log(
    samples: Samples, fitted: FittedInterpolation, was_given: bool, progress: Progress
) -> None:
    note_repeats(len(samples.values), len(fitted.sites), progress)
    transform, variogram = fitted.transform, fitted.variogram
    name = transform.describe(samples.name) if transform else samples.name
    progress.note(f"{'Given' if was_given else 'Fitted'} variogram of {name}: {variogram}")
    progress.note(f"Kriging from {fitted.kriging.neighbourhood}.")
    if fitted.variance_factor != 1:
        progress.note(
            f"Errors in {name} aren't normal, so the way back to {samples.name} uses "
            f"{fitted.variance_factor:.2f} times the kriging variance, which keeps the mean right."
        )
    if not variogram.structures:
        progress.warn(
            "The variogram is all nugget: samples say nothing of the ground between them."
        )
    variance = float(np.var(transform.forward(samples.values) if transform else samples.values))
    if was_given and not 1 / _SUSPECT_SILL_RATIO < variogram.sill / variance < _SUSPECT_SILL_RATIO:
        progress.warn(
            f"The variogram's sill is {variogram.sill:.4g}, and the variance of {name} is "
            f"{variance:.4g}. Was it fitted with another transform or unit?"
        )
