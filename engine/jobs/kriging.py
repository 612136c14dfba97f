"""orefield:kriging"""

import numpy as np

from ..contract.maps import KrigingResult, KrigingSpec
from ..geostats.back_transform import Textbook
from ..geostats.interpolation import FittedInterpolation, Interpolation
from ..geostats.variogram_text import parse_variogram
from ..grid import Window
from ..runtime.arrays import Flags, Floats
from ..runtime.progress import Progress
from ..runtime.tiling import fill
from ..samples import Samples
from .notes import note_outliers, note_repeats

_SUSPECT_SILL_RATIO = 30


def run(spec: KrigingSpec, progress: Progress) -> KrigingResult:
    progress.stage("Setting up the kriging", 0, 0.1)
    given = parse_variogram(spec.variogram) if spec.variogram.strip() else None
    model = Interpolation(given, spec.neighbours, spec.linear_drift, spec.transform)
    fitted = model.fit(spec.samples.coordinates, spec.samples.values, spec.samples.censored)
    _log(spec.samples, fitted, given is not None, progress)
    block, clipped = (spec.area.grid.cell_size,) * 2 if spec.blocks else None, []
    wanted = "std_error" in spec.outputs, "lower" in spec.outputs or "upper" in spec.outputs

    def predict(window: Window, inside: Flags) -> dict[str, Floats]:
        found = fitted.interpolate(spec.area.grid.centres(window)[inside], block, *wanted)
        clipped.append(found.clipped)
        return found._asdict() | {"std_error": np.sqrt(found.variance)}

    fill(spec.area, predict, spec.outputs, progress.stage("Kriging", 0.1, 1))
    if sum(clipped) and not fitted.is_chosen:
        progress.warn(
            f"{sum(clipped):,} cells were kriged below zero, and are set to zero. This happens "
            "beside very high assays. Leave the variogram empty and the transform automatic."
        )
    return KrigingResult(str(fitted.variogram), fitted.transform_name)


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
            f"{fitted.back_transform.factor:.2f} times the kriging variance, which keeps the "
            "mean right."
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
