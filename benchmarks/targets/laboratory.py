"""The faults planted in a made-up batch that are found, and the sound controls that fail."""

import numpy as np

from ...engine import check_assays, find_controls, read_elements
from ...engine.tables.controls import Certified
from ..support.timing import header, row
from .ground import FIRST_UNSEEN_SEED

ELEMENTS = ("Cu", "Pb", "Zn", "Ni", "Co", "As", "Mo", "Ag", "Sb", "Bi")
FAULTS = ("standard", "blank", "duplicate", "drift", "bias")
_ROWS, _SEEDS = 600, 40


def trial(seed: int, error: float = 0.05) -> tuple[list[bool], int]:
    """Whether each of `FAULTS` is found in its own element, and how many others are claimed."""
    rng, count = np.random.default_rng(seed), len(ELEMENTS)
    ids = np.array([f"S{number}" for number in range(_ROWS)], dtype=object)
    values, certified = rng.lognormal(3.5, 1, (_ROWS, count)), rng.lognormal(4, 0.5, (2, count))
    ids[5::40], ids[25::40], ids[15::40] = "STD-A", "STD-B", "BLANK"
    values[5::40], values[25::40], values[15::40] = *certified, 0.3
    ids[35::40], values[35::40] = ids[34::40] + "-DUP", values[34::40]
    values *= 1 + error * rng.standard_t(8, values.shape)
    standard, blank, duplicate = 40 * rng.integers(15, size=3) + [5, 15, 35]
    values[standard, 0] *= rng.choice([0.6, 1.5])
    values[blank, 1], values[duplicate, 2] = 15, 2.5 * values[duplicate, 2] + 5
    values[:, 3] *= np.linspace(0.88, 1.12, _ROWS)
    values[:, 4] *= 1.2
    cells = np.where(values < 1, "<1", np.char.mod("%.3g", values))
    batch = read_elements(dict(zip(ELEMENTS, cells.T, strict=True)), need_places=False).samples
    stated = [
        Certified(name, element, value, np.nan, "")
        for name, own in zip(("STD-A", "STD-B"), certified, strict=True)
        for element, value in zip(ELEMENTS, own, strict=True)
    ]
    failures = check_assays(batch, find_controls(ids.tolist()), stated).failures
    places = {"standard": standard, "blank": blank, "duplicate": duplicate}
    planted = dict(zip(FAULTS, ELEMENTS, strict=False))
    real = [
        f
        for f in failures
        if planted[f.check] == f.element and f.place == places.get(f.check, f.place)
    ]
    return [fault in {f.check for f in real} for fault in FAULTS], len(failures) - len(real)


def main() -> None:
    header("Assay error", *(f"Found: {fault}" for fault in FAULTS), "False failures in a batch")
    for error in (0.02, 0.05, 0.08):
        seeds = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + _SEEDS)
        found, false = zip(*(trial(seed, error) for seed in seeds), strict=True)
        shares = map("{:.0%}".format, np.mean(found, axis=0))
        row(f"{error:.0%}", *shares, f"{np.mean(false):.1f}")
