"""The paper's four variants and ordinary kriging, at samples that none of them saw."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..covariate import CovariateLayer
from ..errors import InputError
from ..geostats.bounds import ensemble_bounds
from ..geostats.interpolation import Interpolation
from ..map_area import MapArea
from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.progress import SILENT, Progress
from ..samples import Samples
from ..validation.hold_out import Split
from ..validation.scores import Scores, correlation, fair_crps
from .conditioning import Conditioning
from .diagnostics import Tails, some_values
from .grid_statistics import jensen_shannon
from .settings import VARIANTS
from .simulation import PreparedSimulation, Simulation

KRIGING = "Ordinary kriging"
_HELD_OUT_SHARE, _FEWEST_HELD_OUT = 0.2, 5
_AGAINST_THE_IMAGE = ("image_bias", "image_rmse", "jsd", "p95", "p99", "maximum", "exceedance")


@dataclass(frozen=True)
class Outcome:
    """`predicted` and `against_image` have a row per realisation. Kriging has one."""

    predicted: Floats
    against_image: Floats
    seconds: float

    def scores(self, observed: Floats) -> dict[str, float]:
        """Of the realisations' mean, then of them as a forecast, then of single ones."""

        def of(estimates: Floats) -> dict[str, float]:
            found = Scores.of(observed, estimates)
            return {
                "rmse": found.rmse,
                "r2": found.r2,
                "r": correlation(observed, estimates),
                "bias": found.bias,
            }

        (lower, upper), singles = ensemble_bounds(self.predicted), list(map(of, self.predicted))
        # Realisations are stored in 32 bits, where a repeated assay is not quite itself.
        within = (lower <= observed.astype(np.float32)) & (observed.astype(np.float32) <= upper)
        scores = of(self.predicted.mean(axis=0, dtype=float))
        scores["crps"] = fair_crps(observed, self.predicted)
        scores["coverage"] = float(within.mean()) if len(singles) > 1 else np.nan
        for name in singles[0]:
            each = np.array([single[name] for single in singles])
            scores[f"{name}_one"] = float(each.mean())
            scores[f"{name}_sd"] = float(each.std(ddof=1)) if len(each) > 1 else np.nan
        scores |= dict(
            zip(_AGAINST_THE_IMAGE, self.against_image.mean(axis=0).tolist(), strict=True)
        )
        return scores | {"seconds": self.seconds}


@dataclass(frozen=True)
class HoldOut:
    observed: Floats
    outcomes: dict[str, Outcome]
    image: Tails


def score_rows(splits: Sequence[HoldOut]) -> list[dict[str, Any]]:
    """Each score is its mean over the splits."""
    rows = []
    for name in splits[0].outcomes:
        scores = [split.outcomes[name].scores(split.observed) for split in splits]
        rows.append(
            {"model": name, **{key: float(np.mean([s[key] for s in scores])) for key in scores[0]}}
        )
    return rows


def random_fifth(area: MapArea, samples: Samples, seed: int) -> Flags:
    """Of the mapped cells that hold samples. Samples in one cell go together."""
    data = Conditioning.of(area.grid, samples.coordinates, samples.values, False)
    cells = np.flatnonzero(area.holds(data.places))
    if (count := round(_HELD_OUT_SHARE * len(cells))) < _FEWEST_HELD_OUT:
        raise InputError(
            f"Too few samples: a fifth is held out, and only {len(cells)} mapped cells hold any."
        )
    return np.isin(data.of_sample, np.random.default_rng(seed).choice(cells, count, replace=False))


def simulate_held_out(
    model: Simulation,
    area: MapArea,
    split: Split,
    count: int,
    image: Floats | None = None,
    layers: Sequence[CovariateLayer] = (),
    variants: Sequence[str] = tuple(VARIANTS),
    progress: Progress = SILENT,
) -> HoldOut:
    """The image, its scale, the guide and the weights come from the other samples alone."""
    train, places = split.train, split.test.coordinates
    layers = [replace(layer, at_samples=layer.at_samples[~split.held_out]) for layer in layers]
    prepared = model.prepare(area, train, image, layers)
    cells, outcomes = area.grid.cells_of(places), {}
    image_values = some_values(prepared.image.values)
    tails = Tails.of(image_values, float(np.quantile(image_values, 0.95)))
    for number, name in enumerate(variants):
        stage = progress.stage(
            f"Simulating by {name}", number / len(variants), (number + 1) / len(variants)
        )
        outcomes[name] = _simulated(prepared, name, count, cells, image_values, tails.p95, stage)
    start = time.perf_counter()
    kriging = Interpolation(transform="none").fit(train.coordinates, train.values)
    kriged = kriging.predict(places).estimate
    unmeasured = np.full((1, len(_AGAINST_THE_IMAGE)), np.nan)
    outcomes[KRIGING] = Outcome(kriged[None], unmeasured, time.perf_counter() - start)
    return HoldOut(split.test.values, outcomes, tails)


def _simulated(
    prepared: PreparedSimulation,
    variant: str,
    count: int,
    cells: Integers,
    image_values: Floats,
    image_p95: float,
    progress: Progress,
) -> Outcome:
    path, neighbourhood = VARIANTS[variant]
    sampler = prepared.sampler(
        replace(prepared.model.settings, knowledge_driven=path, adaptive=neighbourhood)
    )

    image, inside = prepared.image.values[0] if prepared.is_own_image else None, prepared.inside

    def realise(rng: np.random.Generator, number: int) -> tuple[Floats, list[float], float]:
        start = time.perf_counter()
        field = sampler.realise(rng, number).values
        seconds, values = time.perf_counter() - start, some_values(field)
        gaps = np.full(1, np.nan) if image is None else (field - image)[inside]
        tails = Tails.of(values, image_p95)
        measures = [
            gaps.mean(),
            np.sqrt(np.mean(gaps**2)),
            jensen_shannon(values, image_values),
            *tails[1:],
        ]
        return field[cells[:, 0], cells[:, 1]], measures, seconds

    predicted, measures, seconds = zip(*prepared.for_each(realise, count, progress), strict=True)
    # The median leaves out the time that the first realisation may spend compiling.
    return Outcome(np.array(predicted), np.array(measures), float(np.median(seconds)))
