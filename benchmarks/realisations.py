"""How well KD-ADS keeps the truth, the samples' spread and an image's patterns."""

import csv
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..engine.grid import Grid, plan_grid
from ..engine.map_area import MapArea
from ..engine.runtime.arrays import Floats
from ..engine.samples import Samples
from ..engine.simulation.ensemble import simulate
from ..engine.simulation.grid_statistics import connectivity, grid_variogram
from ..engine.simulation.hold_out import KRIGING, random_fifth, simulate_held_out
from ..engine.simulation.settings import (
    PUBLISHED,
    RECOMMENDED,
    VARIANTS,
    Settings,
    protocol_settings,
)
from ..engine.simulation.simulation import Simulation
from ..engine.validation.hold_out import Split
from ..engine.validation.scores import Scores, correlation, fair_crps
from .support.timing import header, row

_REALISATIONS = 20


def data_folder() -> Path:
    return Path(os.environ["OREFIELD_DATA"])


def training_image(name: str) -> Floats:
    size, _, _, *values = (
        (data_folder() / "training_images" / f"{name}.sgems").read_text().splitlines()
    )
    return np.array(values, dtype=np.float32).reshape(-1, int(size.split()[0]))[::-1]


def _samples(path: Path, *fields: str) -> Samples:
    with path.open(encoding="utf-8-sig") as file:
        rows = [[line[name] for name in fields] for line in csv.DictReader(file)]
    table = np.array([cells for cells in rows if all(cells)], dtype=float)
    return Samples(fields[2], table[:, :2], table[:, 2])


def _variogram_error(fields: Floats, target: Floats, lags: np.ndarray) -> float:
    found = np.mean([grid_variogram(field, lags) for field in fields], axis=0)
    return float(np.abs(found / grid_variogram(target, lags) - 1).max())


def _covered(fields: Floats, truth: Floats) -> float:
    return float(np.mean((fields.min(axis=0) <= truth) & (truth <= fields.max(axis=0))))


def walker_lake(settings: Settings = RECOMMENDED, image: Floats | None = None) -> dict[str, float]:
    folder = data_folder() / "walker_lake"
    truth = np.loadtxt(folder / "walker_exh_V.asc", skiprows=6, dtype=np.float32)
    samples, fields = (
        _samples(folder / "walker_sample.csv", "X", "Y", "V"),
        np.empty((_REALISATIONS, *truth.shape)),
    )
    area = MapArea(Grid(0.5, 300.5, 1, 260, 300))
    simulate(Simulation(settings).prepare(area, samples, image), len(fields), fields)
    return {
        "r of one": float(np.mean([correlation(truth.ravel(), field.ravel()) for field in fields])),
        "RMSE of the mean": Scores.of(truth, fields.mean(axis=0)).rmse,
        "CRPS": fair_crps(truth.ravel(), fields.reshape(len(fields), -1)),
        "Coverage": _covered(fields, truth),
        "Mean": float(fields.mean()),
        "P99": float(np.quantile(fields, 0.99)),
        "Variogram error": _variogram_error(fields, truth, np.arange(8, 33, 4)),
    }


def tellus_lead(splits: int = 5) -> dict[str, float]:
    path = data_folder() / "tellus" / "regionalsedimentsxrfset1.csv"
    samples, found = _samples(path, "EASTING", "NORTHING", "PB"), []
    area = MapArea(plan_grid(samples.coordinates))
    for seed in range(splits):
        fifth = Split(samples, random_fifth(area, samples, seed))
        split = simulate_held_out(
            Simulation(seed=seed), area, fifth, _REALISATIONS, variants=["KD-ADS"]
        )
        ours, kriged = (split.outcomes[name].predicted for name in ("KD-ADS", KRIGING))
        skills = [correlation(split.observed, each.mean(axis=0)) for each in (ours, kriged)]
        found.append([*skills, _covered(ours, split.observed.astype(np.float32))])
    return dict(
        zip(("r of the mean", "r of kriging", "Coverage"), np.mean(found, axis=0), strict=True)
    )


def unconditional(name: str, are_classes: bool) -> dict[str, float]:
    image = training_image(name)
    model = Simulation(protocol_settings("recommended", True, are_classes), are_classes)
    fields = np.empty((_REALISATIONS, *image.shape))
    prepared = model.prepare(MapArea(Grid(0, 0, 1, *image.shape[::-1])), image=image)
    copying, lags = simulate(prepared, len(fields), fields, len(fields)).copying, np.arange(1, 51)
    found = {
        "Mean less the image's": float(fields.mean() - image.mean()),
        "Variogram error": _variogram_error(fields, image, lags[:32]),
        "Largest copied patch": max(each.largest for each in copying),
    }
    if are_classes:
        along = np.mean([connectivity(field > 0, lags, 1) for field in fields], axis=0)
        found["Connectivity error"] = float(np.abs(along - connectivity(image > 0, lags, 1)).max())
    return found


def _table(first: str, results: dict[str, dict[str, float]]) -> None:
    titles = list({title: None for found in results.values() for title in found})
    header(first, *titles)
    for name, found in results.items():
        row(name, *(f"{found[title]:.4g}" if title in found else "" for title in titles))
    print()


def main() -> None:
    if not os.environ.get("OREFIELD_DATA"):
        print("This needs the public data, in the folder that OREFIELD_DATA names.")
        return
    walker = {
        name: walker_lake(replace(RECOMMENDED, knowledge_driven=path, adaptive=neighbourhood))
        for name, (path, neighbourhood) in VARIANTS.items()
    }
    analogue = protocol_settings("recommended", True, False), training_image("WalkerTI400x400")
    walker["KD-ADS, with an analogue image"] = walker_lake(*analogue)
    _table("Walker Lake", walker | {"KD-ADS as published": walker_lake(PUBLISHED)})
    _table("Survey", {"Tellus Pb": tellus_lead()})
    wall, channels = unconditional("ti_stonewall", False), unconditional("ti_strebelle", True)
    _table("Image", {"Stone wall": wall, "Strebelle": channels})
