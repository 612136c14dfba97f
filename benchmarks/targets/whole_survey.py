"""Each step from a survey to targets through qgis_process, on 100,000 samples of 60 elements."""

import tempfile
from pathlib import Path

import numpy as np

from ..memory import measure
from ..support.timing import header
from .ground import CELL, CELLS, FIRST_UNSEEN_SEED, at, smooth_fields

_SYMBOLS = (
    "Cu Li Be Na Mg Al Si K Ca Sc Ti V Cr Mn Fe Co Ni Zn Ga Ge As Se Rb Sr Zr Nb Mo Pd Ag Cd Sn Sb "
    "Te Cs Ba La Ce Pr Nd Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Pt Au Hg Tl Pb Bi Th"
)
_NAMES = [f"{symbol}_ppm" for symbol in _SYMBOLS.split()]


def write_survey(path: Path, count: int) -> Path:
    """Every fiftieth row is a standard."""
    rng = np.random.default_rng(FIRST_UNSEEN_SEED)
    places = rng.uniform(0, CELLS * CELL, (count, 2))
    logs = at(smooth_fields(rng, 6, 3), places).T @ rng.normal(0, 0.3, (6, len(_NAMES)))
    logs += rng.normal(0, 0.25, logs.shape)
    logs[::50] *= 0.05
    ids = np.where(np.arange(count) % 50, np.arange(count).astype(str), "STD")
    numbers = np.char.mod("%.5g", np.column_stack([places, np.exp(3 + logs)]))
    cells = np.column_stack([ids, np.where(places[:, 0] > 6000, "new", "old"), numbers])
    names = ",".join(["sample_id", "survey", "x", "y", *_NAMES])
    np.savetxt(path, cells, "%s", ",", header=names, comments="")
    return path


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (write_survey(folder / f"{n}.csv", n) for n in (3000, 100_000))
        header("Step", "Time", "Peak memory")
        for count in (1, 40):
            inputs = {"INPUT": small, "FIELDS": _NAMES[:count], "OUTPUT": folder / "small"}
            measure(f"`mapelements`: {count} of them, in 3,000 samples", "mapelements", **inputs)
        report = {"REPORT": folder / "report.html"}
        survey, layer = report | {"INPUT": large}, {"OUTPUT": folder / "layer.gpkg"}
        deposits = {"DEPOSITS": write_survey(folder / "deposits.csv", 200)}
        deposits |= {"OUTPUT": folder / "rank.tif"}
        maps = {"COVARIATES": [folder / "maps" / f"{name}.tif" for name in _NAMES]}
        steps: dict[str, dict] = {
            "explore": survey,
            "checkassays": survey,
            "levelsurveys": survey | layer | {"SURVEY_FIELD": "survey"},
            "associations": survey | layer,
            "mapelements": survey | {"OUTPUT": folder / "maps", "CELL_SIZE": 20},
            "prospectivity": report | deposits | maps,
            "plansamples": survey | layer | {"FIELD": "Cu_ppm"},
        }
        for algorithm, own in steps.items():
            measure(f"`{algorithm}`", algorithm, **own)
